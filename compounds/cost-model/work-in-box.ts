import { emptyBox, type Axis, type Box } from '../../common/geometry.ts';

/**
 * A node of a workload's tree is a row of numbers. Its seat is where its work is, and a box that misses that draws
 * none of it; a leaf's work fills its seat evenly. Its first child is the next row, and SECOND is 0 in a leaf.
 */
export const [SEAT, BOUNDS, WORK, SECOND, NODE_SIZE] = [0, 6, 12, 13, 14];
const BISECTIONS = 28;

/** A box as six numbers, the lower corner first. */
export const flatten = ({ min, max }: Box): Float64Array =>
  Float64Array.of(min[0], min[1], min[2], max[0], max[1], max[2]);
export const unflatten = (b: Float64Array): Box => ({ min: [b[0], b[1], b[2]], max: [b[3], b[4], b[5]] });

/** The work inside one box: branches that lie wholly in it, and parts of leaves. */
export class WorkInBox {
  work = 0;
  readonly #nodes: Float64Array;
  readonly #members: Int32Array;
  readonly #works: Float64Array;
  #count = 0;
  #box = flatten(emptyBox());
  #around = flatten(emptyBox());

  constructor(nodes: Float64Array) {
    this.#nodes = nodes;
    this.#members = new Int32Array(nodes.length / NODE_SIZE);
    this.#works = new Float64Array(this.#members.length);
  }

  get around(): Box {
    return unflatten(this.#around);
  }

  start(box: Float64Array): void {
    this.work = this.#count = 0;
    this.#box = box;
    this.#around = flatten(emptyBox());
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
      this.#around[low] = Math.min(this.#around[low], Math.max(nodes[node + low], box[low]));
      this.#around[high] = Math.max(this.#around[high], Math.min(nodes[node + high], box[high]));
    }
    this.work += work;
    this.#add(node, work);
    return true;
  }

  /** The plane with a fraction of the work below it, by bisection. It uses the portions up. */
  planeAt(axis: Axis, fraction: number): number {
    const [nodes, members, works] = [this.#nodes, this.#members, this.#works];
    const [floor, ceiling] = [this.#around[axis], this.#around[3 + axis]];
    if (fraction <= 0 || fraction >= 1) return fraction <= 0 ? floor : ceiling;
    let [low, high, wanted] = [floor, ceiling, fraction * this.work];
    for (let round = 0; round < BISECTIONS; round++) {
      const middle = (low + high) / 2;
      let below = 0;
      let kept = 0;
      // What is settled drops out, and a branch that the plane goes through gives way to its children.
      for (let at = 0; at < this.#count; at++) {
        const node = members[at];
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
        members[kept] = node;
        works[kept++] = works[at];
      }
      this.#count = kept;
      if (below < wanted) low = middle;
      else high = middle;
    }
    return high;
  }

  #add(node: number, work: number): void {
    this.#members[this.#count] = node;
    this.#works[this.#count++] = work;
  }
}
