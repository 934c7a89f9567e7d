// What shows of one piece of a grid: its points, lines and polygons, and the outer faces of its solid cells.
import { InputError } from '../../common/errors.ts';
import { AXES, type Vec3 } from '../../common/geometry.ts';
import type { NumberArray } from '../io/numbers.ts';
import { CornerList, VERTICES_MAX } from '../writers/mesh-writer.ts';
import { countSamples } from '../writers/volume-writer.ts';
import { isDrawn, isGap, readCellFlags } from './cell-flags.ts';
import type { CellShape } from './cell-shapes.ts';
import { CellWalker, type FaceVisitor } from './cell-walker.ts';
import { compactIndices } from './cells.ts';
import type { GridPiece, ImagePiece, MeshPiece } from './dataset.ts';
import { gridCells, gridPoints, latticeCellDims, latticeDims } from './lattice.ts';
import { facesInwards } from './winding.ts';

export interface GridSurface {
  pointCount: number;
  cellCount: number;
  solidCellCount: number;
  flags: Uint8Array | undefined;
  /** The piece's index of each point in `positions`, rising. Absent if all of its points are there. */
  usedPoints?: Uint32Array;
  positions: Float32Array | Float64Array;
  /** Fills `face` with indices into `positions` for each visit. The faces of solids are wound outwards. */
  walk(visit: FaceVisitor): void;
  error: (cause: string) => InputError;
}

/** Keeps the faces of a boundary, so that the points inside it can be left out. */
class FaceRecorder {
  readonly #face: CornerList;
  readonly #points: number[] = [];
  readonly #ends: number[] = [];
  readonly #cells: number[] = [];
  readonly #kinds: CellShape['kind'][] = [];

  constructor(face: CornerList) {
    this.#face = face;
  }

