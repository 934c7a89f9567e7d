// Rectangles as fractions and as pixels. `cutRect` is the one place where a compound's fractions become pixels.
import { areaOf, intersectRects, type Rect } from '../common/geometry.ts';
import { getOrInsert } from '../common/collections.ts';
import type { Pair, ConfigViewport } from './config/model.ts';

/** Its edges along x and along y, with y up. Neighbours have exactly the same number for their common edge, so it rounds alike. */
export type UnitRect = [x: Pair, y: Pair];

export const WHOLE: Pair = [0, 1];
/** Configs write thirds as .33333 and .33334, so edges this close are one edge. */
export const EDGE_TOLERANCE = 1e-4;

export const viewportToUnitRect = ([x, y, width, height]: ConfigViewport): UnitRect => [
  [x, x + width],
  [y, y + height],
];

export const snapUnitRect = ([x, y]: UnitRect, snap: (fraction: number) => number): UnitRect => [
  [snap(x[0]), snap(x[1])],
  [snap(y[0]), snap(y[1])],
];

export const intervalLength = (interval: Pair): number => interval[1] - interval[0];

/** Linear interpolation that is exact at both ends. */
export const interpolate = (ends: Pair, fraction: number): number => ends[0] * (1 - fraction) + ends[1] * fraction;

/** The part `inner` of `outer`. */
export const subInterval = (outer: Pair, inner: Pair): Pair => [
  interpolate(outer, inner[0]),
  interpolate(outer, inner[1]),
];

export function intersectUnitRects(a: UnitRect, b: UnitRect): UnitRect | undefined {
  const [x, y] = [0, 1].map((axis): Pair => [Math.max(a[axis][0], b[axis][0]), Math.min(a[axis][1], b[axis][1])]);
  return intervalLength(x) > EDGE_TOLERANCE && intervalLength(y) > EDGE_TOLERANCE ? [x, y] : undefined;
}

/** Rounds edges rather than sizes, down from the bottom left as Equalizer does. */
export function cutRect(rect: Rect, [x, y]: UnitRect): Rect {
  const [left, right] = [pixelAt(x[0], rect.width), pixelAt(x[1], rect.width)];
  const [bottom, top] = [pixelAt(y[0], rect.height), pixelAt(y[1], rect.height)];
  const [width, height] = [Math.max(0, right - left), Math.max(0, top - bottom)];
  return { x: rect.x + left, y: rect.y + rect.height - top, width, height };
}

/** The small offset keeps a rounding error from moving an edge that lies on a whole pixel to the one before. */
const pixelAt = (fraction: number, size: number): number => Math.floor(fraction * size + 1e-6);

/** The fractions of `outer` that `inner` covers. */
export const toUnitRect = (outer: Rect, inner: Rect): UnitRect => [
  [(inner.x - outer.x) / outer.width, (inner.x + inner.width - outer.x) / outer.width],
  [1 - (inner.y + inner.height - outer.y) / outer.height, 1 - (inner.y - outer.y) / outer.height],
];

export const rectsOverlap = (a: Rect, b: Rect): boolean =>
  Math.min(a.x + a.width, b.x + b.width) > Math.max(a.x, b.x) &&
  Math.min(a.y + a.height, b.y + b.height) > Math.max(a.y, b.y);

export const rectKey = ({ x, y, width, height }: Rect): string => `${x} ${y} ${width} ${height}`;

/** What is left of `rect` around `hole`, as up to four rectangles. */
export function subtractRect(rect: Rect, hole: Rect): Rect[] {
  if (!rectsOverlap(rect, hole)) return [rect];
  const { x, y, width, height } = intersectRects(rect, hole);
  return [
    { x: rect.x, y: rect.y, width: rect.width, height: y - rect.y },
    { x: rect.x, y, width: x - rect.x, height },
    { x: x + width, y, width: rect.x + rect.width - x - width, height },
    { x: rect.x, y: y + height, width: rect.width, height: rect.y + rect.height - y - height },
  ].filter((part) => areaOf(part) > 0);
}

/** What is left of `rect` around all of `holes`. Taking them from the top down keeps the pieces few. */
export const subtractRects = (rect: Rect, holes: readonly Rect[]): Rect[] =>
  holes
    .toSorted((a, b) => a.y - b.y || a.x - b.x)
    .reduce((rest, hole) => rest.flatMap((part) => subtractRect(part, hole)), [rect]);

/** Makes a function that welds edges: it returns the first fraction that it was given within the tolerance. */
export function createEdgeSnapper(): (fraction: number) => number {
  const stepOf = (fraction: number): number => Math.round((2 * fraction) / EDGE_TOLERANCE);
  const edges = new Map(WHOLE.map((edge) => [stepOf(edge), edge]));
  return (fraction) => {
    const step = stepOf(fraction);
    return getOrInsert(edges, step, () => edges.get(step - 1) ?? edges.get(step + 1) ?? fraction);
  };
}
