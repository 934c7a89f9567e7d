// Builds files into the shared cache for the coordinator, on a thread that has neither the sockets nor the GPU.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { builtFile } from '../common/package-files.ts';
import type { MessageBody } from '../proto/message.ts';

export interface PrepareRequest extends Pick<MessageBody<'prepare'>, 'path' | 'detail' | 'transient' | 'token'> {
  cacheFolder: string;
  array?: string;
}

export class Preparer {
  readonly #cacheFolder: string;
  #thread?: Worker;
  #last = Promise.resolve();

  constructor(cacheFolder: string) {
    this.#cacheFolder = cacheFolder;
  }

  /** One file at a time, in bounded memory. It never rejects: the coordinator meets any fault when it opens the file. */
  prepare({ path, array, detail, transient, token }: MessageBody<'prepare'>): Promise<void> {
    const preparation = { cacheFolder: this.#cacheFolder, path, array: array ?? undefined, detail, transient, token };
    return (this.#last = this.#last.then(() => this.#run(preparation)));
  }

  async #run(preparation: PrepareRequest): Promise<void> {
    this.#thread ??= new Worker(builtFile('worker/prepare-thread.js'));
    this.#thread.postMessage(preparation);
    await once(this.#thread, 'message').catch(() => (this.#thread = undefined));
  }
}
