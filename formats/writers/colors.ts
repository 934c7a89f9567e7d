import { clamp } from '../../common/math.ts';

/** glTF's and STEP's colours arrive as linear light; ours are sRGB display values. */
export function linearToSrgb(linear: number): number {
  if (linear >= 1) return 1;
  return clamp(linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055, 0, 1) || 0;
}
