import { emptyBox, type Axis, type Box } from '../../common/geometry.ts';

/**
 * A node of a `WorkBvh` is a row of numbers, with these offsets. Its work box is where its work lies: a box that misses
 * that draws none of it, and a leaf's work fills it evenly. Its bounds hold all that it draws. Its first child is the
 * next row, and SECOND is the row of its second child, or 0 in a leaf.
 */
export const [WORK_BOX, BOUNDS, WORK, SECOND, NODE_SIZE] = [0, 6, 12, 13, 14];
const BISECTIONS = 28;

/** A box as six numbers, the lower corner first. */
export const flatten = ({ min, max }: Box): Float64Array =>
  Float64Array.of(min[0], min[1], min[2], max[0], max[1], max[2]);
export const unflatten = (b: Float64Array): Box => ({ min: [b[0], b[1], b[2]], max: [b[3], b[4], b[5]] });

/** The work inside one box: the branches that lie wholly in it, and parts of leaves. One object serves each query in turn. */
export class WorkInBox {
  work = 0;
  readonly #nodes: Float64Array;
  readonly #taken: Int32Array;
  readonly #works: Float64Array;
  #count = 0;
  #box = flatten(emptyBox());
  #bounds = flatten(emptyBox());

  constructor(nodes: Float64Array) {
    this.#nodes = nodes;
    this.#taken = new Int32Array(nodes.length / NODE_SIZE);
    this.#works = new Float64Array(this.#taken.length);
  }

  get bounds(): Box {
    return unflatten(this.#bounds);
  }

  start(box: Float64Array): void {
    this.work = this.#count = 0;
    this.#box = box;
    this.#bounds = flatten(emptyBox());
  }

  /** Takes a node that meets the box, or returns false if its children must be offered instead. */
  offer(node: number): boolean {
    const nodes = this.#nodes;
    const box = this.#box;
    let share = 1;
    for (let low = 0, high = 3; low < 3; low++, high++) {
      const inside = Math.min(nodes[node + high], box[high]) - Math.max(nodes[node + low], box[low]);
      share *= inside / (nodes[node + high] - nodes[node + low]);
    }
    const work = share * nodes[node + WORK];
    if (!(work > 0)) return true;
    if (share < 1 && nodes[node + SECOND] !== 0) return false;
    for (let low = 0, high = 3; low < 3; low++, high++) {
      this.#bounds[low] = Math.min(this.#bounds[low], Math.max(nodes[node + low], box[low]));
      this.#bounds[high] = Math.max(this.#bounds[high], Math.min(nodes[node + high], box[high]));
    }
    this.work += work;
    this.#add(node, work);
    return true;
  }

  /** The plane with a fraction of the work below it, by bisection. It can be asked once after each `start`. */
  findPlane(axis: Axis, fraction: number): number {
    const [nodes, taken, works] = [this.#nodes, this.#taken, this.#works];
    const [floor, ceiling] = [this.#bounds[axis], this.#bounds[3 + axis]];
    if (fraction <= 0 || fraction >= 1) return fraction <= 0 ? floor : ceiling;
    let [low, high, wanted] = [floor, ceiling, fraction * this.work];
    for (let round = 0; round < BISECTIONS; round++) {
      const middle = (low + high) / 2;
      let below = 0;
      let kept = 0;
      // A node that lies outside the interval is dropped, and a branch that the plane cuts is replaced by its children.
      for (let at = 0; at < this.#count; at++) {
        const node = taken[at];
        const from = Math.max(nodes[node + axis], floor);
        const to = Math.min(nodes[node + 3 + axis], ceiling);
        if (to <= low) wanted -= works[at];
        if (to <= low || from >= high) continue;
        if (from < middle && middle < to && nodes[node + SECOND] !== 0) {
          this.#add(node + NODE_SIZE, nodes[node + NODE_SIZE + WORK]);
          this.#add(nodes[node + SECOND], nodes[nodes[node + SECOND] + WORK]);
          continue;
        }
        if (middle > from) below += works[at] * Math.min(1, (middle - from) / (to - from));
        taken[kept] = node;
        works[kept++] = works[at];
      }
      this.#count = kept;
      if (below < wanted) low = middle;
      else high = middle;
    }
    return high;
  }

  #add(node: number, work: number): void {
    this.#taken[this.#count] = node;
    this.#works[this.#count++] = work;
  }
}
