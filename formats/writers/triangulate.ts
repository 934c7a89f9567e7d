// Splits a polygon in space into triangles that cover it and nothing else.
import earcut from 'earcut';
import { add, cross, vec3Of, type Vec3 } from '../../common/geometry.ts';

const QUAD_FROM_FIRST = [0, 1, 2, 0, 2, 3];
const QUAD_FROM_SECOND = [1, 2, 3, 1, 3, 0];

/** Splits along the diagonal 0-2, unless the two halves then face opposite ways, as in a concave quad. */
function splitQuad(p: Float64Array): number[] {
  let [bd, bc, cd, cc] = [0, 0, 0, 0];
  for (let k = 0; k < 3; k++) {
    const b = p[3 + k] - p[k];
    const c = p[6 + k] - p[k];
    const d = p[9 + k] - p[k];
    bd += b * d;
    bc += b * c;
    cd += c * d;
    cc += c * c;
  }
  // This is (b × c) · (c × d), by Lagrange's identity.
  return bc * cd - bd * cc < 0 ? QUAD_FROM_SECOND : QUAD_FROM_FIRST;
}

const offsetFromFirst = (positions: Float64Array, corner: number): Vec3 =>
  vec3Of((k) => positions[3 * corner + k] - positions[k]);

/** The sum of the cross products of a triangle fan. Its length is twice the polygon's area. */
export function polygonNormal(positions: Float64Array, count: number): Vec3 {
  let normal: Vec3 = [0, 0, 0];
  for (let i = 2; i < count; i++)
    normal = add(normal, cross(offsetFromFirst(positions, i - 1), offsetFromFirst(positions, i)));
  return normal;
}

/** Projects the corners onto the axis plane that the polygon faces most, mirrored if need be to run anticlockwise. */
function projectToPlane(positions: Float64Array, count: number): number[] {
  const offsets = Array.from({ length: count }, (_, corner) => offsetFromFirst(positions, corner));
  const normal = polygonNormal(positions, count);
  const sizes = normal.map(Math.abs);
  const facing = Math.max(0, sizes.indexOf(Math.max(...sizes)));
  const mirror = normal[facing] < 0 ? -1 : 1;
  return offsets.flatMap((offset) => [offset[(facing + 1) % 3], mirror * offset[(facing + 2) % 3]]);
}

function signedArea(flat: number[], a: number, b: number, c: number): number {
  const [x, y] = [flat[2 * a], flat[2 * a + 1]];
  return (flat[2 * b] - x) * (flat[2 * c + 1] - y) - (flat[2 * b + 1] - y) * (flat[2 * c] - x);
}

/** Three corner numbers for each of exactly `count` - 2 triangles, wound as the polygon is. */
export function triangulate(positions: Float64Array, count: number): readonly number[] {
  if (count === 4) return splitQuad(positions);
  const flat = projectToPlane(positions, count);
  const fan: number[] = [];
  let fanCovers = true;
  for (let i = 2; i < count; i++) {
    fan.push(0, i - 1, i);
    if (signedArea(flat, 0, i - 1, i) < 0) fanCovers = false;
  }
  if (fanCovers || !flat.every(Number.isFinite)) return fan;
  const corners = earcut(flat).slice(0, fan.length);
  for (let i = 0; i < corners.length; i += 3) {
    const [a, b, c] = corners.slice(i, i + 3);
    if (signedArea(flat, a, b, c) < 0) [corners[i + 1], corners[i + 2]] = [c, b];
  }
  // Earcut drops repeated and collinear corners. Degenerate triangles keep the count at n - 2, as in other tools.
  while (corners.length < fan.length) corners.push(0);
  return corners;
}
