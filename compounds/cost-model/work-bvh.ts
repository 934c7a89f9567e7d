// Where one kind of content lies, as a tree of boxes that answers questions about a thousand boxes a frame.
import { infiniteBox, length, emptyBox, radiusOf, type Box } from '../../common/geometry.ts';
import { identityOrder, splitAt } from '../../scene/pages/median-split.ts';
import type { WorkItem } from './work-items.ts';
import { BOUNDS, flatten, NODE_SIZE, WorkInBox, SEAT, SECOND, unflatten, WORK } from './work-in-box.ts';

/** Work is never thinner than this share of its load's radius, so that the work below a plane has no jumps. */
const THICKNESS = 1e-3;
/** The same for a lone point, as a share of its distance from the origin. */
const POINT_THICKNESS = 1e-6;

function marginOf(bounds: Box): number {
  const radius = radiusOf(bounds);
  return radius > 0 ? THICKNESS * radius : POINT_THICKNESS * (length(bounds.max) || 1);
}

export class WorkBvh {
  readonly #isWhole: boolean;
  readonly #nodes: Float64Array;
  readonly #portions: WorkInBox;

  /** `isWhole` is for content that is dealt out by its centres, rather than clipped. */
  constructor(loads: WorkItem[], isWhole: boolean) {
    this.#isWhole = isWhole;
    this.#nodes = new Float64Array(NODE_SIZE * Math.max(1, 2 * loads.length - 1));
    this.#portions = new WorkInBox(this.#nodes);
    const centres = new Float32Array(4 * loads.length);
    loads.forEach(({ bounds: { min, max } }, index) => {
      for (let axis = 0; axis < 3; axis++) centres[4 * index + axis] = (min[axis] + max[axis]) / 2;
    });
    const order = identityOrder(new Int32Array(loads.length));
    const fill = (node: number, first: number, count: number): void => {
      if (count === 1) return this.#fillLeaf(node, loads[order[first]]);
      const half = count >> 1;
      const second = node + 2 * half * NODE_SIZE;
      splitAt(centres, order, first, first + half, first + count);
      fill(node + NODE_SIZE, first, half);
      fill(second, first + half, count - half);
      this.#fillBranch(node, node + NODE_SIZE, second);
    };
    if (loads.length > 0) fill(0, 0, loads.length);
    else this.#nodes.fill(NaN, SEAT, SEAT + 6);
  }

  get work(): number {
    return this.#nodes[WORK];
  }

  extent(box: Box): Box {
    const [nodes, within, extent] = [this.#nodes, flatten(box), flatten(emptyBox())];
    const clip = this.#isWhole ? flatten(infiniteBox()) : within;
    this.#walk(within, 0, (node) => {
      const isLeaf = nodes[node + SECOND] === 0;
      let wouldGrow = false;
      for (let low = 0, high = 3; low < 3; low++, high++) {
        const from = Math.max(nodes[node + BOUNDS + low], clip[low]);
        const to = Math.min(nodes[node + BOUNDS + high], clip[high]);
        wouldGrow ||= from < extent[low] || to > extent[high];
        if (isLeaf) extent[low] = Math.min(extent[low], from);
        if (isLeaf) extent[high] = Math.max(extent[high], to);
      }
      return wouldGrow;
    });
    return unflatten(extent);
  }

  /** They last until the next call. */
  workInBox(box: Box): WorkInBox {
    const within = flatten(box);
    this.#portions.start(within);
    this.#walk(within, 0, (node) => !this.#portions.offer(node));
    return this.#portions;
  }

  /** Visits the nodes whose seats meet a box, and goes into those for which `visit` says so. */
  #walk(box: Float64Array, node: number, visit: (node: number) => boolean): void {
    const nodes = this.#nodes;
    for (let low = 0, high = 3; low < 3; low++, high++) {
      if (!(nodes[node + low] <= box[high] && nodes[node + high] >= box[low])) return;
    }
    if (!visit(node) || nodes[node + SECOND] === 0) return;
    this.#walk(box, node + NODE_SIZE, visit);
    this.#walk(box, nodes[node + SECOND], visit);
  }

  #fillLeaf(node: number, { bounds, centres, work }: WorkItem): void {
    const margin = marginOf(bounds);
    const write = (at: number, { min, max }: Box): void => {
      for (let axis = 0; axis < 3; axis++) {
        this.#nodes[at + axis] = min[axis] - margin;
        this.#nodes[at + 3 + axis] = max[axis] + margin;
      }
    };
    write(node + SEAT, (this.#isWhole && centres) || bounds);
    write(node + BOUNDS, bounds);
    this.#nodes[node + WORK] = work;
  }

  #fillBranch(node: number, one: number, other: number): void {
    const nodes = this.#nodes;
    for (const box of [SEAT, BOUNDS]) {
      for (let low = box, high = box + 3; low < box + 3; low++, high++) {
        nodes[node + low] = Math.min(nodes[one + low], nodes[other + low]);
        nodes[node + high] = Math.max(nodes[one + high], nodes[other + high]);
      }
    }
    nodes[node + WORK] = nodes[one + WORK] + nodes[other + WORK];
    nodes[node + SECOND] = other;
  }
}
