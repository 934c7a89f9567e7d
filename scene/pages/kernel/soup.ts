// The primitives of the current task, laid out as `../soup.ts` describes.
import { List, Vector } from './arrays';

export namespace soup {
  export let rows = changetype<List<i32>>(0);
  export let ids = changetype<List<i32>>(0);
  /** The primitives that go into pages, and those together with the halo. */
  export let count = 0;
  export let total = 0;
  export let corners = 0;
  export let stride = 0;
  export let normal = 0;
  export let color = 0;
  export let coords = 0;
}

export class Row {
  @inline
  static of(corner: i32): i32 {
    return ((corner >> 2) * soup.corners + (corner & 3)) * soup.stride;
  }

  /** The fourth lane holds whatever word follows the position. */
  @inline
  static position(row: i32): v128 {
    return v128.load(changetype<usize>(soup.rows) + <usize>row * 4);
  }

  /** Sets to 0 the coordinates that are -0, or at most a share of the greatest, and returns the position. */
  @inline
  static snapToZero(row: i32, share: v128): v128 {
    const given = Row.position(row);
    const isZero = f32x4.le(f32x4.abs(given), Vector.scale(share, Vector.maxNorm(given)));
    if ((i32x4.bitmask(isZero) & 7) == 0) return given;
    const position = v128.andnot(given, i32x4.replace_lane(isZero, 3, 0));
    v128.store(changetype<usize>(soup.rows) + <usize>row * 4, position);
    return position;
  }
}

/** Each primitive's centre. */
export function findCentres(): List<v128> {
  const centres = List.of<v128>(soup.count);
  const share = f32x4.splat(1 / <f32>soup.corners);
  for (let primitive = 0, row = 0; primitive < soup.count; primitive++) {
    let centre = f32x4.splat(0);
    for (let corner = 0; corner < soup.corners; corner++, row += soup.stride) {
      centre = f32x4.add(centre, f32x4.mul(f32x4.replace_lane(Row.position(row), 3, 0), share));
    }
    centres[primitive] = centre;
  }
  return centres;
}

/** Fills `order` with the indices of the points, in compact groups of `size`, each in rising order. */
export declare function sortCompactly(points: List<v128>, count: i32, size: i32, order: List<i32>): void;
