// Leaves the ghost and hidden cells of an image out of its volume, by making samples NaN.
import type { Vec3 } from '../../common/geometry.ts';
import type { NumberArray } from '../io/numbers.ts';
import { isDrawn } from './cell-flags.ts';
import { cellCornerOffsets, latticeCellDims } from './lattice.ts';

/** Calls `visit` with each cell of a lattice that has `dims` points, and the number of its first point. */
function forEachCell(dims: Vec3, visit: (cell: number, firstPoint: number) => void): void {
  const [width, height, depth] = latticeCellDims(dims);
  for (let z = 0, cell = 0; z < depth; z++) {
    for (let y = 0; y < height; y++) for (let x = 0; x < width; x++) visit(cell++, (z * dims[1] + y) * dims[0] + x);
  }
}

/**
 * Flags the points that no drawn cell uses. A cell with such a corner is empty space, which takes away all flagged cells
 * but those of sheets that are one cell thick: `missedCells` counts these.
 */
export function flagUnusedPoints(cellFlags: Uint8Array, dims: Vec3): { flags: Uint8Array; missedCells: number } {
  const offsets = cellCornerOffsets(dims);
  const flags = new Uint8Array(dims[0] * dims[1] * dims[2]).fill(1);
  forEachCell(dims, (cell, first) => {
    if (isDrawn(cellFlags[cell])) for (const offset of offsets) flags[first + offset] = 0;
  });
  let missedCells = 0;
  forEachCell(dims, (cell, first) => {
    if (!isDrawn(cellFlags[cell]) && offsets.every((offset) => flags[first + offset] === 0)) missedCells++;
  });
  return { flags, missedCells };
}

/** A copy in a type that has NaN and loses nothing, with NaN for each flagged sample. */
export function withGaps(samples: NumberArray, flags: Uint8Array | undefined): NumberArray {
  const fitsFloats = samples.BYTES_PER_ELEMENT <= 2 || samples instanceof Float32Array;
  const copy = fitsFloats ? new Float32Array(samples) : new Float64Array(samples);
  for (let at = 0; flags && at < copy.length; at++) if (!isDrawn(flags[at])) copy[at] = NaN;
  return copy;
}
