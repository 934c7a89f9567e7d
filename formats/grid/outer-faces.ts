// Finds the faces that only one solid cell has. Each face goes into a hash table, and the matching face of its neighbour
// takes it out again. A face's bucket follows from the indices of its points, which files number roughly in the order of
// their cells, so the table is walked through in sequence and not at random.

/** A face is named by its cell times this, plus its place among that cell's faces. */
export const CELL_FACES_MAX = 1 << 20;

/** The words of an entry: the next of its chain (0 for none), the face's hash, its cell, and its place in that cell. */
const NEXT = 0;
const HIGH = 1;
const LOW = 2;
const CELL = 3;
const PLACE = 4;
const ENTRY_WORDS = 5;

/** An integer hash in which every bit of `value` affects every bit of the result. */
export function scramble(value: number, multiplier: number): number {
  const mixed = Math.imul(value ^ (value >>> 16), multiplier);
  const again = Math.imul(mixed ^ (mixed >>> 15), multiplier);
  return again ^ (again >>> 16);
}

/** A face's hash is the sum of its points' hashes, and so does not depend on their order. */
export class OuterFaceSet {
  /** Where the first entry of each bucket starts. */
  readonly #buckets: Int32Array;
  #entries = new Int32Array(ENTRY_WORDS << 8);
  #entriesEnd = ENTRY_WORDS;
  /** The chain of entries that have been taken out, and are used again first. */
  #free = 0;
  #size = 0;
  #pointHashes = new Int32Array(32);

  /** There are at least `bucketCount` buckets, however many faces come. */
  constructor(bucketCount: number) {
    this.#buckets = new Int32Array(2 ** Math.ceil(Math.log2(bucketCount + 1)));
  }

  /**
   * Adds a cell whose points start at `start` in `items`. `faces` holds places among its first `corners` points.
   * `wanted` has a bit for each face that is to be added; by default all are.
   */
  addCell(cell: number, items: ArrayLike<number>, start: number, corners: number, faces: number[][], wanted = ~0) {
    if (this.#pointHashes.length < 3 * corners) this.#pointHashes = new Int32Array(3 * corners);
    const hashes = this.#pointHashes;
    for (let corner = 0; corner < corners; corner++) {
      const point = (items[start + corner] + 1) | 0;
      hashes[3 * corner] = point;
      hashes[3 * corner + 1] = scramble(point, 0x7feb352d);
      hashes[3 * corner + 2] = scramble(point, 0x846ca68b | 0);
    }
    for (let face = 0; face < faces.length; face++) {
      if ((wanted & (1 << face)) === 0) continue;
      const places = faces[face];
      let previous = hashes[3 * places[places.length - 1]];
      let least = previous;
      let sum = 0;
      let high = 0;
      let low = 0;
      let distinct = 0;
      for (let k = 0; k < places.length; k++) {
        const at = 3 * places[k];
        const point = hashes[at];
        // Solvers store wedges and pyramids as hexahedra with repeated points, which must match their true neighbours.
        if (point === previous) continue;
        previous = point;
        least = Math.min(least, point);
        sum = (sum + point) | 0;
        high = (high + hashes[at + 1]) | 0;
        low = (low + hashes[at + 2]) | 0;
        distinct++;
      }
      // The least point alone is the same all round a fan, and the sum along two rows that are numbered opposite ways.
      if (distinct >= 3) this.#toggle((sum + least) & (this.#buckets.length - 1), high, low, cell, face);
    }
  }

  /** The faces that found no match, in order. */
  finish(): Float64Array {
    const [buckets, entries, faces] = [this.#buckets, this.#entries, new Float64Array(this.#size)];
    for (let bucket = 0, count = 0; bucket < buckets.length; bucket++) {
      for (let at = buckets[bucket]; at !== 0; at = entries[at + NEXT]) {
        faces[count++] = entries[at + CELL] * CELL_FACES_MAX + entries[at + PLACE];
      }
    }
    return faces.sort();
  }

  /** Separate chaining. */
  #toggle(bucket: number, high: number, low: number, cell: number, place: number): void {
    const buckets = this.#buckets;
    let entries = this.#entries;
    for (let at = buckets[bucket], before = 0; at !== 0; before = at, at = entries[at + NEXT]) {
      if (entries[at + HIGH] !== high || entries[at + LOW] !== low) continue;
      if (before === 0) buckets[bucket] = entries[at + NEXT];
      else entries[before + NEXT] = entries[at + NEXT];
      entries[at + NEXT] = this.#free;
      this.#free = at;
      this.#size--;
      return;
    }
    const at = this.#free || this.#addEntry();
    entries = this.#entries;
    this.#free = entries[at + NEXT];
    entries[at + NEXT] = buckets[bucket];
    entries[at + HIGH] = high;
    entries[at + LOW] = low;
    entries[at + CELL] = cell;
    entries[at + PLACE] = place;
    buckets[bucket] = at;
    this.#size++;
  }

  #addEntry(): number {
    const old = this.#entries;
    if (this.#entriesEnd === old.length) (this.#entries = new Int32Array(2 * old.length)).set(old);
    return (this.#entriesEnd += ENTRY_WORDS) - ENTRY_WORDS;
  }
}
