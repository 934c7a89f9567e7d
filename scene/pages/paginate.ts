// Turns primitives that fit in memory into pages.
import { emptyBox, type Box } from '../../common/geometry.ts';
import { MESHLET_SLOTS, pageSections } from '../page-format.ts';
import { floatsAt, kernel, loadSoup } from './kernel.ts';
import { compactGroups } from './median-split.ts';
import type { RowLayout, Soup } from './soup.ts';

const PAGE_PRIMITIVES = 8192;
/** For triangles that share no vertices, which take three slots each. */
const PAGE_CLUSTERS = 128;

export interface PackedPage {
  bytes: Uint8Array;
  bounds: Box;
  meshlets: number;
  primitives: number;
}

export interface Paginated {
  /** They share one new buffer. */
  pages: PackedPage[];
  /** Four words for each triangle that is not the bucket's own: the normals of its corners, and a gap. */
  haloNormals: Int32Array;
}

function writePage(group: Int32Array, heads: Float32Array, layout: RowLayout, address: number) {
  const { vertices, indices, colors, coords, end } = pageSections(group.length, layout.color > 0, layout.coords > 0);
  const bounds = emptyBox();
  let primitives = 0;
  group.forEach((cluster, place) => {
    const head = heads.subarray(8 * cluster, 8 * cluster + 8);
    floatsAt(address + 32 * place, 8).set(head);
    for (let axis = 0; axis < 3; axis++) {
      bounds.min[axis] = Math.min(bounds.min[axis], head[axis]);
      bounds.max[axis] = Math.max(bounds.max[axis], head[4 + axis]);
    }
    const at = (section: number, slotBytes: number): number => address + section + place * MESHLET_SLOTS * slotBytes;
    primitives += kernel.writeCluster(cluster, at(vertices, 16), at(indices, 4), at(colors, 4), at(coords, 8));
  });
  return { length: end, bounds, meshlets: group.length, primitives };
}

function writePages(clusters: number, primitives: number, layout: RowLayout): PackedPage[] {
  const totalBytes = pageSections(clusters, layout.color > 0, layout.coords > 0).end;
  const [headsAddress, address] = [kernel.allocate(8 * clusters), kernel.allocate(totalBytes / 4)];
  kernel.measureClusters(headsAddress);
  const heads = floatsAt(headsAddress, 8 * clusters);
  const centres = new Float32Array(4 * clusters).map((_, at) => {
    const low = 2 * at - (at % 4);
    return heads[low] / 2 + heads[low + 4] / 2;
  });
  const pageCount = Math.ceil(Math.max(primitives / PAGE_PRIMITIVES, clusters / PAGE_CLUSTERS));
  const all = new Uint8Array(totalBytes);
  let start = 0;
  return compactGroups(centres, clusters / pageCount).map((group) => {
    const { length, ...page } = writePage(group, heads, layout, address);
    all.set(new Uint8Array(kernel.memory.buffer, address, length), start);
    return { ...page, bytes: all.subarray(start, (start += length)) };
  });
}

export function paginate(soup: Soup, seamNormals?: Int32Array): Paginated {
  const guestNormals = loadSoup(soup, seamNormals).slice(4 * soup.ids.length);
  return { pages: writePages(kernel.findClusters(), soup.ids.length, soup.layout), haloNormals: guestNormals };
}
