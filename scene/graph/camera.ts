// Browsers use this file too, so it imports nothing of Node.
import { mat4n } from 'wgpu-matrix';
import { InputError } from '../../common/errors.ts';
import { add, cross, length, radians, subtract, transformPoint, unit } from '../../common/geometry.ts';
import type { Camera } from '../../common/view.ts';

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
