import { vec3Of, type Vec3 } from './geometry.ts';

/** The golden angle, as a fraction of a turn. */
const GOLDEN_TURN = (3 - Math.sqrt(5)) / 2;

/** The colour that stands for a worker. Hues step by the golden angle, so neighbours differ most at any count. */
export function workerColor(worker: number): Vec3 {
  const hue = 0.6 + worker * GOLDEN_TURN;
  return vec3Of((channel) => 0.58 + 0.4 * Math.cos(2 * Math.PI * (hue - channel / 3)));
}
