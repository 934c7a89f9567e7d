// How gestures move a camera. It runs in the page, so it uses nothing of Node.
import {
  perpendicularPart,
  add,
  centreOf,
  radiusOf,
  type Box,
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

const ORTHOGRAPHIC_FOV = 40;
/** Too small to see, and large enough to survive rounding. */
const UP_HINT = 1e-6;

const slopeOf = (fov: number): number => Math.tan(radians(fov) / 2);
const fovOf = (slope: number): number => (Math.atan(slope) * 360) / Math.PI;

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
  const height = 2 * targetDistance(camera) * slopeOf(camera.fov);
  const right = rightAxis(camera);
  const shift = scale(add(scale(right, rightwards), scale(cross(right, forwardAxis(camera)), upwards)), -height);
  return { ...camera, position: add(camera.position, shift), target: add(camera.target, shift) };
}

/** Moves the eye along its line of sight, and changes the angle so that the target's surroundings keep their size. */
function dollyZoom(camera: Camera, distance: number): Camera {
  const fov = fovOf((slopeOf(camera.fov) * targetDistance(camera)) / distance);
  return { ...camera, fov, position: subtract(camera.target, scale(forwardAxis(camera), distance)) };
}

/** The same view at the usual angle. */
export const atUsualAngle = (camera: Camera): Camera =>
  dollyZoom(camera, (slopeOf(camera.fov) * targetDistance(camera)) / slopeOf(ORTHOGRAPHIC_FOV));

/** How far from its target an eye is outside the scene, whichever way it looks. */
const clearanceOf = ({ target }: Camera, bounds: Box): number =>
  1.01 * (length(subtract(target, centreOf(bounds))) + radiusOf(bounds));

/** Backs an orthographic camera out of the scene, of which it would otherwise cut away what lies behind the eye. */
export function keepOutside(camera: Camera, bounds: Box): Camera {
  if (!camera.orthographic) return camera;
  const usual = atUsualAngle(camera);
  return dollyZoom(usual, Math.max(targetDistance(usual), clearanceOf(camera, bounds)));
}

/** How far a camera must move back, target and all, to the same end. That needs no change of angle. */
export const setbackOf = (camera: Camera, bounds: Box): number =>
  camera.orthographic ? Math.max(clearanceOf(camera, bounds) - targetDistance(camera), 0) : 0;

export function moveForward(camera: Camera, distance: number): Camera {
  const shift = scale(forwardAxis(camera), distance);
  return { ...camera, position: add(camera.position, shift), target: add(camera.target, shift) };
}

/** Multiplies the distance to the target. It stops where the scene would be a speck, or precision would run out. */
export function zoom(camera: Camera, factor: number, sceneRadius: number): Camera {
  const distance = targetDistance(camera);
  const reach = sceneRadius * (camera.orthographic ? slopeOf(ORTHOGRAPHIC_FOV) / slopeOf(camera.fov) : 1);
  const wanted = clamp(distance * factor, Math.min(distance, reach * 1e-3), Math.max(distance, reach * 1e3));
  return { ...camera, position: subtract(camera.target, scale(forwardAxis(camera), wanted)) };
}

/** Widens the view where needed, so that a picture of other proportions has all that the first shows. */
export function coverView(camera: Camera, shown: [number, number], wanted: [number, number]): Camera {
  const widening = shown[0] / shown[1] / (wanted[0] / wanted[1]);
  return widening > 1 ? { ...camera, fov: fovOf(slopeOf(camera.fov) * widening) } : camera;
}

/** Gives a camera `sceneUp`, leant imperceptibly towards `hint`. */
export const withUpHint = (camera: Camera, sceneUp: Vec3, hint: Vec3): Camera => ({
  ...camera,
  up: add(unit(sceneUp), scale(unit(hint), UP_HINT)),
});

/** A view from straight above or below has another `up` than the scene. This gives the same view with the scene's. */
export function withSceneUp(camera: Camera, sceneUp: Vec3): Camera {
  const isVertical = length(cross(forwardAxis(camera), unit(sceneUp))) < UP_HINT;
  return isVertical ? withUpHint(camera, sceneUp, cross(rightAxis(camera), forwardAxis(camera))) : camera;
}

/** Whether two cameras look in the same direction and have the same `up`. A hint makes it another. */
export const facesSameWay = (a: Camera, b: Camera): boolean =>
  length(subtract(forwardAxis(a), forwardAxis(b))) + length(subtract(unit(a.up), unit(b.up))) < UP_HINT / 2;

/** The scene's up axis from that of a camera, which may have a hint. */
export const withoutUpHint = (up: Vec3): Vec3 =>
  up.map((value) => (Math.abs(value) <= 2 * UP_HINT * length(up) ? 0 : value)) as Vec3;

/** Brings a point to the middle of the picture and makes it the target, keeping the direction and the scale. */
export function centreOn(camera: Camera, point: Vec3): Camera {
  const forward = forwardAxis(camera);
  const distance = camera.orthographic ? targetDistance(camera) : dot(subtract(point, camera.position), forward);
  return { ...camera, target: point, position: subtract(point, scale(forward, distance)) };
}
