// The lights of a scene that has none of its own. They move with the camera.
import { add, cross, scale, subtract, unit, type Vec3 } from '../../common/geometry.ts';
import type { Camera } from '../../common/view.ts';

/** Towards a light over the camera's left shoulder, towards the camera, and halfway between the two. */
export function defaultLightsOf({ position, target, up }: Camera): Vec3[] {
  const head = unit(subtract(position, target));
  const right = unit(cross(up, head));
  const key = unit(add(head, add(scale(cross(head, right), 0.85), scale(right, -0.6))));
  return [key, head, unit(add(key, head))];
}
