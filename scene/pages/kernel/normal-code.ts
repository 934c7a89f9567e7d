// Octahedral encoding of normals, as `page-constants.ts` lays it out.
import { NORMAL_BITS, NORMAL_SCALE } from '../../page-constants';
import { Vector } from './arrays';

export const NO_NORMAL = 0;
const SCALE = <f32>NORMAL_SCALE;
const MASK = (1 << NORMAL_BITS) - 1;
export const PLUS_Z = NORMAL_SCALE | (NORMAL_SCALE << NORMAL_BITS);
/** All four corners of the octahedral square mean -z, so the one that reads as no normal is swapped for this. */
const MINUS_Z = 2 * PLUS_Z;

export class Normal {
  /** The code of a direction of any length, or NO_NORMAL if it is zero or not finite. */
  static encode(direction: v128): i32 {
    const x = f32x4.extract_lane(direction, 0);
    const y = f32x4.extract_lane(direction, 1);
    const z = f32x4.extract_lane(direction, 2);
    const sum = abs(x) + abs(y) + abs(z);
    if (!(sum > 0 && sum < Infinity)) return NO_NORMAL;
    const u = z < 0 ? copysign<f32>(1 - abs(y / sum), x) : x / sum;
    const v = z < 0 ? copysign<f32>(1 - abs(x / sum), y) : y / sum;
    const code = (<i32>((u + 1) * SCALE + 0.5)) | ((<i32>((v + 1) * SCALE + 0.5)) << NORMAL_BITS);
    return code == NO_NORMAL ? MINUS_Z : code;
  }

  /** A unit vector, or zero for NO_NORMAL. */
  static decode(code: i32): v128 {
    if (code == NO_NORMAL) return f32x4.splat(0);
    const u = <f32>(code & MASK) / SCALE - 1;
    const v = <f32>((code >> NORMAL_BITS) & MASK) / SCALE - 1;
    const z: f32 = 1 - abs(u) - abs(v);
    const fold = max<f32>(-z, 0);
    const direction = f32x4(u - copysign(fold, u), v - copysign(fold, v), z, 0);
    return Vector.scale(direction, 1 / sqrt(Vector.dot(direction, direction)));
  }

  /** A normal or its opposite, whichever is on the side of another. */
  static facing(code: i32, side: i32): i32 {
    const direction = Normal.decode(code);
    return Vector.dot(direction, Normal.decode(side)) < 0 ? Normal.encode(f32x4.neg(direction)) : code;
  }
}
