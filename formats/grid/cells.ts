// The cells of an unstructured grid, as flat arrays of point indices.
import type { Vec3 } from '../../common/geometry.ts';
import type { NumberArray } from '../io/numbers.ts';
import { findCellShape, type CellShape } from './cell-shapes.ts';

/** Lists of any length, end to end. */
export interface PackedLists {
  items: NumberArray;
  /** Where each list ends. */
  ends: NumberArray;
}

/** Each list holds the points of one cell, in VTK's order. */
export interface CellBlock extends PackedLists {
  /** One `CellType` for all the cells, or one for each. */
  types: number | NumberArray;
  /** The points of each face of a polyhedron. */
  facesOf?: (cell: number) => NumberArray[];
  /** Three for each cell: the degrees of Lagrange cells that are not alike on all their axes. */
  degrees?: NumberArray;
}

export const cellType = ({ types }: CellBlock, cell: number): number =>
  typeof types === 'number' ? types : types[cell];

export const cellDegrees = ({ degrees }: CellBlock, cell: number): Vec3 | undefined =>
  degrees && [degrees[3 * cell], degrees[3 * cell + 1], degrees[3 * cell + 2]];

export const listStart = ({ ends }: PackedLists, index: number): number => (index > 0 ? ends[index - 1] : 0);

/** Undefined if the cell's type is unknown, or does not go with its number of points. */
export const cellShape = (block: CellBlock, cell: number): CellShape | undefined =>
  findCellShape(cellType(block, cell), block.ends[cell] - listStart(block, cell), cellDegrees(block, cell));

/** The first cell after `first` that may have another shape, or whose points do not lie within the block's. */
export function findRunEnd(block: CellBlock, first: number): number {
  const { items, ends, degrees } = block;
  if (degrees) return first + 1;
  const type = cellType(block, first);
  const size = ends[first] - listStart(block, first);
  let end = first + 1;
  while (
    end < ends.length &&
    ends[end] - ends[end - 1] === size &&
    ends[end] <= items.length &&
    cellType(block, end) === type
  )
    end++;
  return end;
}

/** List number `index`, which is empty if there is none. */
export const listAt = ({ items, ends }: PackedLists, index: number): NumberArray =>
  items.subarray(ends[index - 1] ?? 0, ends[index] ?? 0);

/** Splits a run of numbers that gives the count of faces, and then each face's length and points. */
export function facesInStream(stream: NumberArray, error: (cause: string) => Error): NumberArray[] {
  const faces: NumberArray[] = [];
  for (let at = 1; faces.length < stream[0]; at += 1 + stream[at]) {
    if (!(stream[at] >= 0 && at + stream[at] < stream.length)) throw error("a polyhedron's faces are cut off");
    faces.push(stream.subarray(at + 1, at + 1 + stream[at]));
  }
  return faces;
}

const TABLE_ENTRIES_PER_INDEX = 8;

/** The least and the greatest of some indices; NaN if one is no whole number of 32 bits. */
export function findIndexRange(indices: NumberArray): [low: number, high: number] {
  let low = indices[0] ?? 0;
  let high = low;
  for (let at = 0; at < indices.length; at++) {
    const index = indices[at];
    if (index >>> 0 !== index) return [NaN, NaN];
    if (index < low) low = index;
    if (index > high) high = index;
  }
  return [low, high];
}

function markIndices(indices: NumberArray, low: number, table: Uint32Array): void {
  for (let at = 0; at < indices.length; at++) table[indices[at] - low] = 1;
}

function lookUpIndices(indices: NumberArray, low: number, table: Uint32Array): void {
  for (let at = 0; at < indices.length; at++) indices[at] = table[indices[at] - low];
}

/** Renumbers whole numbers in place, from 0 and in the same order. Returns the old value of each new number. */
export function compactIndices(indices: NumberArray, [low, high] = findIndexRange(indices)): Uint32Array {
  if (high - low > TABLE_ENTRIES_PER_INDEX * indices.length) return compactSparse(indices);
  const table = new Uint32Array(high - low + 1);
  markIndices(indices, low, table);
  const used = new Uint32Array(Math.min(indices.length, table.length));
  let count = 0;
  for (let entry = 0; entry < table.length; entry++) if (table[entry]) used[(table[entry] = count++)] = low + entry;
  lookUpIndices(indices, low, table);
  return count < used.length ? used.slice(0, count) : used;
}

function compactSparse(indices: NumberArray): Uint32Array {
  const used = new Uint32Array(indices).sort().filter((value, at, sorted) => value !== sorted[at - 1]);
  for (let at = 0; at < indices.length; at++) {
    let first = 0;
    for (let end = used.length; first < end;) {
      const middle = (first + end) >>> 1;
      if (used[middle] < indices[at]) first = middle + 1;
      else end = middle;
    }
    indices[at] = first;
  }
  return used;
}
