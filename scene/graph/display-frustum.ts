// What a display shows of the space in front of the camera, for framing. A config's walls have frusta of their own.
import { add, dot, length, radians, scale, subtract, type Vec3 } from '../../common/geometry.ts';
import type { Camera, View } from '../../common/view.ts';

/** In the camera's space: x to the right, y up and z back. The window's edges are slopes, as at depth 1. */
export type DisplayFrustum = Pick<View, 'eye' | 'right' | 'up' | 'forward' | 'window'>;

/** For each display that shows the whole scene, the views of its screens. */
export type DisplayViews = (camera: Camera) => View[][];

/** The frustum of a plain picture, whose width over its height is `aspect`. */
export function pictureFrustum(fov: number, aspect: number): DisplayFrustum {
  const top = Math.tan(radians(fov) / 2);
  const window = { left: -top * aspect, right: top * aspect, bottom: -top, top };
  return { eye: [0, 0, 0], right: [1, 0, 0], up: [0, 1, 0], forward: [0, 0, -1], window };
}

function cornerDirections({ right, up, forward, window }: View): Vec3[] {
  return [window.left, window.right].flatMap((x) =>
    [window.bottom, window.top].map((y) => add(forward, add(scale(right, x), scale(up, y)))),
  );
}

/** The screen that faces most nearly ahead, widened to all screens that are parallel to it: a CAVE's front wall. */
function frontWall(views: View[]): DisplayFrustum {
  const { eye, right, up, forward } = views.reduce((best, view) => (view.forward[2] < best.forward[2] ? view : best));
  const corners = views.filter((view) => length(subtract(view.forward, forward)) < 1e-6).flatMap(cornerDirections);
  const [xs, ys] = [right, up].map((axis) => corners.map((corner) => dot(corner, axis)));
  const window = { left: Math.min(...xs), right: Math.max(...xs), bottom: Math.min(...ys), top: Math.max(...ys) };
  return { eye, right, up, forward, window };
}

export function measureDisplays(displayViews: DisplayViews, fov: number): DisplayFrustum[] {
  // For this camera, the world is the camera's space.
  const probe: Camera = { position: [0, 0, 0], target: [0, 0, -1], up: [0, 1, 0], fov, orthographic: false };
  return displayViews(probe).map(frontWall);
}

/**
 * Undefined if the scene's centre can lie straight ahead. If that is near the edge of the display or off it, as with
 * a table, it is the direction of the display's middle.
 */
export function chooseAim({ right, up, forward, window }: DisplayFrustum): Vec3 | undefined {
  const isCentral = (slope: number, low: number, high: number) =>
    Math.abs(slope - (low + high) / 2) <= (high - low) / 4;
  const [x, y] = [right[2] / forward[2], up[2] / forward[2]];
  if (forward[2] < 0 && isCentral(x, window.left, window.right) && isCentral(y, window.bottom, window.top)) {
    return undefined;
  }
  return add(forward, add(scale(right, (window.left + window.right) / 2), scale(up, (window.bottom + window.top) / 2)));
}
