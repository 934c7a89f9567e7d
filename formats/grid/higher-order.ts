// Splits the faces of quadratic and Lagrange cells into triangles and quads between their nodes.
// VTK lists a cell's corners, then the nodes inside each edge, then those inside each face, and then the rest.
import type { Axis, Vec3 } from '../../common/geometry.ts';

export type Topology = 'triangle' | 'quad' | 'tetrahedron' | 'pyramid' | 'wedge' | 'hexahedron';

interface NodeOrder {
  /** Each is two corners, in the direction that its nodes run, and the axis whose degree it has. */
  edges: [number, number, Axis][];
  /** A face's inner nodes run from its first corner towards its second, and then towards its last. */
  faces: number[][];
  /** The number of nodes of the quadratic variant that has one more in the middle of each triangle. */
  nodesWithCentres?: number;
  countNodes(degrees: Vec3): number;
}

const triangleCount = (degree: number): number => ((degree + 1) * (degree + 2)) / 2;

// prettier-ignore
const NODE_ORDERS: Record<Topology, NodeOrder> = {
  triangle: {
    edges: [[0, 1, 0], [1, 2, 0], [2, 0, 0]],
    faces: [[0, 1, 2]],
    nodesWithCentres: 7,
    countNodes: ([p]) => triangleCount(p),
  },
  quad: {
    edges: [[0, 1, 0], [1, 2, 1], [3, 2, 0], [0, 3, 1]],
    faces: [[0, 1, 2, 3]],
    countNodes: ([p, q]) => (p + 1) * (q + 1),
  },
  tetrahedron: {
    edges: [[0, 1, 0], [1, 2, 0], [2, 0, 0], [0, 3, 0], [1, 3, 0], [2, 3, 0]],
    faces: [[0, 1, 3], [2, 3, 1], [0, 3, 2], [0, 2, 1]],
    nodesWithCentres: 15,
    countNodes: ([p]) => (triangleCount(p) * (p + 3)) / 3,
  },
  pyramid: {
    edges: [[0, 1, 0], [1, 2, 0], [2, 3, 0], [3, 0, 0], [0, 4, 0], [1, 4, 0], [2, 4, 0], [3, 4, 0]],
    faces: [[0, 1, 2, 3], [0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]],
    nodesWithCentres: 19,
    countNodes: ([p]) => (triangleCount(p) * (2 * p + 3)) / 3,
  },
  wedge: {
    edges: [[0, 1, 0], [1, 2, 0], [2, 0, 0], [3, 4, 0], [4, 5, 0], [5, 3, 0], [0, 3, 2], [1, 4, 2], [2, 5, 2]],
    faces: [[0, 1, 2], [3, 4, 5], [0, 1, 4, 3], [1, 2, 5, 4], [2, 0, 3, 5]],
    nodesWithCentres: 21,
    countNodes: ([p, , r]) => triangleCount(p) * (r + 1),
  },
  hexahedron: {
    edges: [[0, 1, 0], [1, 2, 1], [3, 2, 0], [0, 3, 1], [4, 5, 0], [5, 6, 1], [7, 6, 0], [4, 7, 1],
      [0, 4, 2], [1, 5, 2], [2, 6, 2], [3, 7, 2]],
    faces: [[0, 3, 7, 4], [1, 2, 6, 5], [0, 1, 5, 4], [3, 2, 6, 7], [0, 1, 2, 3], [4, 5, 6, 7]],
    countNodes: ([p, q, r]) => (p + 1) * (q + 1) * (r + 1),
  },
};

/** The degrees of a Lagrange cell on its three axes: those given if they fit its number of nodes, or else equal ones. */
export function findDegrees(topology: Topology, nodes: number, given?: Vec3): Vec3 | undefined {
  const order = NODE_ORDERS[topology];
  const isUsed = (axis: number) => order.edges.some((edge) => edge[2] === axis);
  const areCounts = given?.every((degree, axis) => !isUsed(axis) || (Number.isInteger(degree) && degree > 0));
  if (given && areCounts && order.countNodes(given) === nodes) return given;
  if (nodes === order.nodesWithCentres) return [2, 2, 2];
  let degree = 1;
  while (order.countNodes([degree, degree, degree]) < nodes) degree++;
  return order.countNodes([degree, degree, degree]) === nodes ? [degree, degree, degree] : undefined;
}

type LatticePoint = [i: number, j: number];

