// Pieces of a grid that is stored as arrays of which any range can be read, as in HDF5 and netCDF files.
import { InputError } from '../../common/errors.ts';
import { gatherTuples, readBatches, readWhole, type FileArray } from '../io/file-array.ts';
import type { NumberArray } from '../io/numbers.ts';
import { isIndex, outOfRange } from '../writers/mesh-writer.ts';
import { compactIndices, findIndexRange, type CellBlock, type PackedLists } from './cells.ts';
import type { MeshPiece, StoredField } from './dataset.ts';

/** A larger block is read as several pieces, so that memory does not grow with it and workers can share it. */
export const PIECE_CELLS_MAX = 1 << 19;

export interface ArrayField extends Omit<StoredField, 'type' | 'read'> {
  /** The tuples of every point, or of just this piece's cells. */
  values: FileArray;
}

export interface ArrayGrid {
  path: string;
  part?: string[];
  /** x, y and z of every point. */
  points: FileArray;
  /** Its point indices count from 0. */
  cells: () => CellBlock[];
  fields: ArrayField[];
}

export interface CellRange {
  first: number;
  count: number;
}

/** Ranges of nearly equal size that cover `total` cells. There is one even if there are no cells. */
export function splitCells(total: number): CellRange[] {
  const pieces = Math.max(1, Math.ceil(total / PIECE_CELLS_MAX));
  const edge = (piece: number) => Math.floor((total * piece) / pieces);
  return Array.from({ length: pieces }, (_, piece) => ({ first: edge(piece), count: edge(piece + 1) - edge(piece) }));
}

/** Lists that all have one length. */
export function evenLists(items: NumberArray, length: number): PackedLists {
  const ends = new Uint32Array(length > 0 ? Math.floor(items.length / length) : 0);
  for (let list = 0; list < ends.length; list++) ends[list] = (list + 1) * length;
  return { items, ends };
}

/** Lists of the given lengths. */
export function countedLists(items: NumberArray, lengths: NumberArray): PackedLists {
  const ends = new Float64Array(lengths.length);
  for (let list = 0, end = 0; list < ends.length; list++) ends[list] = end += lengths[list];
  return { items, ends };
}

/** Makes indices that count from `base` count from 0, in place. */
export function rebase(indices: NumberArray, base: number): NumberArray {
  if (base !== 0) for (let at = 0; at < indices.length; at++) indices[at] -= base;
  return indices;
}

function checkLength({ label, length }: FileArray, wanted: number): void {
  if (length !== wanted) throw new InputError(`${label} has ${length} values, but the grid calls for ${wanted}`);
}

export function toStoredField({ values, ...field }: ArrayField): StoredField {
  const read = (count: number) => {
    checkLength(values, count);
    return readBatches(values);
  };
  return { ...field, type: values.type, read };
}

/** A piece that has all the points of the grid. */
export const wholePiece = ({ points, cells, fields, ...names }: ArrayGrid): MeshPiece => ({
  ...names,
  fields: fields.map(toStoredField),
  points: async () => readWhole(points),
  cells: async () => cells(),
});

/** A piece that has only the points that its one block of cells uses. That block must have no polyhedra. */
export function partialPiece({ points, cells, fields, ...names }: ArrayGrid): MeshPiece {
  const pointCount = points.length / 3;
  let used: Uint32Array | undefined;
  /** The cells that were read to find `used`, until someone asks for them. */
  let unclaimed: CellBlock | undefined;

  const load = (): CellBlock => {
    const [block] = cells();
    const { items } = block;
    const range = findIndexRange(items);
    if (items.length > 0 && !(range[1] < pointCount)) {
      const wrong = items.find((index) => !isIndex(index, pointCount)) as number;
      throw new InputError(`${names.path}: a cell's ${outOfRange(wrong, pointCount, 'points')}, counted from 0`);
    }
    used = compactIndices(items, range);
    return block;
  };
  const gather = (array: FileArray, width: number): NumberArray => {
    checkLength(array, pointCount * width);
    if (used === undefined) unclaimed = load();
    const indices = used as Uint32Array;
    // Files mostly number points in the order of their cells, so a run of cells uses a run of points.
    if (indices[indices.length - 1] - indices[0] === indices.length - 1)
      return array.read(indices[0] * width, indices.length * width);
    return gatherTuples(array, width, indices.length, (at) => indices[at]);
  };

  return {
    ...names,
    fields: fields.map((field) => {
      const stored = toStoredField(field);
      return field.on === 'cells' ? stored : { ...stored, read: () => [gather(field.values, field.components)] };
    }),
    points: async () => gather(points, 3),
    cells: async () => {
      const block = unclaimed ?? load();
      unclaimed = undefined;
      return [block];
    },
  };
}
