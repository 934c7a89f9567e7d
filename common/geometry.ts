export type Vec3 = [number, number, number];
/** Display values from 0 to 1, with straight alpha. */
export type Rgba = [number, number, number, number];
/** Sixteen doubles in column order, as `mat4n` of wgpu-matrix makes them. */
export type Matrix = number[];
export type Axis = 0 | 1 | 2;

/** Whole pixels, from the top left corner with y down. */
export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** An axis-aligned box. Where boxes divide space they are half-open: `min` is inside and `max` is not. It may be infinite. */
export interface Box {
  min: Vec3;
  max: Vec3;
}

export const AXES: readonly Axis[] = [0, 1, 2];

export const vec3Of = (component: (axis: Axis) => number): Vec3 => [component(0), component(1), component(2)];
export const add = (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const subtract = (a: Vec3, b: Vec3): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const scale = (a: Vec3, by: number): Vec3 => [a[0] * by, a[1] * by, a[2] * by];
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length = (a: Vec3): number => Math.sqrt(dot(a, a));
export const unit = (a: Vec3): Vec3 => scale(a, 1 / length(a));
export const cross = (a: Vec3, b: Vec3): Vec3 => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** The part of a vector that is at right angles to a unit axis. */
export const perpendicularPart = (vector: Vec3, axis: Vec3): Vec3 => subtract(vector, scale(axis, dot(vector, axis)));

export const radians = (degrees: number): number => (degrees * Math.PI) / 180;

export const transformPoint = (m: Matrix, p: Vec3): Vec3 =>
  vec3Of((k) => m[k] * p[0] + m[4 + k] * p[1] + m[8 + k] * p[2] + m[12 + k]);

export const infiniteBox = (): Box => ({ min: vec3Of(() => -Infinity), max: vec3Of(() => Infinity) });
export const emptyBox = (): Box => ({ min: vec3Of(() => Infinity), max: vec3Of(() => -Infinity) });
export const isEmptyBox = ({ min, max }: Box): boolean => !(min[0] <= max[0] && min[1] <= max[1] && min[2] <= max[2]);
export const centreOf = ({ min, max }: Box): Vec3 => vec3Of((k) => (min[k] + max[k]) / 2);
/** Half the diagonal: the radius of the bounding sphere. */
export const radiusOf = ({ min, max }: Box): number => length(subtract(max, min)) / 2;
export const containsPoint = ({ min, max }: Box, p: Vec3): boolean =>
  AXES.every((k) => p[k] >= min[k] && p[k] < max[k]);

export const uniteBoxes = (a: Box, b: Box): Box => ({
  min: vec3Of((k) => Math.min(a.min[k], b.min[k])),
  max: vec3Of((k) => Math.max(a.max[k], b.max[k])),
});

export const intersectBoxes = (a: Box, b: Box): Box => ({
  min: vec3Of((k) => Math.max(a.min[k], b.min[k])),
  max: vec3Of((k) => Math.min(a.max[k], b.max[k])),
});

/** The two sides of a plane through a box, the lower first. */
export const growBox = (box: Box, margin = 0): Box =>
  margin === 0 ? box : { min: vec3Of((k) => box.min[k] - margin), max: vec3Of((k) => box.max[k] + margin) };
export const splitBox = ({ min, max }: Box, axis: Axis, at: number): [Box, Box] => [
  { min, max: vec3Of((k) => (k === axis ? at : max[k])) },
  { min: vec3Of((k) => (k === axis ? at : min[k])), max },
];

/** The bounds of a finite box after an affine transform. */
export function transformBox(m: Matrix, box: Box): Box {
  const centre = transformPoint(m, centreOf(box));
  const [x, y, z] = scale(subtract(box.max, box.min), 0.5);
  const halfSize = vec3Of((k) => Math.abs(m[k]) * x + Math.abs(m[4 + k]) * y + Math.abs(m[8 + k]) * z);
  return { min: subtract(centre, halfSize), max: add(centre, halfSize) };
}

export const areaOf = ({ width, height }: Rect): number => width * height;

export const containsRect = (outer: Rect, inner: Rect): boolean =>
  inner.x >= outer.x &&
  inner.y >= outer.y &&
  inner.x + inner.width <= outer.x + outer.width &&
  inner.y + inner.height <= outer.y + outer.height;

/** Rectangles that do not meet give one of no area. */
export function intersectRects(a: Rect, b: Rect): Rect {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.max(0, Math.min(a.x + a.width, b.x + b.width) - x);
  const height = Math.max(0, Math.min(a.y + a.height, b.y + b.height) - y);
  return { x, y, width, height };
}

/** The smallest rectangle around both. One of no area adds nothing. */
export function uniteRects(a: Rect, b: Rect): Rect {
  if (areaOf(a) === 0) return b;
  if (areaOf(b) === 0) return a;
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  const width = Math.max(a.x + a.width, b.x + b.width) - x;
  const height = Math.max(a.y + a.height, b.y + b.height) - y;
  return { x, y, width, height };
}
