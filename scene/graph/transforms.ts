import { mat4n } from 'wgpu-matrix';
import {
  perpendicularPart,
  cross,
  dot,
  length,
  radians,
  subtract,
  transformPoint,
  unit,
} from '../../common/geometry.ts';
import type { Matrix, Vec3 } from '../../common/geometry.ts';
import type { Camera } from '../../common/view.ts';
import type { NodeState } from './nodes.ts';

export const IDENTITY: Matrix = mat4n.identity();

/** A node's world matrix, given its parent's. */
export function applyNodeTransform(parent: Matrix, { translate, rotate, scale: size }: NodeState): Matrix {
  let matrix = parent;
  if (translate) matrix = mat4n.translate(matrix, translate);
  if (rotate) matrix = mat4n.axisRotate(matrix, rotate.slice(0, 3), radians(rotate[3]));
  if (size !== undefined) matrix = mat4n.scale(matrix, typeof size === 'number' ? [size, size, size] : size);
  return matrix;
}

/** Turns a billboard so that its +z faces the eye and its +y is up. With an axis, it turns only about that. */
export function faceCamera(matrix: Matrix, camera: Camera, axis?: Vec3): Matrix {
  const inverse = mat4n.inverse(matrix);
  const toLocal = (direction: Vec3): Vec3 =>
    subtract(transformPoint(inverse, direction), transformPoint(inverse, [0, 0, 0]));
  const toEye = camera.orthographic
    ? toLocal(subtract(camera.position, camera.target))
    : transformPoint(inverse, camera.position);
  const [from, to]: Vec3[] = axis
    ? [perpendicularPart([0, 0, 1], unit(axis)), perpendicularPart(toEye, unit(axis))]
    : [toLocal(camera.up), toEye];
  const normal = cross(from, to);
  if (axis) return mat4n.axisRotate(matrix, axis, Math.atan2(dot(normal, unit(axis)), dot(from, to)));
  // Seen from straight above, or from its own origin, the rotation is undefined.
  if (!(length(normal) > 0)) return matrix;
  const [x, z] = [unit(normal), unit(toEye)];
  return mat4n.multiply(matrix, [...x, 0, ...cross(z, x), 0, ...z, 0, 0, 0, 0, 1]);
}
