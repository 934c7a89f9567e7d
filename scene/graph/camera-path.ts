// A camera between keyframes. Its direction is interpolated as angles, so that it swings round its target, keeps the
// horizon level, and rolls gradually. Browsers use this file too.
import { groupBy } from '../../common/collections.ts';
import { add, cross, dot, length, perpendicularPart, scale, subtract, unit, vec3Of } from '../../common/geometry.ts';
import type { Vec3 } from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import type { Camera } from '../../common/view.ts';
import type { Keyframe } from './nodes.ts';

/** Euler angles of the direction from the target to the eye, in radians. They count on past a whole turn. */
type Angles = [azimuth: number, elevation: number, roll: number];

/** The axes that angles are measured in. The azimuth turns from `front` to `right`. */
type Axes = Record<'right' | 'up' | 'front', Vec3>;

interface PathAngles {
  axes: Axes;
  /** One for each keyframe. */
  angles: Angles[];
}

/** In radians. Nearer than this to a pole, or to half a turn, counts as on it. */
const TOLERANCE = 1e-6;

/** `from` turned by an angle towards `to`, which is perpendicular to it. */
const turn = (from: Vec3, to: Vec3, angle: number): Vec3 =>
  add(scale(from, Math.cos(angle)), scale(to, Math.sin(angle)));

const isSameDirection = (a: Vec3, b: Vec3): boolean => length(subtract(unit(a), unit(b))) < TOLERANCE;
const offsetOf = ({ position, target }: Camera): Vec3 => subtract(position, target);

/** The path's vertical is the `up` that most keyframes have. */
function chooseAxes(keyframes: readonly Keyframe[]): Axes {
  const groups = [...groupBy(keyframes, ({ up }) => unit(up).join()).values()];
  const [model] = groups.reduce((largest, group) => (group.length > largest.length ? group : largest));
  const up = unit(model.up);
  const right = unit(cross(up, offsetOf(model)));
  return { right, up, front: cross(right, up) };
}

/** A camera's own axes at these angles. */
function orient(axes: Axes, [azimuth, elevation, roll]: Angles): { up: Vec3; back: Vec3 } {
  const back = turn(turn(axes.front, axes.right, azimuth), axes.up, elevation);
  const levelRight = turn(axes.right, axes.front, -azimuth);
  const right = turn(levelRight, cross(back, levelRight), roll);
  return { up: cross(back, right), back };
}

/** The two sets of angles that give a camera's orientation. At a pole, where azimuth and roll are one, it has `poleRoll`. */
function listAngles(axes: Axes, camera: Camera, poleRoll: number): Angles[] {
  const back = unit(offsetOf(camera));
  const right = unit(cross(camera.up, back));
  const levelLength = length(perpendicularPart(back, axes.up));
  const levelRight = levelLength > TOLERANCE ? cross(axes.up, back) : turn(right, cross(back, right), -poleRoll);
  const azimuth = Math.atan2(-dot(levelRight, axes.front), dot(levelRight, axes.right));
  const elevation = Math.atan2(dot(back, axes.up), levelLength);
  const roll = Math.atan2(dot(right, cross(back, levelRight)), dot(right, levelRight));
  return [
    [azimuth, elevation, roll],
    [azimuth + Math.PI, Math.PI - elevation, roll + Math.PI],
  ];
}

/** Gives each keyframe the angles nearest to those before it. Half a turn goes on the way that the camera was turning. */
function measureAngles(keyframes: readonly Keyframe[]): PathAngles {
  const axes = chooseAxes(keyframes);
  const angles: Angles[] = [listAngles(axes, keyframes[0], 0)[0]];
  for (const keyframe of keyframes.slice(1)) {
    const [last, beforeLast = last] = angles.slice(-2).reverse();
    const unwrap = (raw: Angles): Angles =>
      vec3Of((k) => {
        const near = last[k] + (last[k] < beforeLast[k] - TOLERANCE ? -TOLERANCE : TOLERANCE);
        return raw[k] + 2 * Math.PI * Math.round((near - raw[k]) / (2 * Math.PI));
      });
    // Of two ways that turn equally far, the one with less roll wins.
    const cost = (next: Angles): number => dot(subtract(next, last).map(Math.abs) as Vec3, [1, 1, 1.01]);
    const [upright, inverted] = listAngles(axes, keyframe, last[2]).map(unwrap);
    angles.push(cost(upright) <= cost(inverted) ? upright : inverted);
  }
  return { axes, angles };
}

const measuredPaths = new WeakMap<readonly Keyframe[], PathAngles>();

/**
 * The tangent of a monotone cubic Hermite spline at a keyframe: the harmonic mean of the secants on its two sides, or 0
 * where they differ in sign. Such a spline never overshoots, so the camera stands still between two equal keyframes.
 */
const monotoneTangent = (before: number, after: number): number =>
  before * after > 0 ? (2 * before * after) / (before + after) : 0;

/** The camera at a frame of a path that is not empty. It passes smoothly through the keyframes, and rests past the ends. */
export function cameraOnPath(keyframes: readonly Keyframe[], frame: number): Camera {
  const index = keyframes.findLastIndex((keyframe) => keyframe.frame <= frame);
  const { frame: start, ...camera } = keyframes[Math.max(index, 0)];
  if (index < 0 || index === keyframes.length - 1 || start === frame) return camera;

  const next = keyframes[index + 1];
  const span = next.frame - start;
  const t = (frame - start) / span;
  const interpolate = (valueAt: (keyframe: number) => number): number => {
    const [before, here, after] = [index - 1, index, index + 1].map((wanted) => {
      const at = clamp(wanted, 0, keyframes.length - 2);
      return (valueAt(at + 1) - valueAt(at)) / (keyframes[at + 1].frame - keyframes[at].frame);
    });
    const [first, last] = [monotoneTangent(before, here), monotoneTangent(here, after)];
    const rise = first + t * (3 * here - 2 * first - last + t * (first + last - 2 * here));
    return valueAt(index) + span * t * rise;
  };
  const interpolateVector = (vectorAt: (keyframe: number) => Vec3): Vec3 =>
    vec3Of((axis) => interpolate((at) => vectorAt(at)[axis]));

  const path = measuredPaths.get(keyframes) ?? measureAngles(keyframes);
  measuredPaths.set(keyframes, path);
  const { back, up } = orient(
    path.axes,
    interpolateVector((at) => path.angles[at]),
  );
  const distance = interpolate((at) => length(offsetOf(keyframes[at])));
  const offset = scale(back, distance);
  // The end of the line of sight that moves less is the pivot, so that a camera that only looks around stays in place.
  const travel = (key: 'position' | 'target'): number => length(subtract(next[key], camera[key]));
  const pivotKey = travel('position') < travel('target') ? 'position' : 'target';
  const pivot = interpolateVector((at) => keyframes[at][pivotKey]);
  const isLevel = isSameDirection(camera.up, path.axes.up) && isSameDirection(next.up, path.axes.up);
  return {
    position: pivotKey === 'position' ? pivot : add(pivot, offset),
    target: pivotKey === 'target' ? pivot : subtract(pivot, offset),
    up: isLevel ? camera.up : up,
    fov: interpolate((at) => keyframes[at].fov),
    orthographic: camera.orthographic,
  };
}