  readonly record: FaceVisitor = (kind, cell) => {
    for (let corner = 0; corner < this.#face.count; corner++) this.#points.push(this.#face.indices[corner]);
    this.#ends.push(this.#points.length);
    this.#cells.push(cell);
    this.#kinds.push(kind);
  };

  finish(): { usedPoints: Uint32Array; walk: GridSurface['walk'] } {
    const points = new Uint32Array(this.#points);
    return { usedPoints: compactIndices(points), walk: (visit) => this.#replay(points, visit) };
  }

  #replay(points: Uint32Array, visit: FaceVisitor): void {
    const face = this.#face;
    for (let number = 0, at = 0; number < this.#ends.length; number++) {
      for (face.count = 0; at < this.#ends[number]; at++) face.add(points[at]);
      visit(this.#kinds[number], this.#cells[number]);
    }
  }
}

const errorIn = (piece: GridPiece) => (cause: string) => new InputError(`${piece.path}: ${cause}`);

const asFloats = (points: NumberArray) =>
  points instanceof Float32Array || points instanceof Float64Array ? points : new Float64Array(points);

function pickPoints(points: NumberArray, indices: Uint32Array | undefined) {
  if (indices === undefined) return asFloats(points);
  const picked = new (points instanceof Float32Array ? Float32Array : Float64Array)(3 * indices.length);
  for (let at = 0; at < indices.length; at++) {
    for (let k = 0; k < 3; k++) picked[3 * at + k] = points[3 * indices[at] + k];
  }
  return picked;
}

function imagePoints({ extent, origin, spacing, direction }: ImagePiece, dims: Vec3, indices?: Uint32Array) {
  const axes = AXES.map((k) => Float64Array.from({ length: dims[k] }, (_, i) => (extent.first[k] + i) * spacing[k]));
  const points = gridPoints(axes, indices);
  for (let at = 0; at < points.length; at += 3) {
    const [x, y, z] = points.subarray(at, at + 3);
    for (const k of AXES) {
      points[at + k] = origin[k] + direction[3 * k] * x + direction[3 * k + 1] * y + direction[3 * k + 2] * z;
    }
  }
  return points;
}

/** Returns a function that gives a structured piece's points: all of them, or those with the given indices. */
async function openLatticePoints(piece: GridPiece, dims: Vec3): Promise<(indices?: Uint32Array) => NumberArray> {
  if ('extent' in piece) return (indices) => imagePoints(piece, dims, indices);
  const axes = await piece.lattice?.axes?.();
  if (axes) return (indices) => gridPoints(axes, indices);
  const points = await piece.points();
  return (indices) => pickPoints(points, indices);
}

/** The corners of a cell's lower and upper face on each axis, as the bits of x, y and z. */
// prettier-ignore
const LATTICE_FACES = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/** Neighbours follow from the indices, so no cell is stored, and without flags no inner cell is looked at. */
async function extractLatticeBoundary(piece: GridPiece, dims: Vec3, face: CornerList): Promise<GridSurface> {
  const [readPoints, flags] = [await openLatticePoints(piece, dims), await readCellFlags(piece)];
  const sizes = latticeCellDims(dims);
  const cellStrides = [1, sizes[0], sizes[0] * sizes[1]];
  const offsets = Array.from(
    { length: 8 },
    (_, bits) => (bits & 1) + dims[0] * (((bits >> 1) & 1) + dims[1] * (bits >> 2)),
  );
  const recorder = new FaceRecorder(face);
  let isMirrored: boolean | undefined;

  const recordCell = (index: Vec3): void => {
    const cell = index[0] + cellStrides[1] * index[1] + cellStrides[2] * index[2];
    if (flags && !isDrawn(flags[cell])) return;
    const first = index[0] + dims[0] * (index[1] + dims[1] * index[2]);
    for (let side = 0; side < 6; side++) {
      const [axis, step] = [side >> 1, side & 1 ? 1 : -1];
      const isAtSide = index[axis] === (step > 0 ? sizes[axis] - 1 : 0);
      if (isAtSide ? piece.innerSides?.[side] : !(flags && isGap(flags[cell + step * cellStrides[axis]]))) continue;
      isMirrored ??= isLeftHanded(readPoints, dims, offsets);
      face.count = 0;
      for (const bits of LATTICE_FACES[side]) face.add(first + offsets[bits]);
      if (isMirrored) face.indices.subarray(0, 4).reverse();
      recorder.record('solid', cell);
    }
  };
  for (let z = 0; z < sizes[2]; z++) {
    for (let y = 0; y < sizes[1]; y++) {
      const isInnerRow = !flags && y > 0 && z > 0 && y < sizes[1] - 1 && z < sizes[2] - 1;
      for (let x = 0; x < sizes[0]; x += isInnerRow ? Math.max(1, sizes[0] - 1) : 1) recordCell([x, y, z]);
    }
  }
  const { usedPoints, walk } = recorder.finish();
  const [pointCount, cellCount] = [countSamples(dims), countSamples(sizes)];
  const solidCellCount = flags ? flags.filter(isDrawn).length : cellCount;
  return {
    pointCount,
    cellCount,
    solidCellCount,
    flags,
    usedPoints,
    positions: asFloats(readPoints(usedPoints)),
    walk,
    error: errorIn(piece),
  };
}

/** The middle cell decides, since those at a side are often collapsed onto an axis. */
function isLeftHanded(readPoints: (indices: Uint32Array) => NumberArray, dims: Vec3, offsets: number[]): boolean {
  const [x, y, z] = dims.map((side) => (side - 2) >> 1);
  const corners = readPoints(Uint32Array.from(offsets, (offset) => offset + x + dims[0] * (y + dims[1] * z)));
  return facesInwards(corners, [...offsets.keys()], 0, 8, LATTICE_FACES[0]);
}

export async function extractSurface(piece: GridPiece, face: CornerList): Promise<GridSurface> {
  const dims = latticeDims(piece);
  if (dims && countSamples(dims) > VERTICES_MAX) {
    throw new InputError(`${piece.path}: a grid of ${dims.join(' x ')} points has more than ${VERTICES_MAX}`);
  }
  if (dims?.every((side) => side > 1)) return extractLatticeBoundary(piece, dims, face);
  const points = dims ? (await openLatticePoints(piece, dims))() : await (piece as MeshPiece).points();
  const blocks = dims ? [gridCells(dims)] : await (piece as MeshPiece).cells();
  const walker = new CellWalker(piece.path, blocks, points, face);
  const { pointCount, cellCount } = walker;
  const flags = await readCellFlags(piece, { blocks, pointCount });
  if (!walker.hasSolids) {
    const walk = (visit: FaceVisitor) => void walker.walkBoundary(flags, visit);
    return {
      pointCount,
      cellCount,
      solidCellCount: 0,
      flags,
      positions: asFloats(points),
      walk,
      error: (cause) => walker.error(cause),
    };
  }
  const recorder = new FaceRecorder(face);
  const solidCellCount = walker.walkBoundary(flags, recorder.record);
  const { usedPoints, walk } = recorder.finish();
  return {
    pointCount,
    cellCount,
    solidCellCount,
    flags,
    usedPoints,
    positions: pickPoints(points, usedPoints),
    walk,
    error: errorIn(piece),
  };
}
