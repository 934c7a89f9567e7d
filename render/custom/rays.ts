import { mat4n } from 'wgpu-matrix';
import { AXES, subtract, transformPoint, vec3Of, type Box, type Matrix, type Vec3 } from '../../common/geometry.ts';
import { unproject, type View } from '../../common/view.ts';
import type { Field, Rays } from './contract.ts';

/** A view's rays in the coordinates that `matrix` takes to the world. Default: in the world. */
export function raysOf(view: View, matrix: Matrix = mat4n.identity()): Rays {
  const inverse = mat4n.inverse(matrix);
  const at = (x: number, y: number, depth: number): Vec3 => transformPoint(inverse, unproject(view, x, y, depth));
  const fieldOf = (value: (x: number, y: number) => Vec3): Field => {
    const corner = value(0, 0);
    const [right, bottom] = [value(view.width, 0), value(0, view.height)];
    return {
      corner,
      across: vec3Of((k) => (right[k] - corner[k]) / view.width),
      down: vec3Of((k) => (bottom[k] - corner[k]) / view.height),
    };
  };
  return {
    origin: fieldOf((x, y) => at(x, y, 0)),
    direction: fieldOf((x, y) => subtract(at(x, y, 1), at(x, y, 0))),
  };
}

const partOf = ({ corner, across, down }: Field, column: number, row: number, axis: number): number =>
  corner[axis] + (column + 0.5) * across[axis] + (row + 0.5) * down[axis];

/** Finds the point at a depth behind a pixel's centre. To spare making millions, it gives the same array each time. */
export function pointFinder({ origin, direction }: Rays): (column: number, row: number, depth: number) => Vec3 {
  const point: Vec3 = [0, 0, 0];
  return (column, row, depth) => {
    for (let k = 0; k < 3; k++) point[k] = partOf(origin, column, row, k) + depth * partOf(direction, column, row, k);
    return point;
  };
}

/** The depth at which a pixel's ray enters a box. It is 0 or less if the ray starts inside. */
export function entryDepth(rays: Rays, column: number, row: number, { min, max }: Box): number {
  const [origin, direction] = [rays.origin, rays.direction].map((field) =>
    vec3Of((k) => partOf(field, column, row, k)),
  );
  const crossed = AXES.filter((k) => direction[k] !== 0);
  return Math.max(...crossed.map((k) => ((direction[k] > 0 ? min : max)[k] - origin[k]) / direction[k]));
}
