// What the XML and the legacy readers both make of a file: pieces whose arrays are read only when they are needed.
import type { Vec3 } from '../../common/geometry.ts';
import type { DataArray } from '../types.ts';
import { findArray } from '../writers/arrays.ts';
import { collect, type NumberArray, type NumberType, type Batches } from '../io/numbers.ts';
import type { CellBlock } from './cells.ts';

export const GHOST_ARRAY = 'vtkGhostType';

export interface StoredArray {
  type: NumberType;
  /** Yields exactly `count` numbers, or refuses. */
  read: (count: number) => Batches<NumberArray>;
}

export interface StoredField extends DataArray, StoredArray {
  /** Set on the array that the file marks as active. */
  role?: 'scalars' | 'normals';
}

interface Piece {
  path: string;
  fields: StoredField[];
}

export interface MeshPiece extends Piece {
  /** Set if its kind of data set cannot have solid cells. */
  isPolygonal?: boolean;
  points: () => Promise<NumberArray>;
  /** In the order that cell arrays count them. */
  cells: () => Promise<CellBlock[]>;
}

/** The indices of the first and the last point on each axis. */
export interface IndexExtent {
  first: Vec3;
  last: Vec3;
}

export interface ImagePiece extends Piece {
  extent: IndexExtent;
  /** Where index 0, 0, 0 lies. */
  origin: Vec3;
  spacing: number[];
  /** A matrix, row by row, whose columns are the directions of the axes. */
  direction: number[];
}

export const readAll = (array: StoredArray, count: number): Promise<NumberArray> =>
  collect(count > 0 ? array.read(count) : [], count);

/** A piece's own copy of an array that was chosen for the whole file. */
export const fieldIn = ({ fields }: Piece, like: DataArray | undefined): StoredField | undefined =>
  like &&
  fields.find(({ name, on, components }) => name === like.name && on === like.on && components === like.components);

/** The file's arrays, those on points first, and the named one or else the active scalars. */
export function chooseField(
  path: string,
  pieces: Piece[],
  name?: string,
): { fields: StoredField[]; chosen?: StoredField } {
  const all = pieces.flatMap(({ fields }) => fields);
  const inOrder = [...all.filter(({ on }) => on === 'points'), ...all.filter(({ on }) => on === 'cells')];
  const fields = [...new Map(inOrder.map((field) => [`${field.on} ${field.name}`, field])).values()];
  return { fields, chosen: findArray(path, fields, name) ?? inOrder.find(({ role }) => role === 'scalars') };
}
