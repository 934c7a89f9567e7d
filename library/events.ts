import type { ClusterEvent } from '../coordinator/contract.ts';
import type { Operation } from '../scene/graph/index.ts';
import type { LoadEvent } from '../scene/loading/loader.ts';

/** `message` is written for the user. Workers join and are lost; the rest comes from the scene too. */
export type SortlastEvent = ClusterEvent | LoadEvent | { kind: 'change'; operations: readonly Operation[] };

export type Listener = (event: SortlastEvent) => void;

export class EventSource {
  readonly #listeners = new Set<Listener>();

  constructor(listener?: Listener) {
    if (listener) this.subscribe(listener);
  }

  /** Calls a listener with every later event, until the function that it returns is called. */
  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  emit(event: SortlastEvent): void {
    for (const listener of this.#listeners) listener(event);
  }
}
