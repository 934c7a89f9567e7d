// Groups clusters into pages and writes their bytes, and reads them back.
import { nowhere, type Box } from '../../common/geometry.ts';
import { CLUSTER_SLOTS, COMPLETES, KEEP_OLDEST, LANE_SLOTS, LANES, pageSections } from '../page-format.ts';
import { compactGroups } from './median-split.ts';
import { NORMAL_MASK } from './normal-code.ts';
import { SLOT_COMPLETES } from './slots.ts';
import { floatsOf, type RowLayout, type Soup } from './soup.ts';
import type { Workspace } from './workspace.ts';

const PAGE_PRIMITIVES = 8192;
const PAGE_CLUSTERS = 128;

export interface PackedPage {
  bytes: Uint8Array;
  bounds: Box;
  clusters: number;
  primitives: number;
}

/** Where the sections of a page start, in words. */
function sectionsOf(clusters: number, layout: RowLayout) {
  const { vertices, indices, colors, coords, end } = pageSections(clusters, layout.color > 0, layout.coords > 0);
  return { vertices: vertices / 4, indices: indices / 4, colors: colors / 4, coords: coords / 4, end: end / 4 };
}

const slotAt = (cluster: number, step: number): number =>
  cluster * CLUSTER_SLOTS + (step % LANE_SLOTS) * LANES + ((step / LANE_SLOTS) | 0);

function distanceSquared(floats: Float32Array, from: number, to: number): number {
  const x = floats[to] - floats[from];
  const y = floats[to + 1] - floats[from + 1];
  const z = floats[to + 2] - floats[from + 2];
  return x * x + y * y + z * z;
}

/** The first section of a page, for all clusters. */
function measureClusters({ rows, layout: { corners, stride } }: Soup, slots: Int32Array, workspace: Workspace) {
  const floats = floatsOf(rows);
  const heads = workspace.floats((8 * slots.length) / CLUSTER_SLOTS);
  for (let head = 0, step = 0; head < heads.length; head += 8) {
    let [x0, y0, z0, x1, y1, z1, longest] = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity, 0];
    for (const end = step + CLUSTER_SLOTS; step < end; step++) {
      const corner = slots[step] >> 2;
      const at = corner * stride;
      x0 = Math.min(x0, floats[at]);
      y0 = Math.min(y0, floats[at + 1]);
      z0 = Math.min(z0, floats[at + 2]);
      x1 = Math.max(x1, floats[at]);
      y1 = Math.max(y1, floats[at + 1]);
      z1 = Math.max(z1, floats[at + 2]);
      if ((slots[step] & SLOT_COMPLETES) === 0 || corners === 1) continue;
      const first = (corner - (corner % corners)) * stride;
      const last = first + (corners - 1) * stride;
      longest = Math.max(longest, distanceSquared(floats, first, first + stride));
      longest = Math.max(longest, distanceSquared(floats, first, last), distanceSquared(floats, first + stride, last));
    }
    heads.set([x0, y0, z0, Math.sqrt(longest), x1, y1, z1, 0], head);
  }
  return heads;
}

function writeSlots(soup: Soup, normals: Int32Array, slots: Int32Array, group: Int32Array, page: Int32Array): number {
  const { rows, ids, layout } = soup;
  const { stride, corners, color, coords } = layout;
  const sections = sectionsOf(group.length, layout);
  let primitives = 0;
  for (let cluster = 0; cluster < group.length; cluster++) {
    const firstStep = group[cluster] * CLUSTER_SLOTS;
    for (let step = 0; step < CLUSTER_SLOTS; step++) {
      const value = slots[firstStep + step];
      const corner = value >> 2;
      const row = corner * stride;
      const slot = slotAt(cluster, step);
      const vertex = sections.vertices + 4 * slot;
      page[vertex] = rows[row];
      page[vertex + 1] = rows[row + 1];
      page[vertex + 2] = rows[row + 2];
      page[vertex + 3] = normals[corner] | (value << 30);
      page[sections.indices + slot] = ids[(corner / corners) | 0];
      if (color > 0) page[sections.colors + slot] = rows[row + color];
      if (coords > 0) page[sections.coords + 2 * slot] = rows[row + coords];
      if (coords > 0) page[sections.coords + 2 * slot + 1] = rows[row + coords + 1];
      primitives += (value & SLOT_COMPLETES) >> 1;
    }
  }
  return primitives;
}

