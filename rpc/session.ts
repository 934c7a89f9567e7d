// What one client has open on the server.
import { InputError, type Cluster, type Frame, type SortlastEvent, type VideoWriter } from '../library/index.ts';
import type { ViewerServer } from '../viewer/index.ts';
import { DataSets } from './data-sets.ts';

/** The oldest events of a client that makes no calls are dropped. */
const WAITING_EVENTS_MAX = 256;

/** The cluster of a server. It is launched by a call, or was running before. */
export interface ServedCluster {
  cluster: Cluster;
  dataSets: DataSets;
}

export const serveCluster = (cluster: Cluster): ServedCluster => ({ cluster, dataSets: new DataSets(cluster.scene) });

/** Objects that a client refers to by number. */
class Handles<Item> {
  readonly #items = new Map<number, Item>();
  readonly #dispose: (item: Item) => unknown;
  #count = 0;

  constructor(dispose: (item: Item) => unknown) {
    this.#dispose = dispose;
  }

  add(item: Item): number {
    this.#items.set(++this.#count, item);
    return this.#count;
  }

  get(handle: number): Item {
    const item = this.#items.get(handle);
    if (!item) throw new InputError('It has been closed.');
    return item;
  }

  async close(handle: number): Promise<void> {
    const item = this.#items.get(handle);
    this.#items.delete(handle);
    if (item) await this.#dispose(item);
  }

  async closeAll(): Promise<void> {
    await Promise.allSettled([...this.#items.keys()].map((handle) => this.close(handle)));
  }
}

export class RpcSession {
  /** The calls under way, by their ids. */
  readonly calls = new Map<number, AbortController>();
  readonly films = new Handles<{ frames: AsyncGenerator<Frame, void>; stop: AbortController }>(({ frames, stop }) => {
    stop.abort();
    frames.return().catch(() => {});
  });
  readonly videos = new Handles<VideoWriter>((video) => video.discard());
  readonly viewers = new Handles<ViewerServer>((viewer) => viewer.close());
  /** Of the client's latest connection. */
  routingId: Buffer = Buffer.alloc(0);
  readonly #events: SortlastEvent[] = [];

  queueEvent(event: SortlastEvent): void {
    if (this.#events.push(event) > WAITING_EVENTS_MAX) this.#events.shift();
  }

  /** A client reads only while it waits for a reply, so events are held back between its calls. */
  takeEvents(): SortlastEvent[] {
    return this.calls.size > 0 ? this.#events.splice(0) : [];
  }

  async closeHandles(): Promise<void> {
    await Promise.all([this.films.closeAll(), this.videos.closeAll(), this.viewers.closeAll()]);
  }

  close(): Promise<void> {
    for (const call of this.calls.values()) call.abort();
    return this.closeHandles();
  }
}
