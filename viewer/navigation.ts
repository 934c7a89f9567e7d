// How gestures move a camera. It runs in the page, so it uses nothing of Node.
import { across, add, cross, dot, length, radians, scale, subtract, unit, type Vec3 } from '../common/geometry.ts';
import type { Camera } from '../common/view.ts';

/** Straight above the target, `up` would lie along the line of sight. */
const ELEVATION_MAX = radians(89.9);

export const distanceOf = ({ position, target }: Camera): number => length(subtract(position, target));
export const forwardOf = ({ position, target }: Camera): Vec3 => unit(subtract(target, position));
export const rightOf = (camera: Camera): Vec3 => unit(cross(forwardOf(camera), camera.up));
const turned = (from: Vec3, towards: Vec3, angle: number): Vec3 =>
  add(scale(from, Math.cos(angle)), scale(towards, Math.sin(angle)));

/** Moves the eye around the target as around a turntable, to the right and upwards. Angles are in radians. */
export function orbit(camera: Camera, sceneUp: Vec3, rightwards: number, upwards: number): Camera {
  const up = unit(sceneUp);
  const back = scale(forwardOf(camera), -1);
  const rise = Math.min(Math.max(dot(back, up), -1), 1);
  const level = unit(Math.abs(rise) < 1 - 1e-9 ? across(back, up) : cross(rightOf(camera), up));
  const elevation = Math.min(Math.max(Math.asin(rise) + upwards, -ELEVATION_MAX), ELEVATION_MAX);
  const direction = turned(turned(level, cross(up, level), rightwards), up, elevation);
  return { ...camera, up: sceneUp, position: add(camera.target, scale(direction, distanceOf(camera))) };
}

/** Slides what is at the target's distance across the picture, by shares of the picture's height. */
export function pan(camera: Camera, rightwards: number, upwards: number): Camera {
  const height = 2 * distanceOf(camera) * Math.tan(radians(camera.fov) / 2);
  const right = rightOf(camera);
  const shift = scale(add(scale(right, rightwards), scale(cross(right, forwardOf(camera)), upwards)), -height);
  return { ...camera, position: add(camera.position, shift), target: add(camera.target, shift) };
}

/** Multiplies the distance to the target. It stops where the scene would be a speck, or precision would run out. */
export function zoom(camera: Camera, factor: number, sceneRadius: number): Camera {
  const distance = distanceOf(camera);
  const [least, most] = [Math.min(distance, sceneRadius * 1e-3), Math.max(distance, sceneRadius * 1e3)];
  const wanted = Math.min(Math.max(distance * factor, least), most);
  return { ...camera, position: subtract(camera.target, scale(forwardOf(camera), wanted)) };
}

/** Brings a point to the middle of the picture and makes it the target, keeping the direction and the scale. */
export function centreOn(camera: Camera, point: Vec3): Camera {
  const forward = forwardOf(camera);
  const distance = camera.orthographic ? distanceOf(camera) : dot(subtract(point, camera.position), forward);
  return { ...camera, target: point, position: subtract(point, scale(forward, distance)) };
}
