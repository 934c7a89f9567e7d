// How gestures move a camera. It runs in the page, so it uses nothing of Node.
import {
  perpendicularPart,
  add,
  cross,
  dot,
  length,
  radians,
  scale,
  subtract,
  unit,
  type Vec3,
} from '../common/geometry.ts';
import { clamp } from '../common/math.ts';
import type { Camera } from '../common/view.ts';

/** Orbiting stops short of the poles, where `up` would lie along the line of sight. */
const ELEVATION_MAX = radians(89.9);

export const targetDistance = ({ position, target }: Camera): number => length(subtract(position, target));
export const forwardAxis = ({ position, target }: Camera): Vec3 => unit(subtract(target, position));
export const rightAxis = (camera: Camera): Vec3 => unit(cross(forwardAxis(camera), camera.up));
const rotateTowards = (from: Vec3, towards: Vec3, angle: number): Vec3 =>
  add(scale(from, Math.cos(angle)), scale(towards, Math.sin(angle)));

/** Moves the eye around the target as around a turntable, to the right and upwards. Angles are in radians. */
export function orbit(camera: Camera, sceneUp: Vec3, rightwards: number, upwards: number): Camera {
  const up = unit(sceneUp);
  const back = scale(forwardAxis(camera), -1);
  const sineOfElevation = clamp(dot(back, up), -1, 1);
  const horizontal = unit(
    Math.abs(sineOfElevation) < 1 - 1e-9 ? perpendicularPart(back, up) : cross(rightAxis(camera), up),
  );
  const elevation = clamp(Math.asin(sineOfElevation) + upwards, -ELEVATION_MAX, ELEVATION_MAX);
  const direction = rotateTowards(rotateTowards(horizontal, cross(up, horizontal), rightwards), up, elevation);
  return { ...camera, up: sceneUp, position: add(camera.target, scale(direction, targetDistance(camera))) };
}

/** Moves the camera sideways, so that the target shifts by these fractions of the picture's height. */
export function pan(camera: Camera, rightwards: number, upwards: number): Camera {
  const height = 2 * targetDistance(camera) * Math.tan(radians(camera.fov) / 2);
  const right = rightAxis(camera);
  const shift = scale(add(scale(right, rightwards), scale(cross(right, forwardAxis(camera)), upwards)), -height);
  return { ...camera, position: add(camera.position, shift), target: add(camera.target, shift) };
}

/** Multiplies the distance to the target. It stops where the scene would be a speck, or precision would run out. */
export function zoom(camera: Camera, factor: number, sceneRadius: number): Camera {
  const distance = targetDistance(camera);
  const [nearest, farthest] = [Math.min(distance, sceneRadius * 1e-3), Math.max(distance, sceneRadius * 1e3)];
  const wanted = clamp(distance * factor, nearest, farthest);
  return { ...camera, position: subtract(camera.target, scale(forwardAxis(camera), wanted)) };
}

/** Brings a point to the middle of the picture and makes it the target, keeping the direction and the scale. */
export function centreOn(camera: Camera, point: Vec3): Camera {
  const forward = forwardAxis(camera);
  const distance = camera.orthographic ? targetDistance(camera) : dot(subtract(point, camera.position), forward);
  return { ...camera, target: point, position: subtract(point, scale(forward, distance)) };
}
