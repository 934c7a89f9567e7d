// Finds the faces that belong to only one solid cell, in eight bytes a face.
import type { CornerList } from '../writers/mesh-writer.ts';
import type { CellWalker } from './cell-walker.ts';

/** Around a point with more faces than this, a search beats a scan. */
const SCANNED_FACES_MAX = 64;

function leastPoint({ indices, count }: CornerList): number {
  let least = indices[0];
  for (let corner = 1; corner < count; corner++) least = Math.min(least, indices[corner]);
  return least;
}

export function scramble(value: number, multiplier: number): number {
  const mixed = Math.imul(value ^ (value >>> 16), multiplier);
  const again = Math.imul(mixed ^ (mixed >>> 15), multiplier);
  return again ^ (again >>> 16);
}

/** 53 bits that depend on a face's points and not on their order. Only faces with one least point are compared. */
function fingerprint({ indices, count }: CornerList): number {
  let high = 0;
  let low = 0;
  for (let corner = 0; corner < count; corner++) {
    high = (high + scramble(indices[corner] + 1, 0x7feb352d)) | 0;
    low = (low + scramble(indices[corner] + 1, 0x846ca68b)) | 0;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** Returns a test for the walker's current face. Cells for which `counts` is false hide nothing. */
export function findOuterFaces(walker: CellWalker, counts: (cell: number) => boolean): () => boolean {
  const { face, pointCount } = walker;
  const eachFace = (visit: () => void) => walker.walk((kind, cell) => kind === 'solid' && counts(cell) && visit());

  // A counting sort by least point, after which the faces of point p are those from starts[p] to starts[p + 1].
  const starts = new Uint32Array(pointCount + 1);
  eachFace(() => starts[leastPoint(face)]++);
  for (let point = 1; point <= pointCount; point++) starts[point] += starts[point - 1];
  const prints = new Float64Array(starts[pointCount]);
  eachFace(() => (prints[--starts[leastPoint(face)]] = fingerprint(face)));
  for (let point = 0; point < pointCount; point++) {
    if (starts[point + 1] - starts[point] > SCANNED_FACES_MAX) prints.subarray(starts[point], starts[point + 1]).sort();
  }

  return () => {
    const [point, print] = [leastPoint(face), fingerprint(face)];
    let start = starts[point];
    let end = starts[point + 1];
    while (end - start > SCANNED_FACES_MAX) {
      const middle = (start + end) >>> 1;
      if (prints[middle] === print) return prints[middle - 1] !== print && prints[middle + 1] !== print;
      if (prints[middle] < print) start = middle + 1;
      else end = middle;
    }
    let matches = 0;
    for (let at = start; at < end; at++) if (prints[at] === print) matches++;
    return matches === 1;
  };
}
