// Which blocks a derived surface needs, from their boxes and ranges alone.
import { getOrInsert } from '../../common/collections.ts';
import { AXES, length, type Box } from '../../common/geometry.ts';
import type { ValueRange } from '../value-range.ts';
import type { CellFilter, Plane } from './derivation.ts';
import { arrayIndex, type LatticeBox, type StoredBlock, type StoredGrid } from './stored-grid.ts';

/** The most blocks in one job, so that a large piece is shared out and a job's memory is bounded. */
const BLOCKS_PER_JOB = 32;

export const rangeIn = (grid: StoredGrid, block: StoredBlock, name: string): ValueRange | undefined =>
  block.values[arrayIndex(grid, name)]?.range;

/** The least and greatest normal · point - offset in a box. */
export function distanceRange({ min, max }: Box, { normal, offset }: Plane): ValueRange {
  const along = (near: number[], far: number[]) =>
    AXES.reduce<number>((sum, k) => sum + (normal[k] && normal[k] * (normal[k] > 0 ? near : far)[k]), -offset);
  return [along(min, max), along(max, min)];
}

export function touchesPlane(
  grid: StoredGrid,
  block: StoredBlock,
  { displace }: CellFilter,
  { plane, tolerance }: { plane: Plane; tolerance: number },
): boolean {
  const longest = (displace && rangeIn(grid, block, displace.array)?.[1]) ?? 0;
  const margin = tolerance + (Math.abs(displace?.scale ?? 0) * longest * length(plane.normal) || 0);
  const [low, high] = distanceRange(block.bounds, plane);
  return low <= margin && high >= -margin;
}

/** How many of a block's cells pass the filter, as far as its ranges tell. */
export function passingCells(
  grid: StoredGrid,
  block: StoredBlock,
  { threshold, voxels }: CellFilter,
): 'all' | 'some' | 'none' {
  const labels = voxels ? grid.bricks?.labels : undefined;
  if (!threshold && !labels) return 'all';
  const range = rangeIn(grid, block, threshold?.array ?? '');
  if (!range) return 'none';
  const [low, high] = range;
  const passing = threshold ? [threshold.range] : labels!.map((label) => [label, label]);
  if (passing.every(([from, to]) => high < from || low > to)) return 'none';
  // A brick's range does not tell whether it has NaN.
  const mayHaveGaps = grid.bricks && block.values[0].type === 'Float32Array';
  return !mayHaveGaps && passing.some(([from, to]) => low >= from && high <= to) ? 'all' : 'some';
}

/** For each block of a structured grid: the sides (-x, +x, -y, +y, -z, +z) at which every cell has a neighbour. */
export function findInnerSides(grid: StoredGrid, filter: CellFilter): Map<StoredBlock, boolean[]> {
  const SIDES = [0, 1, 2, 3, 4, 5];
  const placeOf = ({ first, dims }: LatticeBox, side: number): number =>
    first[side >> 1] + (side & 1) * (dims[side >> 1] - 1);
  const nameOf = (box: LatticeBox, side: number): string =>
    `${side >> 1} ${box.first.with(side >> 1, placeOf(box, side)).join()}`;

  const wholeBlocksAt = new Map<string, StoredBlock[]>();
  for (const block of grid.blocks.filter((one) => !one.flags && passingCells(grid, one, filter) === 'all')) {
    for (const side of SIDES) getOrInsert(wholeBlocksAt, nameOf(block.shape as LatticeBox, side), () => []).push(block);
  }
  const isInner = (box: LatticeBox, side: number): boolean => {
    const isAtPieceSide = placeOf(box, side) === (side & 1) * (grid.dims![side >> 1] - 1);
    if (isAtPieceSide) return !filter.threshold && (grid.innerSides?.[side] ?? false);
    return wholeBlocksAt.get(nameOf(box, side))?.length === 2;
  };
  return new Map(grid.blocks.map((block) => [block, SIDES.map((side) => isInner(block.shape as LatticeBox, side))]));
}

/** A copy of the grid for each job, with a share of the blocks that pass a test. */
export function shareOut(grid: StoredGrid, isNeeded: (block: StoredBlock) => boolean): StoredGrid[] {
  const blocks = grid.blocks.filter(isNeeded);
  const count = Math.ceil(blocks.length / BLOCKS_PER_JOB);
  const startOf = (job: number): number => Math.round((job * blocks.length) / count);
  return Array.from({ length: count }, (_, job) => ({ ...grid, blocks: blocks.slice(startOf(job), startOf(job + 1)) }));
}
