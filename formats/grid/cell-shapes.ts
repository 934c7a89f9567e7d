// The faces of each of VTK's cell types, which every grid format converts its cells to.
import { getOrInsert } from '../../common/collections.ts';
import type { Vec3 } from '../../common/geometry.ts';
import { findDegrees, subdivideFaces, type Topology } from './higher-order.ts';

export const CellType = {
  empty: 0,
  vertex: 1,
  polyVertex: 2,
  line: 3,
  polyLine: 4,
  triangle: 5,
  triangleStrip: 6,
  polygon: 7,
  pixel: 8,
  quad: 9,
  tetrahedron: 10,
  voxel: 11,
  hexahedron: 12,
  wedge: 13,
  pyramid: 14,
  line3: 21,
  triangle6: 22,
  quad8: 23,
  tetrahedron10: 24,
  hexahedron20: 25,
  wedge15: 26,
  pyramid13: 27,
  quad9: 28,
  hexahedron27: 29,
  wedge12: 31,
  wedge18: 32,
  hexahedron24: 33,
  triangle7: 34,
  line4: 35,
  quadraticPolygon: 36,
  convexPointSet: 41,
  polyhedron: 42,
  lagrangeHexahedron: 72,
} as const;

/** Nodes are named by their place in the cell's list of points. */
export interface CellShape {
  kind: 'points' | 'polyline' | 'strip' | 'polygon' | 'solid' | 'empty';
  /** The corners of a solid's faces, wound outwards, or of the one face or line. Absent if the type fixes none. */
  faces?: number[][];
  /** How many of the nodes, which come first, `faces` uses. */
  corners: number;
  /** For each of `faces` of a higher-order cell: triangles and quads, or a polyline, through all of its nodes. */
  patches?: number[][][];
}

const upTo = (length: number): number[] => Array.from({ length }, (_, i) => i);

function prismFaces(sides: number): number[][] {
  const walls = upTo(sides).map((i) => [i, (i + 1) % sides, ((i + 1) % sides) + sides, i + sides]);
  return [upTo(sides).toReversed(), upTo(sides).map((i) => i + sides), ...walls];
}

const pyramidFaces = (sides: number): number[][] => [
  upTo(sides).toReversed(),
  ...upTo(sides).map((i) => [i, (i + 1) % sides, sides]),
];

const withFaces = (kind: CellShape['kind'], faces: number[][]): CellShape => ({
  kind,
  faces,
  corners: Math.max(...faces.flat()) + 1,
});

const VOXEL_ORDER = [0, 1, 3, 2, 4, 5, 7, 6];
const LINE = withFaces('polyline', [[0, 1]]);
const SHAPES: Record<Topology, CellShape> = {
  triangle: withFaces('polygon', [upTo(3)]),
  quad: withFaces('polygon', [upTo(4)]),
  tetrahedron: withFaces('solid', pyramidFaces(3)),
  pyramid: withFaces('solid', pyramidFaces(4)),
  wedge: withFaces('solid', prismFaces(3)),
  hexahedron: withFaces('solid', prismFaces(4)),
};

/** Bézier cells (75 to 81) are among these: only their corners lie on them, and the other points are control points. */
const LINEAR_SHAPES: [CellShape, ...number[]][] = [
  [{ kind: 'empty', corners: 0 }, CellType.empty],
  [{ kind: 'points', corners: 0 }, CellType.vertex, CellType.polyVertex],
  [{ kind: 'polyline', corners: 0 }, CellType.line, CellType.polyLine],
  [{ kind: 'strip', corners: 0 }, CellType.triangleStrip],
  [{ kind: 'polygon', corners: 0 }, CellType.polygon],
  [{ kind: 'solid', corners: 0 }, CellType.convexPointSet, CellType.polyhedron],
  [LINE, 75],
  [SHAPES.triangle, CellType.triangle, 76],
  [SHAPES.quad, CellType.quad, 77],
  [SHAPES.tetrahedron, CellType.tetrahedron, 78],
  [SHAPES.hexahedron, CellType.hexahedron, 79],
  [SHAPES.wedge, CellType.wedge, 80],
  [SHAPES.pyramid, CellType.pyramid, 81],
  [withFaces('polygon', [VOXEL_ORDER.slice(0, 4)]), CellType.pixel],
  [
    withFaces(
      'solid',
      prismFaces(4).map((face) => face.map((corner) => VOXEL_ORDER[corner])),
    ),
    CellType.voxel,
  ],
  [withFaces('solid', prismFaces(5)), 15],
  [withFaces('solid', prismFaces(6)), 16],
];

