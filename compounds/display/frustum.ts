// Off-axis projection: from walls and projections in the observer's space to views in the world's.
import {
  add,
  cross,
  dot,
  isEmptyBox,
  length,
  radians,
  radiusOf,
  scale,
  subtract,
  transformPoint,
  unit,
} from '../../common/geometry.ts';
import type { Box, Matrix, Rect, Vec3 } from '../../common/geometry.ts';
import type { Camera, View } from '../../common/view.ts';
import { toUnitRect, subInterval } from '../unit-rect.ts';
import { eyePositions, type EyeName, type FrustumSpec, type Observer, type Pair } from '../config/model.ts';
import { ConfigError } from '../config-error.ts';
import type { Projection } from '../plan/compound-tree.ts';
import type { PlacedScreen } from './joined.ts';

/** A rectangle in the observer's space. The axes are orthonormal, and `normal` points at whoever faces it. */
interface Wall {
  centre: Vec3;
  right: Vec3;
  up: Vec3;
  normal: Vec3;
  width: number;
  height: number;
}

/** What all views of a frame share. */
export interface ViewContext {
  camera: Camera;
  near: number;
  eyeBase: number;
  pixelRatio: number;
  screens: PlacedScreen[];
  /** From the head's space to the observer's, as a tracker gives it. */
  head?: Matrix;
}

/** The least depth drawn, as a fraction of the scene's radius. Depths are floats, so it costs no precision. */
const NEAR = 1e-12;

export function createViewContext(
  camera: Camera,
  screens: PlacedScreen[],
  eyeBase: number,
  bounds: Box,
  pixelRatio = 1,
): ViewContext {
  const radius = (!isEmptyBox(bounds) && radiusOf(bounds)) || 1;
  return { camera, near: radius * NEAR, eyeBase, pixelRatio, screens };
}

const widthAtUnitDistance = (degrees: number): number => 2 * Math.tan(radians(degrees) / 2);

function rotate([x, y, z]: Vec3, [heading, pitch, roll]: Vec3): Vec3 {
  const about = (a: number, b: number, degrees: number): Pair => {
    const [cos, sin] = [Math.cos(radians(degrees)), Math.sin(radians(degrees))];
    return [a * cos - b * sin, a * sin + b * cos];
  };
  [x, y] = about(x, y, roll);
  [y, z] = about(y, z, pitch);
  [z, x] = about(z, x, heading);
  return [x, y, z];
}

/** The defaults are Equalizer's. A frustum with no values takes the camera's angle and the proportions of `shape`. */
function resolveWall(frustum: FrustumSpec | undefined, { fov }: Camera, shape: Rect): Wall {
  if (frustum?.kind === 'wall' && (frustum.bottomLeft ?? frustum.bottomRight ?? frustum.topLeft)) {
    const { bottomLeft = [-0.8, -0.5, -1], bottomRight = [0.8, -0.5, -1], topLeft = [-0.8, 0.5, -1] } = frustum;
    const [across, upward] = [subtract(bottomRight, bottomLeft), subtract(topLeft, bottomLeft)];
    const [right, normal] = [unit(across), unit(cross(across, upward))];
    const centre = scale(add(bottomRight, topLeft), 0.5);
    return { centre, right, up: cross(normal, right), normal, width: length(across), height: length(upward) };
  }
  if (
    frustum?.kind === 'projection' &&
    (frustum.origin ?? frustum.distance ?? frustum.fov ?? frustum.hpr) !== undefined
  ) {
    const { origin = [0, 0, 0], distance = 1, fov: angles = [77.3196, 53.1301], hpr = [0, 0, 0] } = frustum;
    const [right, up, normal] = [rotate([1, 0, 0], hpr), rotate([0, 1, 0], hpr), rotate([0, 0, 1], hpr)];
    const [width, height] = angles.map((angle) => distance * widthAtUnitDistance(angle));
    return { centre: subtract(origin, scale(normal, distance)), right, up, normal, width, height };
  }
  const height = widthAtUnitDistance(fov);
  const width = (height * shape.width) / shape.height;
  return { centre: [0, 0, -1], right: [1, 0, 0], up: [0, 1, 0], normal: [0, 0, 1], width, height };
}

