// What the reader of any grid format makes of a file: pieces whose points, cells and arrays are read only on demand.
import type { Vec3 } from '../../common/geometry.ts';
import { collect, type Batches, type NumberArray, type NumberType } from '../io/numbers.ts';
import type { DataArray } from '../types.ts';
import { findArray } from '../writers/arrays.ts';
import type { CellBlock } from './cells.ts';

/** Marks ghost and hidden points and cells. `readCellFlags` interprets it. */
export const GHOST_ARRAY = 'vtkGhostType';

export interface StoredArray {
  type: NumberType;
  /** Yields exactly `count` numbers, with the components of each tuple together, or throws an `InputError`. */
  read: (count: number) => Batches<NumberArray>;
}

export interface StoredField extends DataArray, StoredArray {
  /** Set on the array that the file marks as active. */
  role?: 'scalars' | 'normals';
}

interface PieceBase {
  /** For messages. */
  path: string;
  fields: StoredField[];
  /** The names of the part that it belongs to and of that part's ancestors, outermost first. */
  part?: string[];
  /** For a structured piece: whether each side (-x, +x, -y, +y, -z, +z) is known to lie inside the data set. */
  innerSides?: boolean[];
}

export interface MeshPiece extends PieceBase {
  /** Set if its kind of data set cannot have solid cells. */
  isPolygonal?: boolean;
  /** Set on a curvilinear grid, and with `axes` on a rectilinear one. `dims` counts points. */
  lattice?: { dims: Vec3; axes?: () => Promise<NumberArray[]> };
  points: () => Promise<NumberArray>;
  /** In the order that cell arrays count them. */
  cells: () => Promise<CellBlock[]>;
}

/** The indices of the first and the last point on each axis. */
export interface IndexExtent {
  first: Vec3;
  last: Vec3;
}

export interface ImagePiece extends PieceBase {
  extent: IndexExtent;
  /** Where index 0, 0, 0 lies. */
  origin: Vec3;
  spacing: number[];
  /** A matrix, row by row, whose columns are the directions of the axes. */
  direction: number[];
}

export type GridPiece = MeshPiece | ImagePiece;

/** The `direction` of an image whose axes are x, y and z. */
export const AXIS_ALIGNED = [1, 0, 0, 0, 1, 0, 0, 0, 1];

/** Whether a block's name shows it to be one rank's share of its parent, and so no part in its own right. */
export const isPieceName = (name: string): boolean =>
  /^(rank|proc(essor)?|piece|partition|subdomain)[ _-]?\d+$/i.test(name);

export const readAll = (array: StoredArray, count: number): Promise<NumberArray> =>
  collect(count > 0 ? array.read(count) : [], count);

/** A piece's own copy of an array that was chosen for the whole file. */
export const fieldIn = ({ fields }: Pick<GridPiece, 'fields'>, like: DataArray | undefined): StoredField | undefined =>
  like &&
  fields.find(({ name, on, components }) => name === like.name && on === like.on && components === like.components);

/** The file's arrays, those on points first, and the named one or else the active scalars. */
export function chooseField(
  path: string,
  pieces: GridPiece[],
  name?: string,
): { fields: StoredField[]; chosen?: StoredField } {
  const all = pieces.flatMap(({ fields }) => fields);
  const inOrder = [...all.filter(({ on }) => on === 'points'), ...all.filter(({ on }) => on === 'cells')];
  const fields = [...new Map(inOrder.map((field) => [`${field.on} ${field.name}`, field])).values()];
  return { fields, chosen: findArray(path, fields, name) ?? inOrder.find(({ role }) => role === 'scalars') };
}
