// A triangle soup, or one of lines or points: primitives without indices. Each pass of a build hands these to the next.
import { CORNERS_OF, type Primitive } from '../../formats/types.ts';

/** A corner is a row of 32-bit words: x, y and z, and then its attributes at these offsets, or 0 where it has none. */
export interface RowLayout {
  /** Rows for each primitive. */
  corners: number;
  stride: number;
  normal: number;
  color: number;
  coords: number;
}

export function rowLayout(
  primitive: Primitive,
  has: { normals: boolean; colors: boolean; coords: boolean },
): RowLayout {
  let stride = 3;
  const column = (present: boolean, words: number): number => (present ? (stride += words) - words : 0);
  const [normal, color, coords] = [column(has.normals, 1), column(has.colors, 1), column(has.coords, 2)];
  return { corners: CORNERS_OF[primitive], stride, normal, color, coords };
}

export interface Soup {
  layout: RowLayout;
  rows: Int32Array;
  /** Each primitive's index in its part. Any further rows are halo triangles, which serve only to smooth normals. */
  ids: Int32Array;
}

export const asFloats = (words: Int32Array): Float32Array =>
  new Float32Array(words.buffer, words.byteOffset, words.length);
