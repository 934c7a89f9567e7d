import type { Vec3 } from '../../common/geometry.ts';
import { NORMAL_SCALE } from '../page-format.ts';

export const NO_NORMAL = 0;
export const NORMAL_MASK = (1 << 30) - 1;
/** All four corners of the octahedral square mean -z, so the one that reads as no normal is swapped for this. */
const MINUS_Z = (2 * NORMAL_SCALE) | ((2 * NORMAL_SCALE) << 15);

/** The code of a direction of any length, or NO_NORMAL if it is zero or not finite. */
export function encodeNormal(x: number, y: number, z: number): number {
  const sum = Math.abs(x) + Math.abs(y) + Math.abs(z);
  if (!(sum > 0 && sum < Infinity)) return NO_NORMAL;
  let u = x / sum;
  let v = y / sum;
  if (z < 0) {
    const folded = (1 - Math.abs(v)) * (u < 0 ? -1 : 1);
    v = (1 - Math.abs(u)) * (v < 0 ? -1 : 1);
    u = folded;
  }
  return ((u + 1) * NORMAL_SCALE + 0.5) | (((v + 1) * NORMAL_SCALE + 0.5) << 15) || MINUS_Z;
}

export function decodeNormal(code: number): Vec3 {
  if (code === NO_NORMAL) return [0, 0, 0];
  const u = (code & 0x7fff) / NORMAL_SCALE - 1;
  const v = ((code >> 15) & 0x7fff) / NORMAL_SCALE - 1;
  const z = 1 - Math.abs(u) - Math.abs(v);
  const fold = Math.max(-z, 0);
  const x = u < 0 ? u + fold : u - fold;
  const y = v < 0 ? v + fold : v - fold;
  const length = Math.sqrt(x * x + y * y + z * z);
  return [x / length, y / length, z / length];
}
