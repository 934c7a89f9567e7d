// A bounding volume hierarchy as an implicit complete binary tree, which `tetrahedra-search.wgsl` walks without a stack.
//
// Node n has the children 2n and 2n + 1, and the root is node 1. Each leaf has a run of the items, which
// may be empty. A node is eight floats: the least x, y, z and value below it, and then the greatest. The lowest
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
  /** Where in `order` each leaf's items start, and where the last leaf's end. */
  leafStarts: Uint32Array;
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

/**
 * Moves a median split to the nearer side of the items that lie level with it, such as a layer of a grid's cells, unless
 * that is too uneven. Through the layer, the two halves would overlap.
 */
function avoidTies(centres: Float32Array, order: Int32Array, axis: number, [from, middle, to]: number[]): number {
  let level = Infinity;
  for (let at = middle; at < to; at++) level = Math.min(level, centres[4 * order[at] + axis]);
  let [first, end] = [middle, middle];
  const gather = (at: number, target: number): void => {
    const item = order[at];
    order[at] = order[target];
    order[target] = item;
  };
  for (let at = middle - 1; at >= from; at--) if (centres[4 * order[at] + axis] === level) gather(at, --first);
  for (let at = middle; at < to; at++) if (centres[4 * order[at] + axis] === level) gather(at, end++);
  const nearer = middle - first <= end - middle ? first : end;
  return 5 * Math.abs(nearer - middle) <= to - from ? nearer : middle;
}

/**
 * `items` are laid out as nodes are. Each node is split near the median of its longest axis, down to leaves of about
 * `leafItems`. With 1, no leaf has more.
 */
export function buildBvh(items: Float32Array, leafItems: number): Bvh {
  const count = items.length / BVH_FLOATS;
  const depth = Math.max(0, Math.ceil(Math.log2(count / leafItems)));
  const [centres, order] = [itemCentres(items), identityOrder(new Int32Array(count))];
  const nodes = new Float32Array((2 << depth) * BVH_FLOATS);
  const axes = new Uint8Array(2 << depth);
  const leafStarts = new Uint32Array((1 << depth) + 1).fill(count);
  const build = (node: number, from: number, to: number): void => {
    nodes.fill(FLOAT_MAX, node * BVH_FLOATS, node * BVH_FLOATS + 4);
    nodes.fill(-FLOAT_MAX, node * BVH_FLOATS + 4, (node + 1) * BVH_FLOATS);
    if (node >= 1 << depth) {
      leafStarts[node - (1 << depth)] = from;
      for (let at = from; at < to; at++) include(nodes, node, items, order[at]);
      return;
    }
    let middle = (from + to) >> 1;
    axes[node] = splitAt(centres, order, from, middle, to);
    if (leafItems > 1) middle = avoidTies(centres, order, axes[node], [from, middle, to]);
    build(2 * node, from, middle);
    build(2 * node + 1, middle, to);
    include(nodes, node, nodes, 2 * node);
    include(nodes, node, nodes, 2 * node + 1);
  };
  build(1, 0, count);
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
  return { nodes, depth, order, leafStarts };
}
