// Cuts a structured grid, and its arrays as they are read, into boxes.
import { vec3Of, type Matrix, type Vec3 } from '../../common/geometry.ts';
import { latticeCellDims } from '../../formats/grid/lattice.ts';
import { allocateLike, type Batches, type NumberArray } from '../../formats/io/numbers.ts';
import { countSamples } from '../../formats/writers/volume-writer.ts';
import type { DataArray } from '../asset.ts';
import { gridIndices } from '../volume-layout.ts';
import { CELLS_PER_BLOCK, type LatticeBox } from './stored-grid.ts';

const SIDE_CELLS = Math.round(Math.cbrt(CELLS_PER_BLOCK));

export const countBoxes = (dims: Vec3, side = SIDE_CELLS): Vec3 =>
  vec3Of((axis) => Math.ceil(latticeCellDims(dims)[axis] / side));

/** The boxes of `side` cells that fill a grid of `dims` points, x fastest. Neighbours share a layer of points. */
export function splitLattice(dims: Vec3, side = SIDE_CELLS): LatticeBox[] {
  const counts = countBoxes(dims, side);
  return Array.from({ length: countSamples(counts) }, (_, number) => {
    const place = gridIndices(number, counts);
    const first = vec3Of((axis) => side * place[axis]);
    return { first, dims: vec3Of((axis) => Math.min(side + 1, dims[axis] - first[axis])) };
  });
}

/** A box's own stretch of the coordinates along each axis. */
export const axesInBox = (along: number[][], { first, dims }: LatticeBox): number[][] =>
  along.map((coordinates, axis) => coordinates.slice(first[axis], first[axis] + dims[axis]));

/** The points of a grid with these coordinates along its axes, x fastest. */
export function latticePoints([xs, ys, zs]: number[][], m: Matrix): Float64Array<ArrayBuffer> {
  const points = new Float64Array(3 * xs.length * ys.length * zs.length);
  let at = 0;
  for (const z of zs) {
    for (const y of ys) {
      const [rowX, rowY, rowZ] = vec3Of((k) => m[4 + k] * y + m[8 + k] * z + m[12 + k]);
      for (let i = 0; i < xs.length; i++) {
        points[at++] = m[0] * xs[i] + rowX;
        points[at++] = m[1] * xs[i] + rowY;
        points[at++] = m[2] * xs[i] + rowZ;
      }
    }
  }
  return points;
}

/** The tuples in a box of a grid that has `whole` tuples on each axis. */
export function copyBox(
  numbers: NumberArray | Uint8Array,
  whole: Vec3,
  { first, dims }: LatticeBox,
  components = 1,
): NumberArray {
  const [copy, row] = [allocateLike(numbers as NumberArray, countSamples(dims) * components), dims[0] * components];
  for (let z = 0, to = 0; z < dims[2]; z++) {
    for (let y = 0; y < dims[1]; y++, to += row) {
      const from = (((first[2] + z) * whole[1] + first[1] + y) * whole[0] + first[0]) * components;
      copy.set(numbers.subarray(from, from + row), to);
    }
  }
  return copy;
}

/** Yields the part of an array that each box of `splitLattice(dims)` has. It holds one layer of boxes at a time. */
export async function* cutIntoBoxes(
  batches: Batches<NumberArray>,
  dims: Vec3,
  { on, components }: Omit<DataArray, 'name'>,
): AsyncGenerator<NumberArray> {
  const tuplesIn = (points: Vec3): Vec3 => (on === 'cells' ? latticeCellDims(points) : points);
  const [boxes, whole] = [splitLattice(dims), tuplesIn(dims)];
  const sliceLength = whole[0] * whole[1] * components;
  let slab: NumberArray | undefined;
  let [filled, next] = [0, 0];
  for await (let batch of batches) {
    slab ??= allocateLike(batch, sliceLength * tuplesIn(boxes[0].dims)[2]);
    while (batch.length > 0 && next < boxes.length) {
      const wanted = sliceLength * tuplesIn(boxes[next].dims)[2];
      const taken = batch.subarray(0, wanted - filled);
      slab.set(taken, filled);
      filled += taken.length;
      batch = batch.subarray(taken.length);
      if (filled < wanted) break;
      for (const z = boxes[next].first[2]; boxes[next]?.first[2] === z; next++) {
        const { first, dims: points } = boxes[next];
        yield copyBox(slab, whole, { first: [first[0], first[1], 0], dims: tuplesIn(points) }, components);
      }
      // The last slice of points is also the first of the next layer of boxes.
      filled = on === 'points' ? sliceLength : 0;
      slab.copyWithin(0, wanted - filled, wanted);
    }
  }
}
