// Structured grids: images, and rectilinear and curvilinear grids. Their points and cells are numbered x fastest.
import { vec3Of, type Vec3 } from '../../common/geometry.ts';
import type { NumberArray } from '../io/numbers.ts';
import { CellType } from './cell-shapes.ts';
import type { CellBlock } from './cells.ts';
import type { GridPiece, IndexExtent, MeshPiece } from './dataset.ts';

export const countExtentPoints = ({ first, last }: IndexExtent): Vec3 =>
  vec3Of((k) => Math.max(0, last[k] - first[k] + 1));

/** The number of points on each axis, or undefined if the piece is unstructured. */
export const latticeDims = (piece: GridPiece): Vec3 | undefined =>
  'extent' in piece ? countExtentPoints(piece.extent) : piece.lattice?.dims;

/** The number of cells on each axis. An axis with one point has one layer of flat cells. */
export const latticeCellDims = (dims: Vec3): Vec3 => vec3Of((k) => (dims[k] > 1 ? dims[k] - 1 : dims[k]));

/** How far each corner of a cell is from its first, in the numbering of points. */
export function cellCornerOffsets(dims: Vec3): number[] {
  const strides = [1, dims[0], dims[0] * dims[1]].filter((_, axis) => dims[axis] > 1);
  return strides.reduce((near, stride) => [...near, ...near.map((corner) => corner + stride)], [0]);
}

/** A structured grid's cells as lists of points. One that is flat on some axis has quads, lines or one point. */
export function gridCells(dims: Vec3): CellBlock {
  const offsets = cellCornerOffsets(dims);
  const [nx, ny, nz] = latticeCellDims(dims);
  const items = new Uint32Array(nx * ny * nz * offsets.length);
  const ends = new Uint32Array(nx * ny * nz);
  for (let cell = 0, at = 0; cell < ends.length; ends[cell++] = at) {
    const first = (cell % nx) + dims[0] * ((Math.floor(cell / nx) % ny) + dims[1] * Math.floor(cell / (nx * ny)));
    for (const offset of offsets) items[at++] = first + offset;
  }
  const types = [CellType.polyVertex, CellType.polyLine, CellType.pixel, CellType.voxel][Math.log2(offsets.length)];
  return { items, ends, types };
}

/** The points of a rectilinear grid: all of them, or those with the given indices. */
export function gridPoints([xs, ys, zs]: NumberArray[], indices?: Uint32Array): NumberArray {
  const points = new Float64Array(3 * (indices?.length ?? xs.length * ys.length * zs.length));
  for (let at = 0; 3 * at < points.length; at++) {
    const index = indices ? indices[at] : at;
    const row = Math.floor(index / xs.length);
    points[3 * at] = xs[index % xs.length];
    points[3 * at + 1] = ys[row % ys.length];
    points[3 * at + 2] = zs[Math.floor(row / ys.length)];
  }
  return points;
}

type Geometry = Pick<MeshPiece, 'lattice' | 'points' | 'cells'>;

export const curvilinearGeometry = (dims: Vec3, points: MeshPiece['points']): Geometry => ({
  lattice: { dims },
  points,
  cells: async () => [gridCells(dims)],
});

export const rectilinearGeometry = (dims: Vec3, axes: () => Promise<NumberArray[]>): Geometry => ({
  ...curvilinearGeometry(dims, async () => gridPoints(await axes())),
  lattice: { dims, axes },
});
