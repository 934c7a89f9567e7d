import { vec3Of } from '../../common/geometry.ts';
import type { TransferPoint } from '../asset.ts';
import { valueAt } from './color-mapping.ts';

const PIECES = 256;

/** Adds points, so that a function that is linear between them is linear in the logarithm between the given positive ones. */
export function interpolateInLog(points: readonly TransferPoint[]): TransferPoint[] {
  const least = points.find(({ value }) => value > 0)?.value ?? 1;
  const whole = Math.log(points[points.length - 1].value) - Math.log(least);
  return points.flatMap((from, index) => {
    const to = points.at(index + 1);
    if (!to || !(from.value > 0 && to.value > from.value)) return [from];
    const count = Math.ceil((PIECES * (Math.log(to.value) - Math.log(from.value))) / whole) || 1;
    return Array.from({ length: count }, (_, piece) => {
      const mix = (start: number, end: number): number => start + (end - start) * (piece / count);
      return {
        value: valueAt({ range: [from.value, to.value], log: true }, piece / count),
        color: vec3Of((channel) => mix(from.color[channel], to.color[channel])),
        opacity: mix(from.opacity, to.opacity),
      };
    });
  });
}
