// Arithmetic on the points of a transfer function. It runs in the page.
import { vec3Of } from '../common/geometry.ts';
import { clamp } from '../common/math.ts';
import type { TransferPoint } from '../library/replica.ts';

/** How far a simplified function may stray: in each colour channel, and as a share of the greatest opacity. */
const ERROR_MAX = { color: 0.12, opacity: 0.05 };

/** The opacities of evenly spaced points. */
export const PRESETS = { Ramp: [0, 0.2, 0.4, 0.6, 0.8], Band: [0, 0, 0.8, 0, 0] };

/** Evaluates the function at a value, and gives the index at which a point for that value belongs. */
export function evaluate(points: TransferPoint[], value: number): { index: number; point: TransferPoint } {
  const index = points.findLastIndex((point) => point.value <= value) + 1;
  const [left, right] = [points[Math.max(index - 1, 0)], points[Math.min(index, points.length - 1)]];
  const share = left === right ? 0 : (value - left.value) / (right.value - left.value);
  const mix = (from: number, to: number): number => clamp(from + (to - from) * share, 0, 1);
  const color = vec3Of((channel) => mix(left.color[channel], right.color[channel]));
  return { index, point: { value, color, opacity: mix(left.opacity, right.opacity) } };
}

/** Keeps the few points that give nearly the same function, by the Ramer-Douglas-Peucker method. What is clear stays so. */
export function simplify(points: TransferPoint[]): TransferPoint[] {
  const greatest = Math.max(...points.map(({ opacity }) => opacity)) || 1;
  const errorAt = (index: number, ends: TransferPoint[]): number => {
    const { value, color, opacity } = points[index];
    const line = evaluate(ends, value).point;
    const bordersClear = opacity === 0 && points[index - 1].opacity + points[index + 1].opacity > 0;
    const colorError = Math.max(...color.map((level, channel) => Math.abs(level - line.color[channel])));
    const opacityError = Math.abs(opacity - line.opacity) / greatest;
    return bordersClear ? Infinity : Math.max(colorError / ERROR_MAX.color, opacityError / ERROR_MAX.opacity);
  };
  const between = (first: number, last: number): TransferPoint[] => {
    const errors = points.slice(first + 1, last).map((_, at) => errorAt(first + 1 + at, [points[first], points[last]]));
    const worst = Math.max(...errors);
    const index = first + 1 + errors.indexOf(worst);
    return worst > 1 ? [...between(first, index), points[index], ...between(index, last)] : [];
  };
  return points.length > 2 ? [points[0], ...between(0, points.length - 1), points[points.length - 1]] : points;
}

/** Gives points the colours of `source`, stretched so that the ends of the two meet. */
export function recolor(points: TransferPoint[], source: TransferPoint[]): TransferPoint[] {
  const [[start, end], [from, to]] = [points, source].map((list) => [list[0].value, list[list.length - 1].value]);
  return points.map((point) => {
    const share = (point.value - start) / (end - start || 1);
    return { ...point, color: evaluate(source, from + share * (to - from)).point.color };
  });
}

/** Evenly spaced points with these opacities, which run through the colours of `points`. */
export function applyPreset(
  opacities: number[],
  points: TransferPoint[],
  [low, high]: [number, number],
): TransferPoint[] {
  const step = (high - low) / (opacities.length - 1);
  const preset = opacities.map((opacity, index) => ({ ...points[0], value: low + index * step, opacity }));
  return recolor(preset, points);
}
