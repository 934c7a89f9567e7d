import { MESHLET_SLOTS, COMPLETES, KEEP_OLDEST, LANE_SLOTS, LANES, pageSections, REVERSED } from '../page-format.ts';
import type { PackedPage } from './paginate.ts';
import type { RowLayout, Soup } from './soup.ts';

/** Where the sections of a page start, in words. */
function wordSections(meshlets: number, layout: RowLayout) {
  const { vertices, indices, colors, coords, end } = pageSections(meshlets, layout.color > 0, layout.coords > 0);
  return { vertices: vertices / 4, indices: indices / 4, colors: colors / 4, coords: coords / 4, end: end / 4 };
}

const slotAt = (meshlet: number, step: number): number =>
  meshlet * MESHLET_SLOTS + (step % LANE_SLOTS) * LANES + ((step / LANE_SLOTS) | 0);

/** The primitives of some pages of a part, by walking their strips as the GPU does. The layout must have normals. */
export function unpackPages(pages: Omit<PackedPage, 'bounds'>[], layout: RowLayout): Soup {
  const { corners, stride, normal, color, coords } = layout;
  const count = pages.reduce((sum, page) => sum + page.primitives, 0);
  const [rows, ids] = [new Int32Array(count * corners * stride), new Int32Array(count)];
  const held = new Int32Array(3);
  let [row, primitive] = [0, 0];
  for (const { bytes, meshlets } of pages) {
    const page = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
    const sections = wordSections(meshlets, layout);
    for (let step = 0; step < meshlets * MESHLET_SLOTS; step++) {
      const newest = slotAt((step / MESHLET_SLOTS) | 0, step % MESHLET_SLOTS);
      const flags = page[sections.vertices + 4 * newest + 3];
      if ((flags & KEEP_OLDEST) === 0) held[0] = held[1];
      held[1] = held[2];
      held[2] = newest;
      if ((flags & COMPLETES) === 0) continue;
      const index = page[sections.indices + newest];
      ids[primitive++] = index & ~REVERSED;
      for (let corner = 3 - corners; corner < 3; corner++, row += stride) {
        const slot = held[index & REVERSED ? 2 - corner : corner];
        const vertex = sections.vertices + 4 * slot;
        for (let axis = 0; axis < 3; axis++) rows[row + axis] = page[vertex + axis];
        rows[row + normal] = page[vertex + 3] & ~(KEEP_OLDEST | COMPLETES);
        if (color > 0) rows[row + color] = page[sections.colors + slot];
        if (coords > 0) rows[row + coords] = page[sections.coords + 2 * slot];
        if (coords > 0) rows[row + coords + 1] = page[sections.coords + 2 * slot + 1];
      }
    }
  }
  return { layout, rows, ids };
}
