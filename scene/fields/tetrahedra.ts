// Splits a block's solid cells into tetrahedra that meet face to face, also across blocks and pieces.
import { cellShape, listAt } from '../../formats/grid/cells.ts';
import { findInnerPoint, linearFaces, polyhedronFaces, type Block, type BlockValues } from './block.ts';
import { toScalars } from './stored-grid.ts';

export interface Tetrahedra {
  /** The block's points, and after them the centres of some of its cells. */
  points: Float64Array;
  /** Four points for each tetrahedron, wound either way. */
  corners: Uint32Array;
  /** For each point if the array is on points, else for each tetrahedron. Vectors give their lengths. */
  values: Float64Array;
}

/** The place of the point that comes first by x, then y, then z. Positions decide, since pieces share no numbers. */
function placeOfLeast(points: Float64Array, members: ArrayLike<number>): number {
  let least = 0;
  for (let place = 1; place < members.length; place++) {
    const a = 3 * members[place];
    const b = 3 * members[least];
    if ((points[a] - points[b] || points[a + 1] - points[b + 1] || points[a + 2] - points[b + 2]) < 0) least = place;
  }
  return least;
}

const meanOf = (members: number[], valueOf: (point: number) => number): number =>
  members.reduce((sum, point) => sum + valueOf(point), 0) / members.length;

/**
 * Each face becomes a fan from its least point, so both of its cells split it alike. A linear cell joins the fans to
 * its own least point (a pulling triangulation). Polyhedra and curved cells, which need not be convex, join them to a
 * point at their centre. Cells that do not show are left out.
 */
export function splitIntoTetrahedra(block: Block, { numbers, components, on }: BlockValues): Tetrahedra {
  const { points, cells, flags } = block;
  const scalars = toScalars(numbers, components);
  const [corners, centres, centreValues, cellValues]: number[][] = [[], [], [], []];
  const add = (cell: number, a: number, b: number, c: number, d: number): void => {
    if (a === b || a === c || a === d || b === c || b === d || c === d) return;
    corners.push(a, b, c, d);
    if (on === 'cells') cellValues.push(scalars[cell]);
  };
  const addCentre = (members: number[]): number => {
    for (let axis = 0; axis < 3; axis++) centres.push(meanOf(members, (point) => points[3 * point + axis]));
    return points.length / 3 + centreValues.push(meanOf(members, (point) => scalars[point])) - 1;
  };

  for (let cell = 0; cell < cells.ends.length; cell++) {
    const shape = cellShape(cells, cell)!;
    if (shape.kind !== 'solid' || flags?.[cell]) continue;
    const members = listAt(cells, cell);
    const isLinear = shape.faces && !shape.patches;
    if (isLinear && shape.corners === 4) {
      add(cell, members[0], members[1], members[2], members[3]);
      continue;
    }
    const own = members.subarray(0, isLinear ? shape.corners : undefined);
    const apex = isLinear
      ? own[placeOfLeast(points, own)]
      : (findInnerPoint(block, cell, shape) ?? addCentre(Array.from(own)));
    const faces = linearFaces(shape)?.map((face) => face.map((node) => members[node])) ?? polyhedronFaces(block, cell);
    for (const face of faces) {
      const first = placeOfLeast(points, face);
      for (let step = 2; step < face.length; step++) {
        add(cell, apex, face[first], face[(first + step - 1) % face.length], face[(first + step) % face.length]);
      }
    }
  }

  const extend = (start: Float64Array, more: number[]): Float64Array => {
    const whole = new Float64Array(start.length + more.length);
    whole.set(start);
    whole.set(more, start.length);
    return whole;
  };
  const values = on === 'cells' ? new Float64Array(cellValues) : extend(scalars, centreValues);
  return { points: extend(points, centres), corners: new Uint32Array(corners), values };
}
