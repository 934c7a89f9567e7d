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
  /** Multiplies the widths of points and lines. Default: 1. */
  pixelRatio?: number;
  /** The least depth drawn; positive. */
  near: number;
}

/** The view of one display, with its place in the joined picture. */
export interface PlacedView extends View {
  rect: Rect;
}

export const pixelRectOf = ({ width, height }: View): Rect => ({ x: 0, y: 0, width, height });

/** The world position at a depth behind a place on the grid. The first pixel's centre is (0.5, 0.5). */
export function unproject(view: View, x: number, y: number, depth: number): Vec3 {
  const { left, right, bottom, top } = view.window;
  const spread = view.orthographic ? 1 : depth;
  const across = scale(view.right, (left + ((right - left) * x) / view.width) * spread);
  const upward = scale(view.up, (top + ((bottom - top) * y) / view.height) * spread);
  return add(view.eye, add(scale(view.forward, depth), add(across, upward)));
}

/** The place on the grid at which a world position shows. Undefined if a perspective view has it behind the eye. */
export function project(view: View, point: Vec3): [number, number] | undefined {
  const { left, right, bottom, top } = view.window;
  const [x, y, depth] = [view.right, view.up, view.forward].map((axis) => dot(subtract(point, view.eye), axis));
  const spread = view.orthographic ? 1 : depth;
  if (!(spread > 0)) return undefined;
  return [(view.width * (x / spread - left)) / (right - left), (view.height * (top - y / spread)) / (top - bottom)];
}

/** Where a box lies as an eye sees it: across and up, in the units of a view's window, and in depth. */
export interface ProjectedBox {
  left: number;
  right: number;
  bottom: number;
  top: number;
  nearest: number;
  farthest: number;
}

/**
 * `rows` are three rows of four numbers, which take the box's coordinates to right, up and depth. Only the depths mean
 * anything if the box reaches behind a perspective eye. It runs for every page, so it allocates little.
 */
export function projectBox(rows: readonly number[], { min, max }: Box, orthographic: boolean): ProjectedBox {
  const outline = {
    left: Infinity,
    right: -Infinity,
    bottom: Infinity,
    top: -Infinity,
    nearest: Infinity,
    farthest: -Infinity,
  };
  for (let corner = 0; corner < 8; corner++) {
    const x = (corner & 1 ? max : min)[0];
    const y = (corner & 2 ? max : min)[1];
    const z = (corner & 4 ? max : min)[2];
    const depth = rows[8] * x + rows[9] * y + rows[10] * z + rows[11];
    const spread = orthographic ? 1 : depth;
    const across = (rows[0] * x + rows[1] * y + rows[2] * z + rows[3]) / spread;
    const upward = (rows[4] * x + rows[5] * y + rows[6] * z + rows[7]) / spread;
    outline.left = Math.min(outline.left, across);
    outline.right = Math.max(outline.right, across);
    outline.bottom = Math.min(outline.bottom, upward);
    outline.top = Math.max(outline.top, upward);
    outline.nearest = Math.min(outline.nearest, depth);
    outline.farthest = Math.max(outline.farthest, depth);
  }
  return outline;
}

/** The pixels that a finite box can touch, widened by `margin` grid pixels. */
export function screenBounds(view: View, box: Box, margin = 1): Rect {
  const grid = pixelRectOf(view);
  const rows: number[] = [];
  for (const axis of [view.right, view.up, view.forward]) rows.push(axis[0], axis[1], axis[2], -dot(axis, view.eye));
  const outline = projectBox(rows, box, view.orthographic);
  if (!(outline.farthest >= view.near)) return { ...grid, width: 0, height: 0 };
  if (outline.nearest <= 0 && !view.orthographic) return grid;
  const { left, right, bottom, top } = view.window;
  const x = Math.floor(((outline.left - left) / (right - left)) * view.width - margin);
  const y = Math.floor(((outline.top - top) / (bottom - top)) * view.height - margin);
  const width = Math.ceil(((outline.right - left) / (right - left)) * view.width + margin) - x;
  const height = Math.ceil(((outline.bottom - top) / (bottom - top)) * view.height + margin) - y;
  return intersectRects({ x, y, width, height }, grid);
}
