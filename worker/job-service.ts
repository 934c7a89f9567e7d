// Runs the coordinator's jobs on threads that have neither the sockets nor the GPU, and keeps their results.
import { availableParallelism, cpus } from 'node:os';
import { messageOf } from '../common/errors.ts';
import type { Inbox } from '../proto/assignment.ts';
import { required } from '../proto/fields.ts';
import type { MessageBody, ReceivedMessage, SendMessage } from '../proto/message.ts';
import { fetchRankPiece } from '../proto/rank-link.ts';
import { decodeJson, encodeJson } from '../scene/cache/codec.ts';
import type { JobOrder, JobOutcome } from '../scene/jobs/job.ts';
import { hostMemoryBytes, LocalBuilder } from '../scene/jobs/local-builder.ts';
import { BlobExchange, type BlobPeers } from './blob-exchange.ts';

export class JobService {
  readonly blobs: BlobExchange;
  readonly #send: SendMessage;
  readonly #builder: LocalBuilder;
  /** The jobs that are running, or whose results are kept. */
  readonly #holds = new Map<number, AbortController>();

  /** `send` reaches the coordinator. */
  constructor(cacheFolder: string, send: SendMessage, peers: BlobPeers) {
    this.#send = send;
    this.#builder = new LocalBuilder(cacheFolder, { read: (blob) => this.blobs.read(blob) }, 'worker');
    this.#builder.fetchPiece = fetchRankPiece;
    this.blobs = new BlobExchange(send, peers, this.#builder);
  }

  /** Asks the coordinator for jobs. They need no GPU, so they can start while that opens. */
  start(inbox: Inbox): void {
    const cores = availableParallelism();
    this.#send({ builder: { inbox, cores, hostCores: cpus().length || cores, hostMemoryBytes: hostMemoryBytes() } });
  }

  /** Returns false for a message of the coordinator that is not about jobs or blobs. */
  handle({ kind, body, parts }: ReceivedMessage): boolean {
    if (kind === 'job') void this.#run(body, decodeJson(required(parts.at(0), 'job')) as JobOrder);
    else if (kind === 'release') this.#release(body.id);
    else if (kind === 'located') this.blobs.onLocated(body);
    else if (kind === 'route') this.blobs.onRoute(body);
    else if (kind === 'fetch') this.blobs.onCoordinatorRequest(body);
    else if (kind === 'blob') this.blobs.onCoordinatorAnswer(body, parts);
    else return false;
    return true;
  }

  /** Removes the results that were kept only for this run. */
  close(): void {
    for (const id of this.#holds.keys()) this.#release(id);
    this.#builder.evictor.settle();
  }

  async #run({ id, threads }: MessageBody<'job'>, order: JobOrder): Promise<void> {
    const hold = new AbortController();
    this.#holds.set(id, hold);
    const onProgress = (fraction: number): void => void this.#send({ jobProgress: { id, fraction } });
    const outcome = await this.#builder
      .build(order, { threads, onProgress, hold: hold.signal })
      .catch((error: unknown): JobOutcome => ({ kind: 'failed', message: messageOf(error) }));
    this.#send({ jobDone: { id } }, [encodeJson(outcome)]);
  }

  #release(id: number): void {
    this.#holds.get(id)?.abort();
    this.#holds.delete(id);
  }
}
