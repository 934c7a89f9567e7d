// Browsers use this file too, so it imports nothing of Node.
import { mat4n } from 'wgpu-matrix';
import { InputError } from '../../common/errors.ts';
import { add, cross, length, radians, subtract, transformPoint, unit, vec3Of } from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import type { Camera } from '../../common/view.ts';
import type { Keyframe } from './nodes.ts';

/** Says what is wrong with a degenerate camera. Undefined for a good one. */
export function cameraFault({ position, target, up }: Partial<Camera>): string | undefined {
  if (up && !(length(up) > 0)) return '"up" has no length';
  if (!position || !target) return undefined;
  const forward = subtract(target, position);
  if (!(length(forward) > 0)) return '"position" and "target" are the same point';
  if (up && !(length(cross(unit(forward), unit(up))) > 1e-9)) return '"up" lies along the line of sight';
  return undefined;
}

export function checkCamera(camera: Camera): Camera {
  const fault = camera.fov > 0 && camera.fov < 180 ? cameraFault(camera) : '"fov" must lie between 0 and 180';
  if (fault) throw new InputError(`The camera gives no view: ${fault}.`);
  return camera;
}

/** Turns a camera about its target, right-handed about `up`. */
export function orbited(camera: Camera, degrees: number): Camera {
  if (degrees === 0) return camera;
  const turn = mat4n.axisRotation(camera.up, radians(degrees));
  return { ...camera, position: add(camera.target, transformPoint(turn, subtract(camera.position, camera.target))) };
}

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

  const span = keyframes[index + 1].frame - start;
  const t = (frame - start) / span;
  const interpolate = (valueOf: (keyframe: Keyframe) => number): number => {
    const [before, here, after] = [index - 1, index, index + 1].map((wanted) => {
      const at = clamp(wanted, 0, keyframes.length - 2);
      return (valueOf(keyframes[at + 1]) - valueOf(keyframes[at])) / (keyframes[at + 1].frame - keyframes[at].frame);
    });
    const [first, last] = [monotoneTangent(before, here), monotoneTangent(here, after)];
    const rise = first + t * (3 * here - 2 * first - last + t * (first + last - 2 * here));
    return valueOf(keyframes[index]) + span * t * rise;
  };
  const [position, target, up] = (['position', 'target', 'up'] as const).map((key) =>
    vec3Of((axis) => interpolate((keyframe) => keyframe[key][axis])),
  );
  const between = { ...camera, position, target, up, fov: interpolate(({ fov }) => fov) };
  // Where a path passes right over its target or through it, the keyframe before stands in.
  return cameraFault(between) ? camera : between;
}
