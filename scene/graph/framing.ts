// A camera that shows everything, as large as the picture allows.
import {
  perpendicularPart,
  add,
  AXES,
  centreOf,
  cross,
  dot,
  isEmptyBox,
  length,
  emptyBox,
  radians,
  radiusOf,
} from '../../common/geometry.ts';
import { scale, subtract, unit, uniteBoxes, type Box, type Vec3 } from '../../common/geometry.ts';
import type { Camera } from '../../common/view.ts';
import { cameraFault, checkCamera, orbited } from './camera.ts';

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
  /** The picture's width over its height. */
  aspect: number;
  /** Leaves room for a whole turn about `up`. */
  turning?: boolean;
  /** Set for a scene that stands on its z axis: the way that it faces. A camera with a position does not go by it. */
  zUpFront?: Vec3;
}

const DEFAULT_FOV = 40;
/** How much of the picture's width or height the scene takes. */
const FILL = 0.93;
/** A scene is flat if it is thinner than this share of its other two sizes. */
const FLAT = 0.25;
const TURN_STEP_DEGREES = 10;

export const enclosingBox = (boxes: readonly Box[]): Box => boxes.reduce(uniteBoxes, emptyBox());

type Sides = Record<'right' | 'up' | 'front', Vec3>;

/** With y up the front is +z, as in graphics; with z up it is -y, as in CAD, unless the scene has its own. */
function sidesAround(up: Vec3, zUpFront?: Vec3): Sides {
  if (zUpFront && up[2] === 1) return { right: cross(up, zUpFront), up, front: zUpFront };
  const right = unit(perpendicularPart(Math.abs(up[0]) > 0.9 ? [0, 1, 0] : [1, 0, 0], up));
  return { right, up, front: cross(right, up) };
}

/** From the front, a little to the right and above, unless that would show a flat scene nearly edge on. */
function pleasantAngles(bounds: Box, { right, up, front }: Sides): readonly [number, number] {
  const size = subtract(bounds.max, bounds.min);
  const [width, height, depth] = [right, up, front].map((axis) =>
    AXES.reduce<number>((sum, k) => sum + Math.abs(axis[k]) * size[k], 0),
  );
  if (height < FLAT * Math.min(width, depth)) return [20, 55];
  if (width < FLAT * Math.min(height, depth)) return [65, 18];
  if (depth > 1.5 * Math.max(width, height)) return [50, 22];
  return depth < FLAT * Math.min(width, height) ? [18, 14] : [30, 20];
}

function farthestAlong([x, y, z]: Vec3, boxes: readonly Box[]): number {
  let farthest = -Infinity;
  for (const { min, max } of boxes) {
    farthest = Math.max(farthest, x * (x > 0 ? max : min)[0] + y * (y > 0 ? max : min)[1] + z * (z > 0 ? max : min)[2]);
  }
  return farthest;
}

/** The least distance from the target, along the camera's line of sight, from which all boxes are in the picture. */
function distanceFor(camera: Camera, boxes: readonly Box[], aspect: number): number {
  const back = unit(subtract(camera.position, camera.target));
  const right = unit(cross(camera.up, back));
  const slope = FILL * Math.tan(radians(camera.fov) / 2);
  const sides = [scale(right, 1 / (slope * aspect)), scale(cross(back, right), 1 / slope)];
  const normals = sides.flatMap((side) => [side, scale(side, -1)]);
  // The eye must also be in front of everything, which in an orthographic view the sides do not see to.
  const limits = camera.orthographic ? [...normals, scale(back, 1.1)] : normals.map((side) => add(side, back));
  return Math.max(0, ...limits.map((normal) => farthestAlong(normal, boxes) - dot(normal, camera.target)));
}

/** Completes a camera. Without a position, it is placed so that the boxes fill the picture. */
export function frameCamera(boxes: readonly Box[], framing: FramingOptions): Camera {
  const { view, aspect, turning, fov = DEFAULT_FOV, orthographic = false } = framing;
  const found = enclosingBox(boxes);
  const bounds: Box = isEmptyBox(found) ? { min: [0, 0, 0], max: [0, 0, 0] } : found;
  const target = (view ? undefined : framing.target) ?? centreOf(bounds);
  const zUpFront = framing.position && !view ? undefined : framing.zUpFront;
  const given = framing.up ?? (zUpFront ? [0, 0, 1] : [0, 1, 0]);
  const sides = sidesAround(unit(given), zUpFront);
  const { right, up, front } = sides;

  if (framing.position && !view) {
    const camera = { position: framing.position, target, up: given, fov, orthographic };
    return checkCamera(!framing.up && cameraFault(camera) ? { ...camera, up: scale(front, -1) } : camera);
  }

  const [azimuth, elevation] = (view ? ANGLES[view] : pleasantAngles(bounds, sides)).map(radians);
  const level = add(scale(front, Math.cos(azimuth)), scale(right, Math.sin(azimuth)));
  const back = add(scale(level, Math.cos(elevation)), scale(up, Math.sin(elevation)));
  const upright = view === 'top' || view === 'bottom' ? scale(front, -Math.sign(elevation)) : given;
  const at = (distance: number): Camera => {
    return { position: add(target, scale(back, distance)), target, up: upright, fov, orthographic };
  };
  // A single point has no size to go by.
  const radius = radiusOf(bounds) || Math.max(1, length(target) * 1e-3);
  const turns = Array.from({ length: turning ? 360 / TURN_STEP_DEGREES : 1 }, (_, turn) => turn * TURN_STEP_DEGREES);
  const distances = turns.map((degrees) => distanceFor(orbited(at(radius), degrees), boxes, aspect));
  return checkCamera(at(Math.max(...distances) + radius * 0.01));
}
