// The faces of VTK's convex point set. Cells have few points, so every plane through three of them is tried.
import { add, cross, dot, length, scale, subtract, unit, vec3Of, type Vec3 } from '../../common/geometry.ts';

export const HULL_POINTS_MAX = 64;
/** Points this near to a plane, as a fraction of the cell's size, lie in it. That allows for 32-bit coordinates. */
const COPLANAR_TOLERANCE = 1e-5;

function* triples(count: number): Generator<[number, number, number]> {
  for (let a = 0; a < count; a++) {
    for (let b = a + 1; b < count; b++) for (let c = b + 1; c < count; c++) yield [a, b, c];
  }
}

function sortAnticlockwise(members: number[], points: Vec3[], normal: Vec3): number[] {
  const centre = scale(members.map((member) => points[member]).reduce(add), 1 / members.length);
  const across = subtract(points[members[0]], centre);
  const angle = (member: number): number => {
    const offset = subtract(points[member], centre);
    return Math.atan2(dot(cross(across, offset), normal), dot(across, offset));
  };
  return members.toSorted((a, b) => angle(a) - angle(b));
}

/** The hull of some points of a grid, as polygons of their indices that are wound outwards. */
export function convexHull(indices: ArrayLike<number>, positions: ArrayLike<number>): number[][] {
  const points = Array.from(indices, (index) => vec3Of((k) => positions[3 * index + k]));
  const tolerance = COPLANAR_TOLERANCE * Math.max(...points.map((point) => length(subtract(point, points[0]))));
  const faces: number[][] = [];
  for (const triple of triples(points.length)) {
    if (faces.some((face) => triple.every((member) => face.includes(member)))) continue;
    const [a, b, c] = triple.map((member) => points[member]);
    const area = cross(subtract(b, a), subtract(c, a));
    if (!(length(area) > tolerance * length(subtract(b, a)))) continue;
    const normal = unit(area);
    const heights = points.map((point) => dot(subtract(point, a), normal));
    const isAnyAbove = heights.some((height) => height > tolerance);
    if (isAnyAbove && heights.some((height) => height < -tolerance)) continue;
    const members = [...heights.keys()].filter((member) => Math.abs(heights[member]) <= tolerance);
    faces.push(sortAnticlockwise(members, points, scale(normal, isAnyAbove ? -1 : 1)));
  }
  return faces.map((face) => face.map((member) => indices[member]));
}
