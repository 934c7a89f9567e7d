// VTK's cell types. Those of higher order list their corners first, and are drawn by their corners alone.
import type { Vec3 } from '../../common/geometry.ts';
import type { NumberArray } from '../io/numbers.ts';

export const POLY_VERTEX = 2;
export const POLY_LINE = 4;
export const TRIANGLE_STRIP = 6;
export const POLYGON = 7;
export const POLYHEDRON = 42;
const PIXEL = 8;
const VOXEL = 11;
const QUADRATIC_POLYGON = 36;

/** Lists of any length, end to end. */
export interface PackedLists {
  items: NumberArray;
  /** Where each list ends. */
  ends: NumberArray;
}

export interface CellBlock extends PackedLists {
  /** One type for all the cells, or one for each. */
  types: number | NumberArray;
  /** The points of each face of a polyhedron. */
  facesOf?: (cell: number) => NumberArray[];
}

export interface CellShape {
  kind: 'points' | 'polyline' | 'strip' | 'polygon' | 'solid' | 'empty';
  /** Places in the cell's list of points: of a solid's faces, wound outwards, or of the one face to draw. */
  faces?: number[][];
}

function prism(sides: number): number[][] {
  const ring = Array.from({ length: sides }, (_, i) => i);
  const walls = ring.map((i) => [i, (i + 1) % sides, ((i + 1) % sides) + sides, i + sides]);
  return [ring.toReversed(), ring.map((i) => i + sides), ...walls];
}

function pyramid(sides: number): number[][] {
  const ring = Array.from({ length: sides }, (_, i) => i);
  return [ring.toReversed(), ...ring.map((i) => [i, (i + 1) % sides, sides])];
}

const VOXEL_ORDER = [0, 1, 3, 2, 4, 5, 7, 6];

const SHAPES_AND_TYPES: [CellShape, number[]][] = [
  [{ kind: 'empty' }, [0]],
  [{ kind: 'points' }, [1, POLY_VERTEX]],
  [{ kind: 'polyline' }, [3, POLY_LINE]],
  [{ kind: 'polyline', faces: [[0, 1]] }, [21, 35, 68, 75]],
  [{ kind: 'strip' }, [TRIANGLE_STRIP]],
  [{ kind: 'polygon' }, [POLYGON, QUADRATIC_POLYGON]],
  [{ kind: 'polygon', faces: [[0, 1, 2]] }, [5, 22, 34, 69, 76]],
  [{ kind: 'polygon', faces: [[0, 1, 2, 3]] }, [9, 23, 28, 30, 70, 77]],
  [{ kind: 'polygon', faces: [VOXEL_ORDER.slice(0, 4)] }, [PIXEL]],
  [{ kind: 'solid', faces: pyramid(3) }, [10, 24, 71, 78]],
  [{ kind: 'solid', faces: pyramid(4) }, [14, 27, 37, 74, 81]],
  [{ kind: 'solid', faces: prism(3).map((face) => face.toReversed()) }, [13, 26, 31, 32, 73, 80]],
  [{ kind: 'solid', faces: prism(4) }, [12, 25, 29, 33, 72, 79]],
  [{ kind: 'solid', faces: prism(4).map((face) => face.map((corner) => VOXEL_ORDER[corner])) }, [VOXEL]],
  [{ kind: 'solid', faces: prism(5) }, [15]],
  [{ kind: 'solid', faces: prism(6) }, [16]],
  [{ kind: 'solid' }, [POLYHEDRON]],
];

export const SHAPES: ReadonlyMap<number, CellShape> = new Map(
  SHAPES_AND_TYPES.flatMap(([shape, types]) => types.map((type) => [type, shape] as const)),
);

/** How many of a cell's points are corners, where its shape does not say. */
export const cornersAmong = (type: number, points: number): number =>
  type === QUADRATIC_POLYGON ? points >> 1 : points;

/** List number `index`, which is empty if there is none. */
export const listAt = ({ items, ends }: PackedLists, index: number): NumberArray =>
  items.subarray(ends[index - 1] ?? 0, ends[index] ?? 0);

/** The faces in a run of numbers that gives their count, and then each face's length and points. */
export function facesInStream(stream: NumberArray, refusal: (cause: string) => Error): NumberArray[] {
  const faces: NumberArray[] = [];
  for (let at = 1; faces.length < stream[0]; at += 1 + stream[at]) {
    if (!(stream[at] >= 0 && at + stream[at] < stream.length)) throw refusal("a polyhedron's faces are cut off");
    faces.push(stream.subarray(at + 1, at + 1 + stream[at]));
  }
  return faces;
}

/** The cells of a grid of points, x fastest. A grid that is flat on some axis has quads, lines or one point. */
export function gridCells(dims: Vec3): CellBlock {
  if (dims.includes(0)) return { items: new Uint32Array(), ends: new Uint32Array(), types: VOXEL };
  const strides = [1, dims[0], dims[0] * dims[1]].filter((_, axis) => dims[axis] > 1);
  const corners = strides.reduce((near, stride) => [...near, ...near.map((corner) => corner + stride)], [0]);
  const [nx, ny, nz] = dims.map((side) => Math.max(1, side - 1));
  const items = new Uint32Array(nx * ny * nz * corners.length);
  const ends = new Uint32Array(nx * ny * nz);
  for (let cell = 0, at = 0; cell < ends.length; ends[cell++] = at) {
    const first = (cell % nx) + dims[0] * ((Math.floor(cell / nx) % ny) + dims[1] * Math.floor(cell / (nx * ny)));
    for (const corner of corners) items[at++] = first + corner;
  }
  return { items, ends, types: [POLY_VERTEX, POLY_LINE, PIXEL, VOXEL][strides.length] };
}

/** The points of a rectilinear grid, x fastest. */
export function gridPoints([xs, ys, zs]: NumberArray[]): NumberArray {
  const points = new Float64Array(3 * xs.length * ys.length * zs.length);
  let at = 0;
  for (const z of zs) {
    for (const y of ys) {
      for (const x of xs) [points[at++], points[at++], points[at++]] = [x, y, z];
    }
  }
  return points;
}
