// A tint shows which worker drew what: its colour is mixed into all that the worker draws.
import { vec3Of, type Vec3 } from '../../common/geometry.ts';

export const TINT_SHARE = 0.75;

export const tinted = (color: readonly number[], tint: Vec3 | undefined): Vec3 =>
  vec3Of((k) => (tint ? color[k] + (tint[k] - color[k]) * TINT_SHARE : color[k]));