/** The pages lie one after another in one new buffer. */
export function packPages(soup: Soup, normals: Int32Array, slots: Int32Array, workspace: Workspace): PackedPage[] {
  const clusters = slots.length / CLUSTER_SLOTS;
  const heads = measureClusters(soup, slots, workspace);
  const centres = workspace.floats(3 * clusters);
  for (let at = 0; at < centres.length; at++) {
    const low = 8 * Math.floor(at / 3) + (at % 3);
    centres[at] = heads[low] / 2 + heads[low + 4] / 2;
  }
  const pageCount = Math.ceil(Math.max(soup.ids.length / PAGE_PRIMITIVES, clusters / PAGE_CLUSTERS));
  const words = new Int32Array(sectionsOf(clusters, soup.layout).end);
  let start = 0;
  return compactGroups(centres, clusters / pageCount).map((group) => {
    const page = words.subarray(start, (start += sectionsOf(group.length, soup.layout).end));
    const [floats, bounds] = [floatsOf(page), nowhere()];
    group.forEach((cluster, place) => {
      floats.set(heads.subarray(8 * cluster, 8 * cluster + 8), 8 * place);
      for (let axis = 0; axis < 3; axis++) {
        bounds.min[axis] = Math.min(bounds.min[axis], heads[8 * cluster + axis]);
        bounds.max[axis] = Math.max(bounds.max[axis], heads[8 * cluster + 4 + axis]);
      }
    });
    const primitives = writeSlots(soup, normals, slots, group, page);
    const bytes = new Uint8Array(page.buffer, page.byteOffset, page.byteLength);
    return { bytes, bounds, clusters: group.length, primitives };
  });
}

/** The primitives of some pages of a part, found as the GPU finds them. The layout must have normals. */
export function unpackPages(pages: Omit<PackedPage, 'bounds'>[], layout: RowLayout, workspace: Workspace): Soup {
  const { corners, stride, normal, color, coords } = layout;
  const count = pages.reduce((sum, page) => sum + page.primitives, 0);
  const [rows, ids] = [workspace.ints(count * corners * stride), workspace.ints(count)];
  const held = new Int32Array(3);
  let [row, primitive] = [0, 0];
  for (const { bytes, clusters } of pages) {
    const page = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
    const sections = sectionsOf(clusters, layout);
    for (let step = 0; step < clusters * CLUSTER_SLOTS; step++) {
      const newest = slotAt((step / CLUSTER_SLOTS) | 0, step % CLUSTER_SLOTS);
      const flags = page[sections.vertices + 4 * newest + 3];
      if ((flags & KEEP_OLDEST) === 0) held[0] = held[1];
      held[1] = held[2];
      held[2] = newest;
      if ((flags & COMPLETES) === 0) continue;
      ids[primitive++] = page[sections.indices + newest];
      for (let corner = 3 - corners; corner < 3; corner++, row += stride) {
        const slot = held[corner];
        const vertex = sections.vertices + 4 * slot;
        for (let axis = 0; axis < 3; axis++) rows[row + axis] = page[vertex + axis];
        rows[row + normal] = page[vertex + 3] & NORMAL_MASK;
        if (color > 0) rows[row + color] = page[sections.colors + slot];
        if (coords > 0) rows[row + coords] = page[sections.coords + 2 * slot];
        if (coords > 0) rows[row + coords + 1] = page[sections.coords + 2 * slot + 1];
      }
    }
  }
  return { layout, rows, ids };
}
