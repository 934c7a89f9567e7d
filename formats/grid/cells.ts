// The cells of an unstructured grid, as flat arrays of point indices.
import { vec3Of, type Vec3 } from '../../common/geometry.ts';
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
  degrees && vec3Of((axis) => degrees[3 * cell + axis]);

export const listStart = ({ ends }: PackedLists, index: number): number => (index > 0 ? ends[index - 1] : 0);

/** Undefined if the cell's type is unknown, or does not go with its number of points. */
export const cellShape = (block: CellBlock, cell: number): CellShape | undefined =>
  findCellShape(cellType(block, cell), block.ends[cell] - listStart(block, cell), cellDegrees(block, cell));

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

/** Renumbers whole numbers in place, from 0 and in the same order. Returns the old value of each new number. */
export function compactIndices(indices: NumberArray): Uint32Array {
  let [low, high] = [Infinity, -1];
  for (let at = 0; at < indices.length; at++) {
    if (indices[at] < low) low = indices[at];
    if (indices[at] > high) high = indices[at];
  }
  if (high - low > TABLE_ENTRIES_PER_INDEX * indices.length) return compactSparse(indices);
  const table = new Uint32Array(Math.max(0, high - low + 1));
  for (let at = 0; at < indices.length; at++) table[indices[at] - low] = 1;
  const used = new Uint32Array(Math.min(indices.length, table.length));
  let count = 0;
  for (let entry = 0; entry < table.length; entry++) if (table[entry]) used[(table[entry] = count++)] = low + entry;
  for (let at = 0; at < indices.length; at++) indices[at] = table[indices[at] - low];
  return used.slice(0, count);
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