/** By type. An array, since it is read once for each cell. */
const linearShapes: (CellShape | undefined)[] = Array.from({ length: 256 });
for (const [shape, ...types] of LINEAR_SHAPES) for (const type of types) linearShapes[type] = shape;

const QUADRATIC: Vec3 = [2, 2, 2];

/** Quadratic cells fix their degrees. A Lagrange cell's follow from its number of nodes, unless the file gives them. */
const HIGHER_ORDER: Partial<Record<number, [Topology, Vec3?]>> = {
  22: ['triangle', QUADRATIC],
  23: ['quad', QUADRATIC],
  24: ['tetrahedron', QUADRATIC],
  25: ['hexahedron', QUADRATIC],
  26: ['wedge', QUADRATIC],
  27: ['pyramid', QUADRATIC],
  28: ['quad', QUADRATIC],
  29: ['hexahedron', QUADRATIC],
  30: ['quad', [2, 1, 1]],
  31: ['wedge', [2, 2, 1]],
  32: ['wedge', QUADRATIC],
  33: ['hexahedron', QUADRATIC],
  34: ['triangle', QUADRATIC],
  37: ['pyramid', QUADRATIC],
  69: ['triangle'],
  70: ['quad'],
  71: ['tetrahedron'],
  72: ['hexahedron'],
  73: ['wedge'],
  74: ['pyramid', QUADRATIC],
};
const CURVE_TYPES: number[] = [CellType.line3, CellType.line4, 68];

export const isKnownCellType = (type: number): boolean =>
  Boolean(linearShapes[type] ?? HIGHER_ORDER[type]) || CURVE_TYPES.includes(type) || type === CellType.quadraticPolygon;

function buildShape(type: number, nodes: number, given: Vec3 | undefined): CellShape | undefined {
  if (CURVE_TYPES.includes(type)) return { ...LINE, patches: [[[0, ...upTo(nodes).slice(2), 1]]] };
  if (type === CellType.quadraticPolygon) {
    const corners = upTo(nodes >> 1);
    const outline = corners.flatMap((corner) => [corner, corner + corners.length]);
    return { kind: 'polygon', faces: [corners], corners: corners.length, patches: [[outline]] };
  }
  const [topology, fixed] = HIGHER_ORDER[type] ?? [];
  const degrees = topology && (fixed ?? findDegrees(topology, nodes, given));
  const patches = degrees && subdivideFaces(topology, SHAPES[topology].faces ?? [], degrees, nodes);
  return patches && { ...SHAPES[topology], patches };
}

const builtShapes = new Map<number | string, CellShape | undefined>();

function findBuiltShape(type: number, nodes: number, degrees: Vec3 | undefined): CellShape | undefined {
  const key = degrees ? [type, nodes, ...degrees].join() : 256 * nodes + type;
  return getOrInsert(builtShapes, key, () => buildShape(type, nodes, degrees));
}

/** Undefined if the type is unknown, or if no cell of it has this many nodes. */
export function findCellShape(type: number, nodes: number, degrees?: Vec3): CellShape | undefined {
  const shape = linearShapes[type] ?? findBuiltShape(type, nodes, degrees);
  return shape && shape.corners <= nodes ? shape : undefined;
}
