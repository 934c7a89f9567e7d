// Finds the walls between the solid pieces of a parallel file. Pieces number their points each in their own way, so
// faces are matched by where their corners are.
import type { CornerList } from '../writers/mesh-writer.ts';
import { scramble } from './outer-faces.ts';

const coordinates = new Float64Array(3);
const coordinateWords = new Int32Array(coordinates.buffer);
const print = new BigInt64Array(1);
const printWords = new Int32Array(print.buffer);
const MULTIPLIERS = [0x7feb352d, 0x846ca68b];

function hashOfPoint(positions: ArrayLike<number>, index: number, multiplier: number): number {
  // Adding 0 makes -0 and 0 the same.
  for (let k = 0; k < 3; k++) coordinates[k] = positions[3 * index + k] + 0;
  return coordinateWords.reduce((hash, word) => scramble(hash + word + 1, multiplier), 0);
}

/** 64 bits that stand for a face's edges with their directions. They are the same from whichever corner it starts. */
export function hashFace({ indices, count }: CornerList, positions: ArrayLike<number>, isReversed = false): bigint {
  for (const [word, multiplier] of MULTIPLIERS.entries()) {
    printWords[word] = 0;
    let from = hashOfPoint(positions, indices[count - 1], multiplier);
    for (let corner = 0; corner < count; corner++) {
      const to = hashOfPoint(positions, indices[corner], multiplier);
      printWords[word] += scramble(isReversed ? to + 3 * from : from + 3 * to, multiplier);
      from = to;
    }
  }
  return print[0];
}

function countIn(sorted: BigInt64Array, wanted: bigint): number {
  let first = 0;
  for (let end = sorted.length; first < end;) {
    const middle = (first + end) >>> 1;
    if (sorted[middle] < wanted) first = middle + 1;
    else end = middle;
  }
  let count = 0;
  while (sorted[first + count] === wanted) count++;
  return count;
}

export type InterfaceTest = (face: CornerList, positions: ArrayLike<number>) => boolean;

/**
 * Takes the sorted prints of each piece's outer faces. Gives each piece a test of whether another has the same face the
 * other way round, and so lies against it.
 */
export function buildWallTests(hulls: BigInt64Array[]): InterfaceTest[] {
  const all = new BigInt64Array(hulls.reduce((sum, { length }) => sum + length, 0));
  let filled = 0;
  for (const hull of hulls) {
    all.set(hull, filled);
    filled += hull.length;
  }
  all.sort();
  return hulls.map((own) => (face, positions) => {
    const opposite = hashFace(face, positions, true);
    return countIn(all, opposite) > countIn(own, opposite);
  });
}
