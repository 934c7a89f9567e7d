import type { ClusterEvent } from '../coordinator/contract.ts';
import type { Operation } from '../scene/graph/index.ts';
import type { LoadEvent } from '../scene/loading/loader.ts';

/** `message` is written for the user. A scene emits all kinds but `joined` and `lost`, and a cluster emits them all. */
export type SortlastEvent = ClusterEvent | LoadEvent | { kind: 'change'; operations: readonly Operation[] };

export type Listener = (event: SortlastEvent) => void;

export class EventSource {
  readonly #listeners = new Set<Listener>();

  constructor(listener?: Listener) {
    if (listener) this.subscribe(listener);
  }

  /** Calls a listener with every later event. Returns a function that unsubscribes. */
  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  emit(event: SortlastEvent): void {
    for (const listener of this.#listeners) listener(event);
  }
}