/** The frustum that a screen is a part of, and the place in the joined picture that all of that frustum fills. */
function findFrustum(screen: PlacedScreen): [FrustumSpec | undefined, Rect] {
  const { view, segment, canvas } = screen.destination.shows;
  if (view.frustum) return [view.frustum, screen.viewRect];
  return segment.frustum ? [segment.frustum, screen.segmentRect] : [canvas.frustum, screen.canvasRect];
}

/** The factor that scales an observer's walls about the middle eye, so that the one ahead lies at the focus distance. */
function focusScale(observer: Observer | undefined, { screens, camera }: ViewContext): number {
  if (!observer?.focuses || observer.focusDistance <= 0) return 1;
  const distances = screens
    .filter(({ destination }) => destination.shows.view.observer === observer)
    .map((screen) => {
      const [frustum, shape] = findFrustum(screen);
      const { centre, normal } = resolveWall(frustum, camera, shape);
      return dot(subtract(observer.eyes.cyclop, centre), normal) / normal[2];
    })
    .filter((distance) => distance > 0 && Number.isFinite(distance));
  return distances.length > 0 ? observer.focusDistance / Math.min(...distances) : 1;
}

/** The view of a screen's whole rectangle. */
export function computeView(screen: PlacedScreen, eye: EyeName, projection: Projection, context: ViewContext): View {
  const { camera, near } = context;
  const [frustum, shape] = projection.frustum ? [projection.frustum, screen.rect] : findFrustum(screen);
  const wall = resolveWall(frustum, camera, shape);
  const { observer } = screen.destination.shows.view;
  const eyes = observer?.eyes ?? eyePositions(context.eyeBase);
  const focus = focusScale(observer, context);
  const tracked = context.head ? transformPoint(context.head, eyes[eye]) : eyes[eye];
  const offset = subtract(tracked, add(eyes.cyclop, scale(subtract(wall.centre, eyes.cyclop), focus)));
  const distance = dot(offset, wall.normal);
  if (!(wall.width > 0 && wall.height > 0 && Number.isFinite(distance)))
    throw new ConfigError(`the ${frustum?.kind} of channel "${screen.name}" has no area`, frustum?.location);
  if (distance <= 0)
    throw new ConfigError(`the ${eye} eye is behind the wall of channel "${screen.name}"`, frustum?.location);

  const toTarget = subtract(camera.target, camera.position);
  const toWindow = (camera.orthographic ? length(toTarget) : 1) / distance;
  const part = toUnitRect(shape, screen.rect);
  const edges = (axis: number, size: number, direction: Vec3): number[] =>
    subInterval(part[axis], projection.viewport[axis]).map(
      (edge) => ((edge - 0.5) * size * focus - dot(offset, direction)) * toWindow,
    );
  const [[left, right], [bottom, top]] = [edges(0, wall.width, wall.right), edges(1, wall.height, wall.up)];
  const toWorld = observerToWorld(camera);
  return {
    eye: add(camera.position, toWorld(tracked)),
    right: toWorld(wall.right),
    up: toWorld(wall.up),
    forward: toWorld(scale(wall.normal, -1)),
    orthographic: camera.orthographic,
    window: { left, right, bottom, top },
    width: screen.rect.width,
    height: screen.rect.height,
    density: [1, 1],
    pixelRatio: context.pixelRatio,
    near,
  };
}

/** Turns directions in the observer's space into the world's. */
function observerToWorld({ position, target, up }: Camera): (direction: Vec3) => Vec3 {
  const back = unit(subtract(position, target));
  const right = unit(cross(up, back));
  const above = cross(back, right);
  return ([x, y, z]) => add(add(scale(right, x), scale(above, y)), scale(back, z));
}
