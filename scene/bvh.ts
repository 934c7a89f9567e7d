// A bounding volume hierarchy as an implicit complete binary tree, which `tetrahedra.wgsl` walks without a stack.
//
// Node n has the children 2n and 2n + 1, and the root is node 1. The nodes of one depth share the items equally, in
// their sorted order. A node is eight floats: the least x, y, z and value below it, and then the greatest. The lowest
// two bits of its greatest x are the axis along which its children were split.
import { identityOrder, splitAt } from './pages/median-split.ts';

/** Of a node, and of an item. */
export const BVH_FLOATS = 8;
/** Boxes grow by this share of their coordinates, which covers rounding in the shader and the bits of the axis. */
const PADDING = 2 ** -19;
const FLOAT_MAX = 3e38;

export interface Bvh {
  /** Node 0 is left free for a header. */
  nodes: Float32Array<ArrayBuffer>;
  /** The depth of the leaves, of which there are 2 to this power. */
  depth: number;
  /** The items as the leaves hold them. */
  order: Int32Array;
}

function include(nodes: Float32Array, node: number, source: Float32Array, item: number): void {
  for (let k = 0, to = node * BVH_FLOATS, from = item * BVH_FLOATS; k < 4; k++, to++, from++) {
    if (source[from] < nodes[to]) nodes[to] = source[from];
    if (source[from + 4] > nodes[to + 4]) nodes[to + 4] = source[from + 4];
  }
}

/** The middles of items, as `splitAt` takes points. */
export function itemCentres(items: Float32Array): Float32Array {
  const centres = new Float32Array(items.length / 2);
  for (let to = 0, from = 0; to < centres.length; to += 4, from += BVH_FLOATS) {
    for (let k = 0; k < 3; k++) centres[to + k] = (items[from + k] + items[from + 4 + k]) / 2;
  }
  return centres;
}

/** `items` are laid out as nodes are. Each node is split at the median of its longest axis. */
export function buildBvh(items: Float32Array, leafItemsMax: number): Bvh {
  const count = items.length / BVH_FLOATS;
  const depth = Math.max(0, Math.ceil(Math.log2(count / leafItemsMax)));
  const [centres, order] = [itemCentres(items), identityOrder(new Int32Array(count))];
  const nodes = new Float32Array((2 << depth) * BVH_FLOATS);
  const axes = new Uint8Array(2 << depth);
  const build = (node: number, level: number): void => {
    const startOf = (place: number): number => Math.floor(((node - (1 << level) + place) * count) / (1 << level));
    nodes.fill(FLOAT_MAX, node * BVH_FLOATS, node * BVH_FLOATS + 4);
    nodes.fill(-FLOAT_MAX, node * BVH_FLOATS + 4, (node + 1) * BVH_FLOATS);
    if (level === depth) {
      for (let at = startOf(0), end = startOf(1); at < end; at++) include(nodes, node, items, order[at]);
      return;
    }
    axes[node] = splitAt(centres, order, startOf(0), startOf(0.5), startOf(1));
    for (let child = 2 * node; child <= 2 * node + 1; child++) {
      build(child, level + 1);
      include(nodes, node, nodes, child);
    }
  };
  build(1, 0);
  const words = new Uint32Array(nodes.buffer);
  for (let node = 1; node < axes.length; node++) {
    const first = node * BVH_FLOATS;
    for (let at = first; at < first + 3; at++) {
      const margin = Math.max(Math.abs(nodes[at]), Math.abs(nodes[at + 4])) * PADDING;
      nodes[at] -= margin;
      nodes[at + 4] += margin;
    }
    words[first + 4] = (words[first + 4] & ~3) | axes[node];
  }
  return { nodes, depth, order };
}
