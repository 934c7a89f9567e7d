// Both ends of fetching blobs over one link. Workers fetch from each other and from the coordinator, and it from them.
import { StorageError } from '../common/errors.ts';
import type { BlobRef, BlobSource } from '../scene/asset.ts';
import { required } from './fields.ts';
import { FETCHES_IN_FLIGHT_MAX, ProtocolError, type MessageBody, type SendMessage } from './message.ts';
import { deserializeError, serializeError } from './serialized-error.ts';

interface BlobRequest {
  blob: BlobRef;
  resolve(bytes: Uint8Array): void;
  reject(error: Error): void;
}

export function decodeBlobRef(body: MessageBody<'fetch'>['blob']): BlobRef {
  const { file, offset, bytes, checksum } = required(body, 'blob');
  return { file, offset, bytes, checksum };
}

/** Asks for a few blobs at a time, so that they never crowd out the link's other messages. */
export class BlobClient implements BlobSource {
  readonly #send: SendMessage;
  readonly #route: number;
  readonly #waiting: BlobRequest[] = [];
  readonly #inFlight = new Map<number, BlobRequest>();
  #sentCount = 0;
  /** Rises with every answer, which lets an owner see whether the link has stalled. */
  answerCount = 0;

  /** `route` is given on a link between two workers. */
  constructor(send: SendMessage, route = 0) {
    this.#send = send;
    this.#route = route;
  }

  get isBusy(): boolean {
    return this.#inFlight.size > 0;
  }

  /** The bytes are not checked against the blob's checksum here. */
  read(blob: BlobRef): Promise<Uint8Array> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ blob, resolve, reject });
      this.#sendMore();
    });
  }

  onAnswer({ id, fault }: MessageBody<'blob'>, [bytes = new Uint8Array()]: Uint8Array[]): void {
    const request = this.#inFlight.get(id);
    this.#inFlight.delete(id);
    this.answerCount++;
    if (fault) request?.reject(deserializeError(fault));
    else request?.resolve(bytes);
    this.#sendMore();
  }

  /** Gives up every request that has no answer yet. */
  rejectAll(): void {
    const error = new StorageError('the link to the worker that holds the data has broken');
    for (const request of [...this.#inFlight.values(), ...this.#waiting.splice(0)]) request.reject(error);
    this.#inFlight.clear();
  }

  #sendMore(): void {
    for (const request of this.#waiting.splice(0, FETCHES_IN_FLIGHT_MAX - this.#inFlight.size)) {
      this.#inFlight.set(++this.#sentCount, request);
      this.#send({ fetch: { id: this.#sentCount, route: this.#route, blob: request.blob } });
    }
  }
}

export class BlobServer {
  readonly #send: SendMessage;
  readonly #blobs: BlobSource;
  #inFlight = 0;

  /** `blobs` must refuse whatever the other end may not have. */
  constructor(send: SendMessage, blobs: BlobSource) {
    this.#send = send;
    this.#blobs = blobs;
  }

  /** Throws a ProtocolError if the other end has too many requests open. */
  onRequest({ id, route, blob }: MessageBody<'fetch'>): void {
    if (this.#inFlight >= FETCHES_IN_FLIGHT_MAX) throw new ProtocolError('too many requests at once');
    const reading = this.#blobs.read(decodeBlobRef(blob));
    this.#inFlight++;
    void reading
      .then((bytes) => this.#send({ blob: { id, route } }, [bytes]))
      .catch((error: unknown) => this.#send({ blob: { id, route, fault: serializeError(error) } }))
      .finally(() => this.#inFlight--);
  }
}
