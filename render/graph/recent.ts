/** A small cache whose keys are lists, compared item by item. Unlike a map of joined strings, a hit allocates nothing. */
export class RecentValues<Value> {
  readonly #max: number;
  /** The newest first. */
  readonly #entries: { key: readonly unknown[]; value: Value }[] = [];

  constructor(max = Infinity) {
    this.#max = max;
  }

  get(key: readonly unknown[]): Value | undefined {
    for (const entry of this.#entries) {
      let same = 0;
      while (same < key.length && entry.key[same] === key[same]) same++;
      if (same === key.length) return entry.value;
    }
    return undefined;
  }

  /** All keys of a cache must have the same length. */
  add(key: readonly unknown[], value: Value): Value {
    if (this.#entries.unshift({ key, value }) > this.#max) this.#entries.pop();
    return value;
  }
}
