// Rules out most faces that two tetrahedra share, at a fraction of the cost of matching them in a hash table.
//
// Each point keeps the exclusive or of the hashes of all the faces around it. A shared face comes twice and cancels out,
// so only the points of unmatched faces are left with anything but 0.
import { scramble } from './outer-faces.ts';

const MULTIPLIER = 0x7feb352d;

export class InnerFaceFilter {
  readonly #checksums: Int32Array;

  constructor(pointCount: number) {
    this.#checksums = new Int32Array(pointCount);
  }

  /** Adds the tetrahedron whose points start at `start` in `items`. */
  add(items: ArrayLike<number>, start: number): void {
    const checksums = this.#checksums;
    const a = scramble(items[start] + 1, MULTIPLIER);
    const b = scramble(items[start + 1] + 1, MULTIPLIER);
    const c = scramble(items[start + 2] + 1, MULTIPLIER);
    const d = scramble(items[start + 3] + 1, MULTIPLIER);
    const bcd = scramble((b + c + d) | 0, MULTIPLIER);
    const acd = scramble((a + c + d) | 0, MULTIPLIER);
    const abd = scramble((a + b + d) | 0, MULTIPLIER);
    const abc = scramble((a + b + c) | 0, MULTIPLIER);
    checksums[items[start]] ^= acd ^ abd ^ abc;
    checksums[items[start + 1]] ^= bcd ^ abd ^ abc;
    checksums[items[start + 2]] ^= bcd ^ acd ^ abc;
    checksums[items[start + 3]] ^= bcd ^ acd ^ abd;
  }

  /**
   * Once all are added: a bit for each of a tetrahedron's `faces` that may have no match. Two points that are not 0
   * suffice, so a face is lost only if two checksums are 0 by chance, which is as rare as a collision of 64-bit hashes.
   */
  findCandidates(items: ArrayLike<number>, start: number, faces: number[][]): number {
    let open = 0;
    for (let corner = 0; corner < 4; corner++) if (this.#checksums[items[start + corner]] !== 0) open |= 1 << corner;
    if (!hasTwoBits(open)) return 0;
    let candidates = 0;
    for (let face = 0; face < 4; face++) {
      const places = faces[face];
      if (hasTwoBits(open & ((1 << places[0]) | (1 << places[1]) | (1 << places[2])))) candidates |= 1 << face;
    }
    return candidates;
  }
}

const hasTwoBits = (bits: number): boolean => (bits & (bits - 1)) !== 0;
