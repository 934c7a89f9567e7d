// A bounding volume hierarchy over the work of one content, in a flat array. A frame may ask it about a thousand boxes.
import { infiniteBox, length, emptyBox, radiusOf, type Box } from '../../common/geometry.ts';
import { identityOrder, splitAt } from '../../scene/pages/median-split.ts';
import type { WorkItem } from './work-items.ts';
import { BOUNDS, flatten, NODE_SIZE, WorkInBox, WORK_BOX, SECOND, unflatten, WORK } from './work-in-box.ts';

/** Each item is widened by this share of its radius, so that the work below a plane is continuous for flat items too. */
const THICKNESS = 1e-3;
/** The same for a lone point, as a share of its distance from the origin. */
const POINT_THICKNESS = 1e-6;

function thicknessOf(bounds: Box): number {
  const radius = radiusOf(bounds);
  return radius > 0 ? THICKNESS * radius : POINT_THICKNESS * (length(bounds.max) || 1);
}

export class WorkBvh {
  readonly #drawsWholePages: boolean;
  readonly #nodes: Float64Array;
  readonly #inBox: WorkInBox;

  /** `drawsWholePages` is for content whose pages go to the box that holds their centre, unclipped. */
  constructor(items: WorkItem[], drawsWholePages: boolean) {
    this.#drawsWholePages = drawsWholePages;
    this.#nodes = new Float64Array(NODE_SIZE * Math.max(1, 2 * items.length - 1));
    this.#inBox = new WorkInBox(this.#nodes);
    const centres = new Float32Array(4 * items.length);
    items.forEach(({ bounds: { min, max } }, index) => {
      for (let axis = 0; axis < 3; axis++) centres[4 * index + axis] = (min[axis] + max[axis]) / 2;
    });
    const order = identityOrder(new Int32Array(items.length));
    const fill = (node: number, first: number, count: number): void => {
      if (count === 1) return this.#fillLeaf(node, items[order[first]]);
      const half = count >> 1;
      const second = node + 2 * half * NODE_SIZE;
      splitAt(centres, order, first, first + half, first + count);
      fill(node + NODE_SIZE, first, half);
      fill(second, first + half, count - half);
      this.#fillBranch(node, node + NODE_SIZE, second);
    };
    if (items.length > 0) fill(0, 0, items.length);
    else this.#nodes.fill(NaN, WORK_BOX, WORK_BOX + 6);
  }

  get work(): number {
    return this.#nodes[WORK];
  }

  extent(box: Box): Box {
    const [nodes, within, extent] = [this.#nodes, flatten(box), flatten(emptyBox())];
    const clip = this.#drawsWholePages ? flatten(infiniteBox()) : within;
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

  /** The result lasts until the next call. */
  workInBox(box: Box): WorkInBox {
    const within = flatten(box);
    this.#inBox.start(within);
    this.#walk(within, 0, (node) => !this.#inBox.offer(node));
    return this.#inBox;
  }

  /** Visits the nodes whose work boxes meet a box, and goes into those for which `visit` says so. */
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
    const margin = thicknessOf(bounds);
    const write = (at: number, { min, max }: Box): void => {
      for (let axis = 0; axis < 3; axis++) {
        this.#nodes[at + axis] = min[axis] - margin;
        this.#nodes[at + 3 + axis] = max[axis] + margin;
      }
    };
    write(node + WORK_BOX, (this.#drawsWholePages && centres) || bounds);
    write(node + BOUNDS, bounds);
    this.#nodes[node + WORK] = work;
  }

  #fillBranch(node: number, one: number, other: number): void {
    const nodes = this.#nodes;
    for (const box of [WORK_BOX, BOUNDS]) {
      for (let low = box, high = box + 3; low < box + 3; low++, high++) {
        nodes[node + low] = Math.min(nodes[one + low], nodes[other + low]);
        nodes[node + high] = Math.max(nodes[one + high], nodes[other + high]);
      }
    }
    nodes[node + WORK] = nodes[one + WORK] + nodes[other + WORK];
    nodes[node + SECOND] = other;
  }
}
