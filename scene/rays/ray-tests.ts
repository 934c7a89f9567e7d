// A ray against a box, a bounding volume hierarchy and a triangle.
import { cross, dot, subtract, type Box, type Vec3 } from '../../common/geometry.ts';
import { BVH_FLOATS, type Bvh } from '../bvh.ts';

/** The points origin + t × direction, for t from 0 to `reach`. */
export interface RayPath {
  origin: Vec3;
  direction: Vec3;
  reach: number;
}

/** Boxes and triangles are taken to be larger by this share, so that rounding lets no ray through a shared edge. */
const TOLERANCE = 1e-9;

/** The slab test. The box's least corner is at `values[low]`, and its greatest at `values[high]`. */
function meetsSlabs({ origin, direction, reach }: RayPath, values: ArrayLike<number>, low: number, high: number) {
  let [entry, exit] = [0, reach];
  for (let axis = 0; axis < 3; axis++) {
    const [least, greatest] = [values[low + axis] - origin[axis], values[high + axis] - origin[axis]];
    const margin = TOLERANCE * (Math.abs(least) + Math.abs(greatest));
    if (direction[axis] === 0) {
      if (least > margin || greatest < -margin) return false;
      continue;
    }
    const [a, b] = [(least - margin) / direction[axis], (greatest + margin) / direction[axis]];
    entry = Math.max(entry, Math.min(a, b));
    exit = Math.min(exit, Math.max(a, b));
  }
  return entry <= exit;
}

export const meetsBox = (ray: RayPath, { min, max }: Box): boolean => meetsSlabs(ray, [...min, ...max], 0, 3);

/** Visits the items of the leaves that a ray meets. `visit` may shorten the ray. */
export function visitItems(bvh: Bvh, ray: RayPath, visit: (item: number) => void, node = 1): void {
  const { nodes, depth, order, leafStarts } = bvh;
  if (!meetsSlabs(ray, nodes, node * BVH_FLOATS, node * BVH_FLOATS + 4)) return;
  const leaves = 2 ** depth;
  if (node < leaves) {
    visitItems(bvh, ray, visit, 2 * node);
    return visitItems(bvh, ray, visit, 2 * node + 1);
  }
  for (let at = leafStarts[node - leaves]; at < leafStarts[node - leaves + 1]; at++) visit(order[at]);
}

/** The Möller-Trumbore test, from either side. */
export function triangleDistance({ origin, direction, reach }: RayPath, [a, b, c]: Vec3[]): number | undefined {
  const [ab, ac, offset] = [subtract(b, a), subtract(c, a), subtract(origin, a)];
  const [p, q] = [cross(direction, ac), cross(offset, ab)];
  const determinant = dot(ab, p);
  const [u, v, distance] = [dot(offset, p) / determinant, dot(direction, q) / determinant, dot(ac, q) / determinant];
  const isInside = u >= -TOLERANCE && v >= -TOLERANCE && u + v <= 1 + TOLERANCE;
  return isInside && distance >= 0 && distance <= reach ? distance : undefined;
}