/** A triangle's nodes in VTK's order: corners, edges, and then the inner triangle in the same way. */
function triangleRings(degree: number): LatticePoint[] {
  if (degree <= 0) return degree === 0 ? [[0, 0]] : [];
  const steps = Array.from({ length: degree - 1 }, (_, step) => step + 1);
  const ring = [
    [0, 0],
    [degree, 0],
    [0, degree],
    ...steps.map((step) => [step, 0]),
    ...steps.map((step) => [degree - step, step]),
    ...steps.map((step) => [0, degree - step]),
  ];
  return [...ring, ...triangleRings(degree - 3).map(([i, j]) => [i + 1, j + 1])] as LatticePoint[];
}

const rowByRow = (width: number, height: number): LatticePoint[] =>
  Array.from({ length: width * height }, (_, at) => [at % width, Math.floor(at / width)]);

/** `sides` holds the nodes along each edge in turn, both ends included. `inner` is empty for a quad of 8 nodes. */
function splitQuad(sides: number[][], inner: number[]): number[][] {
  const [p, q] = [sides[0].length - 1, sides[1].length - 1];
  if (inner.length < (p - 1) * (q - 1)) {
    return [...sides.map((side, k) => [side[0], side[1], sides[(k + 3) % 4][1]]), sides.map((side) => side[1])];
  }
  const node = (i: number, j: number): number => {
    if (j === 0 || i === p) return j === 0 ? sides[0][i] : sides[1][j];
    if (j === q || i === 0) return j === q ? sides[2][p - i] : sides[3][q - j];
    return inner[(j - 1) * (p - 1) + i - 1];
  };
  return rowByRow(p, q).map(([i, j]) => [node(i, j), node(i + 1, j), node(i + 1, j + 1), node(i, j + 1)]);
}

function splitTriangle(sides: number[][], inner: number[], topology: Topology): number[][] {
  const p = sides[0].length - 1;
  if (p === 2 && inner.length > 0) return sides.flatMap((side) => [0, 1].map((k) => [side[k], side[k + 1], inner[0]]));
  const innerPoints = topology === 'wedge' ? rowByRow(p, p).filter(([i, j]) => i + j <= p - 3) : triangleRings(p - 3);
  const innerNodes = new Map(innerPoints.map(([i, j], k) => [(j + 1) * p + i + 1, inner[k]]));
  const node = (i: number, j: number): number =>
    innerNodes.get(j * p + i) ?? (j === 0 ? sides[0][i] : i + j === p ? sides[1][j] : sides[2][p - j]);
  return rowByRow(p, p).flatMap(([i, j]) => [
    ...(i + j < p ? [[node(i, j), node(i + 1, j), node(i, j + 1)]] : []),
    ...(i + j < p - 1 ? [[node(i + 1, j), node(i + 1, j + 1), node(i, j + 1)]] : []),
  ]);
}

/** The linear polygons that make up each of `faces`, wound as that face is. Undefined if there are too few nodes. */
export function subdivideFaces(
  topology: Topology,
  faces: number[][],
  degrees: Vec3,
  nodeCount: number,
): number[][][] | undefined {
  const order = NODE_ORDERS[topology];
  let next = Math.max(...faces.flat()) + 1;
  const takeNodes = (length: number): number[] => Array.from({ length }, () => next++);

  const edges = new Map<string, number[]>();
  for (const [from, to, axis] of order.edges) {
    const nodes = [from, ...takeNodes(degrees[axis] - 1), to];
    edges.set(`${from} ${to}`, nodes).set(`${to} ${from}`, nodes.toReversed());
  }
  if (next > nodeCount) return undefined;

  const hasCentres = nodeCount === order.nodesWithCentres && degrees[0] === 2 && degrees[2] === 2;
  // The tetrahedron of 15 nodes lists the centre of its base first.
  const stored =
    hasCentres && topology === 'tetrahedron' ? [...order.faces.slice(3), ...order.faces.slice(0, 3)] : order.faces;
  const patches: number[][][] = [];
  for (const corners of stored) {
    const sides = corners.map((corner, k) => edges.get(`${corner} ${corners[(k + 1) % corners.length]}`) ?? []);
    const [p, q] = sides.map(({ length }) => length - 1);
    const innerCount = sides.length === 4 ? (p - 1) * (q - 1) : hasCentres ? 1 : triangleCount(p - 3);
    const inner = next + innerCount <= nodeCount ? takeNodes(innerCount) : [];
    const polygons = sides.length === 4 ? splitQuad(sides, inner) : splitTriangle(sides, inner, topology);
    const index = faces.findIndex((face) => corners.every((corner) => face.includes(corner)));
    const face = faces[index];
    const isSameWay = face[(face.indexOf(corners[0]) + 1) % face.length] === corners[1];
    patches[index] = isSameWay ? polygons : polygons.map((polygon) => polygon.toReversed());
  }
  return patches;
}
