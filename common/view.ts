import { add, dot, intersectRects, scale, subtract, type Box, type Rect, type Vec3 } from './geometry.ts';

export interface Camera {
  position: Vec3;
  target: Vec3;
  up: Vec3;
  /** Vertical, in degrees. An orthographic view shows what this angle spans at the target's distance. */
  fov: number;
  orthographic: boolean;
}

/** One eye and one grid of pixels, in world coordinates. Depth is distance from the eye along `forward`. */
export interface View {
  eye: Vec3;
  /** Orthonormal axes. */
  right: Vec3;
  up: Vec3;
  forward: Vec3;
  orthographic: boolean;
  /** The outer edges of the grid along `right` and `up`: at depth 1, or at any depth if orthographic. */
  window: { left: number; right: number; bottom: number; top: number };
  width: number;
  height: number;
  /** Grid pixels to one pixel of the finished picture, across and down. Sizes given in pixels follow it. */
  density: [number, number];
  /** The least depth drawn; positive. */
  near: number;
}

export const gridOf = ({ width, height }: View): Rect => ({ x: 0, y: 0, width, height });

/** The world position at a depth behind a place on the grid. The first pixel's centre is (0.5, 0.5). */
export function pointAt(view: View, x: number, y: number, depth: number): Vec3 {
  const { left, right, bottom, top } = view.window;
  const spread = view.orthographic ? 1 : depth;
  const across = scale(view.right, (left + ((right - left) * x) / view.width) * spread);
  const upward = scale(view.up, (top + ((bottom - top) * y) / view.height) * spread);
  return add(view.eye, add(scale(view.forward, depth), add(across, upward)));
}

/** The pixels that a finite box can touch, widened by `margin` grid pixels, and the least depth it has. */
export function footprintOf(view: View, box: Box, margin = 1): { rect: Rect; nearest: number } {
  const grid = gridOf(view);
  const { left, right, bottom, top } = view.window;
  let [x0, x1, y0, y1, nearest, farthest] = [Infinity, -Infinity, Infinity, -Infinity, Infinity, -Infinity];
  for (let corner = 0; corner < 8; corner++) {
    const [x, y, z] = [corner & 1 ? box.max : box.min, corner & 2 ? box.max : box.min, corner & 4 ? box.max : box.min];
    const p = subtract([x[0], y[1], z[2]], view.eye);
    const depth = dot(p, view.forward);
    const spread = view.orthographic ? 1 : depth;
    const column = ((dot(p, view.right) / spread - left) / (right - left)) * view.width;
    const row = ((dot(p, view.up) / spread - top) / (bottom - top)) * view.height;
    x0 = Math.min(x0, column);
    x1 = Math.max(x1, column);
    y0 = Math.min(y0, row);
    y1 = Math.max(y1, row);
    nearest = Math.min(nearest, depth);
    farthest = Math.max(farthest, depth);
  }
  if (!(farthest >= view.near)) return { rect: { ...grid, width: 0, height: 0 }, nearest };
  if (nearest <= 0 && !view.orthographic) return { rect: grid, nearest };
  const [x, y] = [Math.floor(x0 - margin), Math.floor(y0 - margin)];
  const rect = { x, y, width: Math.ceil(x1 + margin) - x, height: Math.ceil(y1 + margin) - y };
  return { rect: intersectRects(rect, grid), nearest };
}
