/**
 * The layout of a page, which goes to the GPU as it is. It has these sections, each a multiple of 16 bytes:
 *
 * | Section  | For each | Holds                                                                                 |
 * | -------- | -------- | ------------------------------------------------------------------------------------- |
 * | clusters | cluster  | 8 floats: least x, y, z; the longest edge's length; greatest x, y, z; 0                |
 * | vertices | slot     | x, y, z as floats, and a word of normal and flags                                     |
 * | indices  | slot     | the index in the part of the primitive that the slot completes                        |
 * | colors   | slot     | bytes red, green, blue and straight alpha, if the part has colours                    |
 * | coords   | slot     | 2 floats, if the part has coordinates                                                 |
 *
 * A cluster is LANES strips of LANE_SLOTS slots, and one GPU thread walks each strip, so that nearly every vertex is
 * read and transformed once a triangle. Step s of lane l in cluster c is slot c × CLUSTER_SLOTS + s × LANES + l.
 *
 * The thread holds three corners a, b and c. At each slot: a = b, unless KEEP_OLDEST is set; b = c; c = the slot's
 * vertex. If COMPLETES is set, it then draws the triangle (a, b, c), the line (b, c) or the point c. So a strip can
 * turn either way across its newest edges, and a new strip starts with slots that complete nothing. Winding is not
 * kept, since both faces are drawn; the three normals of a triangle point to the same side. Unused slots complete
 * nothing and hold any finite position.
 */
export const LANES = 4;
export const LANE_SLOTS = 32;
export const MESHLET_SLOTS = LANES * LANE_SLOTS;
export const PAGE_MESHLETS_MAX = 256;

/**
 * Bits 0 to 14 and 15 to 29 of the word are the normal's octahedral x and y, as round((v + 1) × NORMAL_SCALE).
 * Both zero stands for no normal, as on points and lines that came without one; such a vertex is not lit.
 */
export const NORMAL_SCALE = 16383;
export const KEEP_OLDEST = 1 << 30;
export const COMPLETES = 1 << 31;

/** Where each section of a page starts, and where the page ends, in bytes. */
export function pageSections(clusters: number, hasColors: boolean, hasCoords: boolean) {
  const slots = clusters * MESHLET_SLOTS;
  const vertices = clusters * 32;
  const indices = vertices + slots * 16;
  const colors = indices + slots * 4;
  const coords = colors + (hasColors ? slots * 4 : 0);
  return { vertices, indices, colors, coords, end: coords + (hasCoords ? slots * 8 : 0) };
}
