// Fetches blobs from whichever process holds them, and serves those that this worker has built.
import { LRUCache } from 'lru-cache';
import type { Inbox } from '../proto/assignment.ts';
import { BlobClient, BlobServer } from '../proto/blob-requests.ts';
import { required } from '../proto/fields.ts';
import { FETCHES_IN_FLIGHT_MAX, type MessageBody, type SendMessage } from '../proto/message.ts';
import { deserializeError } from '../proto/serialized-error.ts';
import type { BlobRef, BlobSource } from '../scene/asset.ts';
import { isIntact } from '../scene/cache/blobs.ts';

/** How many entries' holders are remembered. A film has new entries at every step. */
const LOCATIONS_MAX = 1 << 16;
/** A worker that answers nothing for this long is asked no more. The coordinator then fetches from it instead. */
const SILENCE_MS = 15_000;
/** How many times a holder is tried. After a failure the coordinator checks the blob, and has it rebuilt if need be. */
const TRIES = 2;
/** Bounds the requests that are kept because they have overtaken their route. */
const EARLY_REQUESTS_MAX = 1024 * FETCHES_IN_FLIGHT_MAX;

export interface BlobPeers {
  setInbox(worker: number, inbox: Inbox): void;
  senderTo(worker: number): SendMessage;
}

/** The coordinator opens one between two workers when one first needs a blob of the other. */
interface Route {
  worker: number;
  client: BlobClient;
  server: BlobServer;
  isSilent: boolean;
  /** The client's count of answers at the last check, if it was waiting for one then. */
  answersWhenBusy?: number;
}

export class BlobExchange implements BlobSource {
  readonly #send: SendMessage;
  readonly #peers: BlobPeers;
  readonly #own: BlobSource;
  readonly #coordinator: Pick<Route, 'client' | 'server'>;
  readonly #routes = new Map<number, Route>();
  /** By the blob's file. */
  readonly #locations = new LRUCache<string, Promise<MessageBody<'located'>>>({ max: LOCATIONS_MAX });
  readonly #locating = new Map<number, (answer: MessageBody<'located'>) => void>();
  #locateCount = 0;
  #earlyRequests: MessageBody<'fetch'>[] = [];

  /** `send` reaches the coordinator, and `own` has the results that this worker holds. */
  constructor(send: SendMessage, peers: BlobPeers, own: BlobSource) {
    this.#send = send;
    this.#peers = peers;
    this.#own = own;
    this.#coordinator = { client: new BlobClient(send), server: new BlobServer(send, own) };
    setInterval(() => this.#dropSilentRoutes(), SILENCE_MS).unref();
  }

  async read(blob: BlobRef): Promise<Uint8Array> {
    for (let tries = 0; tries < TRIES; tries++) {
      const holder = await this.#findHolder(blob, tries > 0);
      if (!holder) break;
      const bytes = await holder.read(blob).catch(() => undefined);
      if (bytes && isIntact(blob, bytes)) return bytes;
    }
    return this.#coordinator.client.read(blob);
  }

  onLocated(answer: MessageBody<'located'>): void {
    this.#locating.get(answer.id)?.(answer);
    this.#locating.delete(answer.id);
  }

  onRoute({ route, worker, inbox }: MessageBody<'route'>): void {
    this.#peers.setInbox(worker, required(inbox, 'inbox'));
    const send: SendMessage = (message, parts) => this.#peers.senderTo(worker)(message, parts);
    const [client, server] = [new BlobClient(send, route), new BlobServer(send, this.#own)];
    this.#routes.set(route, { worker, client, server, isSilent: false });
    const waited = this.#earlyRequests.filter((request) => request.route === route);
    this.#earlyRequests = this.#earlyRequests.filter((request) => request.route !== route);
    for (const request of waited.slice(0, FETCHES_IN_FLIGHT_MAX)) server.onRequest(request);
  }

  onCoordinatorRequest(request: MessageBody<'fetch'>): void {
    this.#coordinator.server.onRequest(request);
  }

  onCoordinatorAnswer(answer: MessageBody<'blob'>, parts: Uint8Array[]): void {
    this.#coordinator.client.onAnswer(answer, parts);
  }

  onPeerRequest(request: MessageBody<'fetch'>): void {
    const route = this.#routes.get(request.route);
    if (route) route.server.onRequest(request);
    else if (this.#earlyRequests.length < EARLY_REQUESTS_MAX) this.#earlyRequests.push(request);
  }

  onPeerAnswer(answer: MessageBody<'blob'>, parts: Uint8Array[]): void {
    this.#routes.get(answer.route)?.client.onAnswer(answer, parts);
  }

  /** What was asked of a worker, or of any, may never be answered. It is asked again, of whoever holds it now. */
  retryRequests(worker?: number): void {
    this.#locations.clear();
    for (const route of this.#routes.values()) if ((worker ?? route.worker) === route.worker) route.client.rejectAll();
  }

  /** Nothing, if the blob has to come from the coordinator. */
  async #findHolder(blob: BlobRef, hasFailed: boolean): Promise<BlobSource | undefined> {
    const location = (!hasFailed && this.#locations.get(blob.file)) || this.#locate(blob, hasFailed);
    this.#locations.set(blob.file, location);
    const { fault, isOwn, route: number } = await location;
    if (fault) {
      this.#locations.delete(blob.file);
      throw deserializeError(fault);
    }
    const route = this.#routes.get(number);
    return isOwn ? this.#own : route?.isSilent === false ? route.client : undefined;
  }

  #locate(blob: BlobRef, hasFailed: boolean): Promise<MessageBody<'located'>> {
    const id = ++this.#locateCount;
    this.#send({ locate: { id, blob, hasFailed } });
    return new Promise((resolve) => this.#locating.set(id, resolve));
  }

  #dropSilentRoutes(): void {
    for (const route of this.#routes.values()) {
      const { client } = route;
      route.isSilent ||= client.isBusy && route.answersWhenBusy === client.answerCount;
      route.answersWhenBusy = client.isBusy ? client.answerCount : undefined;
      if (route.isSilent) client.rejectAll();
    }
  }
}
