/**
 * The layout of a page, which goes to the GPU as it is. It has these sections, each a multiple of 16 bytes:
 *
 * | Section  | For each | Holds                                                                                 |
 * | -------- | -------- | ------------------------------------------------------------------------------------- |
 * | meshlets | meshlet  | 8 floats: least x, y, z; the longest edge's length; greatest x, y, z; 0               |
 * | vertices | slot     | x, y, z as floats, and a word of normal and flags                                     |
 * | indices  | slot     | the index in the part of the primitive that the slot completes                        |
 * | colors   | slot     | bytes red, green, blue and straight alpha, if the part has colours                    |
 * | coords   | slot     | 2 floats, if the part has coordinates                                                 |
 *
 * A meshlet, the unit of culling, is LANES generalised triangle strips of LANE_SLOTS slots. One GPU thread walks each
 * strip, so about one vertex is read and transformed for each triangle. Step s of lane l in meshlet m is slot
 * m × MESHLET_SLOTS + s × LANES + l.
 *
 * The thread holds three corners a, b and c. At each slot: a = b, unless KEEP_OLDEST is set; b = c; c = the slot's
 * vertex. If COMPLETES is set, it then draws the triangle (a, b, c), the line (b, c) or the point c. So a strip can
 * turn either way across its newest edges, and a new strip starts with slots that complete nothing. REVERSED in a slot's
 * index keeps the file's winding; the three normals of a triangle point to the same side. Unused slots complete
 * nothing and hold any finite position.
 */
import { MESHLET_SLOTS } from './page-constants.ts';

export * from './page-constants.ts';

/** Where each section of a page starts, and where the page ends, in bytes. */
export function pageSections(meshlets: number, hasColors: boolean, hasCoords: boolean) {
  const slots = meshlets * MESHLET_SLOTS;
  const vertices = meshlets * 32;
  const indices = vertices + slots * 16;
  const colors = indices + slots * 4;
  const coords = colors + (hasColors ? slots * 4 : 0);
  return { vertices, indices, colors, coords, end: coords + (hasCoords ? slots * 8 : 0) };
}
