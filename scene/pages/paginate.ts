// Turns primitives that fit in memory into pages.
import { emptyBox, type Box } from '../../common/geometry.ts';
import { MESHLET_SLOTS, pageSections } from '../page-format.ts';
import { floatsAt, kernel, loadSoup } from './kernel.ts';
import { compactGroups } from './median-split.ts';
import type { RowLayout, Soup } from './soup.ts';

const PAGE_PRIMITIVES = 8192;
/** This limits a page only if its triangles share no vertices, and so take three slots each. */
const PAGE_MESHLETS = 128;

export interface PackedPage {
  bytes: Uint8Array;
  bounds: Box;
  meshlets: number;
  primitives: number;
}

export interface Paginated {
  /** They all lie in one new buffer. */
  pages: PackedPage[];
  /** Four words for each halo triangle: the normals of its corners, and a gap. */
  haloNormals: Int32Array;
}

function writePage(group: Int32Array, headers: Float32Array, layout: RowLayout, address: number) {
  const { vertices, indices, colors, coords, end } = pageSections(group.length, layout.color > 0, layout.coords > 0);
  const bounds = emptyBox();
  let primitives = 0;
  group.forEach((meshlet, index) => {
    const header = headers.subarray(8 * meshlet, 8 * meshlet + 8);
    floatsAt(address + 32 * index, 8).set(header);
    for (let axis = 0; axis < 3; axis++) {
      bounds.min[axis] = Math.min(bounds.min[axis], header[axis]);
      bounds.max[axis] = Math.max(bounds.max[axis], header[4 + axis]);
    }
    const at = (section: number, slotBytes: number): number => address + section + index * MESHLET_SLOTS * slotBytes;
    primitives += kernel.writeMeshlet(meshlet, at(vertices, 16), at(indices, 4), at(colors, 4), at(coords, 8));
  });
  return { length: end, bounds, meshlets: group.length, primitives };
}

function writePages(meshlets: number, primitives: number, layout: RowLayout): PackedPage[] {
  const totalBytes = pageSections(meshlets, layout.color > 0, layout.coords > 0).end;
  const [headersAddress, address] = [kernel.allocate(8 * meshlets), kernel.allocate(totalBytes / 4)];
  kernel.measureMeshlets(headersAddress);
  const headers = floatsAt(headersAddress, 8 * meshlets);
  const centres = new Float32Array(4 * meshlets).map((_, at) => {
    const low = 2 * at - (at % 4);
    return headers[low] / 2 + headers[low + 4] / 2;
  });
  const pageCount = Math.ceil(Math.max(primitives / PAGE_PRIMITIVES, meshlets / PAGE_MESHLETS));
  const all = new Uint8Array(totalBytes);
  let start = 0;
  return compactGroups(centres, meshlets / pageCount).map((group) => {
    const { length, ...page } = writePage(group, headers, layout, address);
    all.set(new Uint8Array(kernel.memory.buffer, address, length), start);
    return { ...page, bytes: all.subarray(start, (start += length)) };
  });
}

export function paginate(soup: Soup, seamNormals?: Int32Array): Paginated {
  const haloNormals = loadSoup(soup, seamNormals).slice(4 * soup.ids.length);
  return { pages: writePages(kernel.findMeshlets(), soup.ids.length, soup.layout), haloNormals };
}
