// A camera that shows everything, as large as the picture allows.
import { add, AXES, centreOf, cross, dot, emptyBox, isEmptyBox, length } from '../../common/geometry.ts';
import { perpendicularPart, radians, radiusOf, scale, subtract, unit, uniteBoxes } from '../../common/geometry.ts';
import type { Box, Vec3 } from '../../common/geometry.ts';
import type { Camera } from '../../common/view.ts';
import { cameraFault, checkCamera, orbited } from './camera.ts';
import { chooseAim, pictureFrustum, type DisplayFrustum } from './display-frustum.ts';

/** Azimuth from the front towards the right, and elevation, in degrees. */
const ANGLES = {
  iso: [45, (Math.asin(Math.sqrt(1 / 3)) * 180) / Math.PI],
  front: [0, 0],
  back: [180, 0],
  left: [-90, 0],
  right: [90, 0],
  top: [0, 90],
  bottom: [0, -90],
} as const;

export type ViewName = keyof typeof ANGLES;
export const VIEW_NAMES = Object.keys(ANGLES) as ViewName[];

export interface FramingOptions extends Partial<Camera> {
  /** The side to look from. It wins over `position` and `target`. */
  view?: ViewName;
  /** Each must show the whole scene. Default: a square picture. */
  displays?: DisplayFrustum[];
  /** Leaves room for a whole turn about `up`. */
  turning?: boolean;
  /** Set for a scene with z up: the direction in which it faces. It is ignored if `position` is given. */
  zUpFront?: Vec3;
}

export const DEFAULT_FOV = 40;
/** How much of the picture's width or height the scene takes. */
const FILL = 0.93;
/** A scene is flat if it is thinner than this share of its other two sizes. */
const FLAT = 0.25;
const TURN_STEP_DEGREES = 10;
const STRAIGHT_AHEAD: Vec3 = [0, 0, -1];

export const enclosingBox = (boxes: readonly Box[]): Box => boxes.reduce(uniteBoxes, emptyBox());

type SceneAxes = Record<'right' | 'up' | 'front', Vec3>;

/** With y up the front is +z, as in graphics; with z up it is -y, as in CAD, unless the scene has its own. */
function chooseAxes(up: Vec3, zUpFront?: Vec3): SceneAxes {
  if (zUpFront && up[2] === 1) return { right: cross(up, zUpFront), up, front: zUpFront };
  const right = unit(perpendicularPart(Math.abs(up[0]) > 0.9 ? [0, 1, 0] : [1, 0, 0], up));
  return { right, up, front: cross(right, up) };
}

/** From the front, a little to the right and above, unless that would show a flat scene nearly edge on. */
function defaultAngles(bounds: Box, { right, up, front }: SceneAxes): readonly [number, number] {
  const size = subtract(bounds.max, bounds.min);
  const [width, height, depth] = [right, up, front].map((axis) =>
    AXES.reduce<number>((sum, k) => sum + Math.abs(axis[k]) * size[k], 0),
  );
  if (height < FLAT * Math.min(width, depth)) return [20, 55];
  if (width < FLAT * Math.min(height, depth)) return [65, 18];
  if (depth > 1.5 * Math.max(width, height)) return [50, 22];
  return depth < FLAT * Math.min(width, height) ? [18, 14] : [30, 20];
}

/** The greatest dot product of a direction with any point of the boxes: their support function. */
function farthestAlong([x, y, z]: Vec3, boxes: readonly Box[]): number {
  let farthest = -Infinity;
  for (const { min, max } of boxes) {
    farthest = Math.max(farthest, x * (x > 0 ? max : min)[0] + y * (y > 0 ? max : min)[1] + z * (z > 0 ? max : min)[2]);
  }
  return farthest;
}

/** Turns directions in the camera's space into the world's. */
function cameraToWorld({ position, target, up }: Camera): (direction: Vec3) => Vec3 {
  const back = unit(subtract(position, target));
  const right = unit(cross(up, back));
  return ([x, y, z]) => add(add(scale(right, x), scale(cross(back, right), y)), scale(back, z));
}

