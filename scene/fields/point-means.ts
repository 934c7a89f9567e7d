// An isosurface needs values on points, so a cell array is averaged: each point takes the mean of the cells around it.
import { GHOST_CELL, HIDDEN_CELL, isGap } from '../../formats/grid/cell-flags.ts';
import { CellWalker } from '../../formats/grid/cell-walker.ts';
import { CornerList } from '../../formats/writers/mesh-writer.ts';
import type { BlobSource } from '../asset.ts';
import type { BuildContext } from '../pages/context.ts';
import type { ValueRange } from '../value-range.ts';
import { loadBlock, type Block } from './block.ts';
import type { CellFilter } from './derivation.ts';
import { addHangingNodes, type RefinementLevel } from './levels.ts';
import { positionKey, SeamTable, type SeamTables } from './seams.ts';
import { toScalars, type StoredGrid, type StoredNumbers } from './stored-grid.ts';

/** The array of an isosurface. Values outside `range` are fill values. */
export interface ContourArray {
  name: string;
  range: ValueRange;
}

export interface MeansInput {
  /** With only the blocks of this job. */
  grid: StoredGrid;
  filter: CellFilter;
  array: ContourArray;
  keyBias: number;
  level: RefinementLevel;
}

/** What a job needs of its neighbours: their sums on its level, and the hanging nodes of the level before. */
export interface MeanTables {
  level: number;
  sums: SeamTables;
  hanging?: SeamTables;
}

export async function readScalars(block: Block, { name, range: [low, high] }: ContourArray): Promise<Float64Array> {
  const { numbers, components } = (await block.read(name))!;
  const scalars = toScalars(numbers, components);
  for (let at = 0; at < scalars.length; at++) if (scalars[at] < low || scalars[at] > high) scalars[at] = NaN;
  return scalars;
}

/** A cell under finer ones counts, so that the means are not one-sided where a level ends. A ghost or a gap does not. */
const isLeftOut = (flags: number): boolean => flags !== 0 && (isGap(flags) || (flags & GHOST_CELL) !== 0);

/** For each point, the sum of the finite values of the cells around it, and how many those are. */
function sumAroundPoints({ points, cells: { items, ends }, flags }: Block, values: Float64Array) {
  const [sums, counts] = [new Float64Array(points.length / 3), new Float64Array(points.length / 3)];
  for (let cell = 0, start = 0; cell < ends.length; start = ends[cell++]) {
    if ((flags && isLeftOut(flags[cell])) || !Number.isFinite(values[cell])) continue;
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
  const gaps = flags?.map((flag) => (isLeftOut(flag) ? HIDDEN_CELL : 0));
  new CellWalker('', [cells], points, face).walkBoundary(gaps, () => {
    for (let corner = 0; corner < face.count; corner++) marks[face.indices[corner]] = 1;
  });
  return marks;
}

/** Runs a job that fills a seam table from the array's values in each of its blocks. */
async function fillTable(
  { grid, filter, array }: MeansInput,
  context: BuildContext,
  add: (block: Block, values: Float64Array, table: SeamTable) => void,
): Promise<StoredNumbers> {
  const table = new SeamTable();
  for (const [index, stored] of grid.blocks.entries()) {
    const block = await loadBlock(grid, stored, filter, context);
    add(block, await readScalars(block, array), table);
    context.progress((index + 1) / grid.blocks.length);
  }
  return table.write(context);
}

/** Sums a cell array around the points on the borders of some blocks. */
export const sumAtBorders = (input: MeansInput, context: BuildContext): Promise<StoredNumbers> =>
  fillTable(input, context, (block, values, table) => {
    const { sums, counts } = sumAroundPoints(block, values);
    markBorder(block).forEach((isOnBorder, point) => {
      if (!isOnBorder) return;
      table.add(positionKey(block.points, point, input.keyBias, input.level.index), sums[point], counts[point], 0);
    });
  });

/** Returns a function that takes the values of a block's cells to its points. */
export async function loadAverager({ level, sums, hanging }: MeanTables, keyBias: number, blobs: BlobSource) {
  const [totals, fromCoarser] = [
    await SeamTable.total(blobs, sums),
    hanging && (await SeamTable.total(blobs, hanging)),
  ];
  return (block: Block, values: Float64Array): Float64Array => {
    const own = sumAroundPoints(block, values);
    return own.sums.map((sum, point) => {
      const key = positionKey(block.points, point, keyBias, level);
      const given = fromCoarser?.get(key);
      const total = given?.[1] ? given : totals.get(key);
      return total ? total[0] / total[1] : sum / own.counts[point];
    });
  };
}

/** The values that some blocks of a coarse level prescribe for the next one. */
export async function findHangingNodes(input: MeansInput & { sums: SeamTables }, context: BuildContext) {
  const { level, keyBias, sums } = input;
  const average = await loadAverager({ level: level.index, sums }, keyBias, context);
  return fillTable(input, context, (block, values, table) =>
    addHangingNodes(block, average(block, values), level as Required<RefinementLevel>, table, keyBias),
  );
}
