// Finds the faces that only one solid cell has. Each face goes into a hash table, and the matching face of its neighbour
// takes it out again. Files list neighbours close together, so the table stays small enough for the CPU's cache.

/** A face is named by its cell times this, plus its place among that cell's faces. */
export const CELL_FACES_MAX = 1 << 20;

/** The two words of a face's hash, its cell plus 1 (0 in a free slot), and its place in the cell. */
const SLOT_WORDS = 4;

/** An integer hash in which every bit of `value` affects every bit of the result. */
function scramble(value: number, multiplier: number): number {
  const mixed = Math.imul(value ^ (value >>> 16), multiplier);
  const again = Math.imul(mixed ^ (mixed >>> 15), multiplier);
  return again ^ (again >>> 16);
}

/** A face's hash is the sum of its points' hashes, and so does not depend on their order. */
export class OuterFaceSet {
  #slots = new Int32Array(SLOT_WORDS << 8);
  #size = 0;
  #pointHashes = new Int32Array(32);

  /** Adds a cell whose points start at `start` in `items`. `faces` holds places among its first `corners` points. */
  addCell(cell: number, items: ArrayLike<number>, start: number, corners: number, faces: number[][]): void {
    if (this.#pointHashes.length < 2 * corners) this.#pointHashes = new Int32Array(2 * corners);
    const hashes = this.#pointHashes;
    for (let corner = 0; corner < corners; corner++) {
      const point = (items[start + corner] + 1) | 0;
      hashes[2 * corner] = scramble(point, 0x7feb352d);
      hashes[2 * corner + 1] = scramble(point, 0x846ca68b | 0);
    }
    for (let face = 0; face < faces.length; face++) {
      const places = faces[face];
      let high = 0;
      let low = 0;
      let distinct = 0;
      // Solvers store wedges and pyramids as hexahedra with repeated points, which must match their true neighbours.
      for (let k = 0, previous = hashes[2 * places[places.length - 1]]; k < places.length; k++) {
        const hash = hashes[2 * places[k]];
        if (hash === previous) continue;
        previous = hash;
        high = (high + hash) | 0;
        low = (low + hashes[2 * places[k] + 1]) | 0;
        distinct++;
      }
      if (distinct >= 3) this.#toggle(high, low, cell + 1, face);
    }
  }

  /** The faces that found no match, in order. */
  finish(): Float64Array {
    const [slots, faces] = [this.#slots, new Float64Array(this.#size)];
    for (let at = 0, count = 0; at < slots.length; at += SLOT_WORDS) {
      if (slots[at + 2] !== 0) faces[count++] = (slots[at + 2] - 1) * CELL_FACES_MAX + slots[at + 3];
    }
    return faces.sort();
  }

  /** Open addressing with linear probing. */
  #toggle(high: number, low: number, owner: number, face: number): void {
    const slots = this.#slots;
    const mask = slots.length - SLOT_WORDS;
    let at = low & mask;
    for (; slots[at + 2] !== 0; at = (at + SLOT_WORDS) & mask) {
      if (slots[at] === high && slots[at + 1] === low) return this.#remove(at);
    }
    slots[at] = high;
    slots[at + 1] = low;
    slots[at + 2] = owner;
    slots[at + 3] = face;
    if (++this.#size * 2 * SLOT_WORDS > slots.length) this.#grow();
  }

  /** Backward-shift deletion: entries that had to probe past the gap move into it. */
  #remove(gap: number): void {
    const slots = this.#slots;
    const mask = slots.length - SLOT_WORDS;
    for (let at = (gap + SLOT_WORDS) & mask; slots[at + 2] !== 0; at = (at + SLOT_WORDS) & mask) {
      if (((at - (slots[at + 1] & mask)) & mask) < ((at - gap) & mask)) continue;
      for (let word = 0; word < SLOT_WORDS; word++) slots[gap + word] = slots[at + word];
      gap = at;
    }
    slots[gap + 2] = 0;
    this.#size--;
  }

  #grow(): void {
    const old = this.#slots;
    this.#slots = new Int32Array(2 * old.length);
    this.#size = 0;
    for (let at = 0; at < old.length; at += SLOT_WORDS) {
      if (old[at + 2] !== 0) this.#toggle(old[at], old[at + 1], old[at + 2], old[at + 3]);
    }
  }
}