/**
 * The least distance at which a display shows all the boxes, if the camera's target is moved to that distance times
 * `aim` in the camera's space. Each side of the frustum is a plane that the boxes must lie behind.
 */
function fittingDistance(camera: Camera, boxes: readonly Box[], display: DisplayFrustum, aim: Vec3): number {
  const { eye, right, up, forward, window } = display;
  const toWorld = cameraToWorld(camera);
  const overhang = (normal: Vec3) =>
    farthestAlong(toWorld(normal), boxes) - dot(toWorld(normal), camera.target) - dot(normal, eye);
  const sides: [Vec3, number][] = [
    [right, window.right],
    [scale(right, -1), -window.left],
    [up, window.top],
    [scale(up, -1), -window.bottom],
  ];
  // An orthographic window grows with the target's distance, and a perspective one with the depth.
  const depth = camera.orthographic ? 1 : dot(forward, aim);
  const distances = sides.map(([outward, edge]) => {
    const margin = FILL * (edge * depth - dot(outward, aim));
    const slope = (dot(outward, aim) + margin) / depth;
    const normal = camera.orthographic ? outward : subtract(outward, scale(forward, slope));
    return depth > 0 && margin > 0 ? overhang(normal) / margin : 0;
  });
  // The sides of an orthographic view do not keep the eye in front of everything.
  return Math.max(...distances, camera.orthographic ? 1.1 * overhang(scale(forward, -1)) : 0);
}

/** Completes a camera. Without a position, it is placed so that the boxes fill the picture. */
export function frameCamera(boxes: readonly Box[], framing: FramingOptions): Camera {
  const { view, turning, fov = DEFAULT_FOV, orthographic = false, displays = [pictureFrustum(fov, 1)] } = framing;
  const found = enclosingBox(boxes);
  const bounds: Box = isEmptyBox(found) ? { min: [0, 0, 0], max: [0, 0, 0] } : found;
  const target = (view ? undefined : framing.target) ?? centreOf(bounds);
  const zUpFront = framing.position && !view ? undefined : framing.zUpFront;
  const given = framing.up ?? (zUpFront ? [0, 0, 1] : [0, 1, 0]);
  const sides = chooseAxes(unit(given), zUpFront);
  const { right, up, front } = sides;

  if (framing.position && !view) {
    const camera = { position: framing.position, target, up: given, fov, orthographic };
    return checkCamera(!framing.up && cameraFault(camera) ? { ...camera, up: scale(front, -1) } : camera);
  }

  const [azimuth, elevation] = (view ? ANGLES[view] : defaultAngles(bounds, sides)).map(radians);
  const level = add(scale(front, Math.cos(azimuth)), scale(right, Math.sin(azimuth)));
  const back = add(scale(level, Math.cos(elevation)), scale(up, Math.sin(elevation)));
  const upright = view === 'top' || view === 'bottom' ? scale(front, -Math.sign(elevation)) : given;
  const at = (distance: number): Camera => {
    return { position: add(target, scale(back, distance)), target, up: upright, fov, orthographic };
  };
  // A single point has no size to go by.
  const radius = radiusOf(bounds) || Math.max(1, length(target) * 1e-3);
  const turns = Array.from({ length: turning ? 360 / TURN_STEP_DEGREES : 1 }, (_, turn) => turn * TURN_STEP_DEGREES);
  const aim = displays.length > 0 ? chooseAim(displays[0]) : undefined;
  const distances = turns.flatMap((degrees) =>
    displays.map((display) => fittingDistance(orbited(at(radius), degrees), boxes, display, aim ?? STRAIGHT_AHEAD)),
  );
  const distance = Math.max(0, ...distances) + radius * 0.01;
  const camera = at(distance);
  if (!aim) return checkCamera(camera);
  const shift = scale(cameraToWorld(camera)(subtract(STRAIGHT_AHEAD, aim)), distance);
  return checkCamera({ ...camera, position: add(camera.position, shift), target: add(target, shift) });
}
