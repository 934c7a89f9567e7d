// An isosurface needs values on points, so a cell array is averaged: each point takes the mean of the cells around it.
import { HIDDEN_CELL } from '../../formats/grid/cell-flags.ts';
import { CellWalker } from '../../formats/grid/cell-walker.ts';
import { CornerList } from '../../formats/writers/mesh-writer.ts';
import type { Block } from './block.ts';
import { positionKey, type SeamTable } from './seams.ts';

/** For each point, the sum of the finite values of the cells around it that show, and how many those are. */
function sumAroundPoints({ points, cells: { items, ends }, flags }: Block, values: Float64Array) {
  const [sums, counts] = [new Float64Array(points.length / 3), new Float64Array(points.length / 3)];
  for (let cell = 0, start = 0; cell < ends.length; start = ends[cell++]) {
    if (flags?.[cell] || !Number.isFinite(values[cell])) continue;
    for (let at = start; at < ends[cell]; at++) {
      sums[items[at]] += values[cell];
      counts[items[at]]++;
    }
  }
  return { sums, counts };
}

/** 1 for each point that may also belong to cells of another block. */
function markBorder({ points, cells, flags, dims }: Block): Uint8Array {
  const marks = new Uint8Array(points.length / 3);
  if (dims && !flags) {
    const [width, height, depth] = dims;
    marks.fill(1);
    for (let z = 1; z < depth - 1; z++) {
      for (let y = 1; y < height - 1; y++)
        marks.fill(0, (z * height + y) * width + 1, (z * height + y + 1) * width - 1);
    }
    return marks;
  }
  const face = new CornerList(4);
  const gaps = flags?.map((flag) => flag && HIDDEN_CELL);
  new CellWalker('', [cells], points, face).walkBoundary(gaps, () => {
    for (let corner = 0; corner < face.count; corner++) marks[face.indices[corner]] = 1;
  });
  return marks;
}

/** Adds the sums at a block's border to a seam table. */
export function addBorderSums(block: Block, values: Float64Array, seams: SeamTable, keyBias: number): void {
  const { sums, counts } = sumAroundPoints(block, values);
  markBorder(block).forEach((isOnBorder, point) => {
    if (isOnBorder) seams.add(positionKey(block.points, point, keyBias), sums[point], counts[point], 0);
  });
}

/** `totals` has the sums over all blocks for the points on this one's border. */
export function averageOntoPoints(block: Block, values: Float64Array, totals: SeamTable, keyBias: number) {
  const { sums, counts } = sumAroundPoints(block, values);
  return sums.map((sum, point) => {
    const total = totals.get(positionKey(block.points, point, keyBias));
    return total ? total[0] / total[1] : sum / counts[point];
  });
}
