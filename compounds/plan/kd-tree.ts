// A range is a box: a k-d tree cuts space where the ranges meet, and gives the boxes' order from any eye.
import { infiniteBox, splitBox, type Box } from '../../common/geometry.ts';
import type { Content, CostModel } from '../../common/plan.ts';
import type { View } from '../../common/view.ts';
import { createEdgeSnapper, WHOLE } from '../unit-rect.ts';
import type { Pair } from '../config/model.ts';

export interface KdRegion {
  box: Box;
  range: Pair;
  /** Its stretch of the order from back (0) to front (1). Cells that meet here have nothing between them. */
  order: Pair;
}

/** The cell between two of the tree's edges. */
interface TreeNode extends KdRegion {
  first: number;
  last: number;
  sides: TreeNode[];
}

/** Cutting through a range makes its channel draw twice, which is worse than any number of late merges. */
const RANGE_WEIGHT = 2 ** 20;

export class KdTree {
  readonly #snap = createEdgeSnapper();
  readonly #edges: number[];
  readonly #indexOfEdge: Map<number, number>;
  /** For each edge, how much a cut there would break up. */
  readonly #crossings: number[];
  readonly #root: TreeNode;

  /** `groups` are ranges that are merged on the way. Each becomes one box if it can, so that its parts blend early. */
  constructor(ranges: Pair[], groups: Pair[], content: Content, space: CostModel, view: View) {
    this.#edges = [...new Set([WHOLE, ...ranges].flat().map(this.#snap))].toSorted((a, b) => a - b);
    this.#indexOfEdge = new Map(this.#edges.map((edge, index) => [edge, index]));
    const changes = this.#edges.map(() => 0);
    for (const [spans, weight] of [[ranges, RANGE_WEIGHT] as const, [groups, 1] as const])
      for (const [first, last] of this.#distinct(spans)) {
        changes[first + 1] += weight;
        changes[last] -= weight;
      }
    let crossing = 0;
    this.#crossings = changes.map((change) => (crossing += change));

    const cellCount = this.#edges.length - 1;
    const grow = (box: Box, first: number, last: number, behind: number): TreeNode => {
      const range: Pair = [this.#edges[first], this.#edges[last]];
      const order: Pair = [behind / cellCount, (behind + last - first) / cellCount];
      if (last - first === 1) return { box, range, order, first, last, sides: [] };
      const middle = this.#bestCut(first, last);
      const { axis, at } = space.cut(box, content, (this.#edges[middle] - range[0]) / (range[1] - range[0]));
      const [low, high] = splitBox(box, axis, at);
      const isLowBehind = view.orthographic ? view.forward[axis] < 0 : view.eye[axis] >= at;
      const sides = [
        grow(low, first, middle, isLowBehind ? behind : behind + last - middle),
        grow(high, middle, last, isLowBehind ? behind + middle - first : behind),
      ];
      return { box, range, order, first, last, sides };
    };
    this.#root = grow(infiniteBox(), 0, cellCount, 0);
  }

  /** The boxes of one of the tree's ranges: one, unless it overlaps another range in part. */
  cellsOf(range: Pair): KdRegion[] {
    const [first, last] = this.#indices(range);
    const collect = (node: TreeNode): KdRegion[] => {
      if (node.first >= last || node.last <= first) return [];
      return node.first >= first && node.last <= last ? [node] : node.sides.flatMap(collect);
    };
    return first < last ? collect(this.#root) : [];
  }

  #indices(range: Pair): number[] {
    return range.map((edge) => this.#indexOfEdge.get(this.#snap(edge)) ?? NaN);
  }

  #distinct(ranges: Pair[]): number[][] {
    const spans = ranges.map((range) => this.#indices(range)).filter(([first, last]) => first < last);
    return [...new Map(spans.map((span) => [span.join(), span])).values()];
  }

  /** The edge that breaks up the least, and of those the one nearest the middle. */
  #bestCut(first: number, last: number): number {
    const offCentre = (edge: number): number => Math.abs(2 * edge - first - last);
    let best = first + 1;
    for (let edge = first + 2; edge < last; edge++)
      if ((this.#crossings[edge] - this.#crossings[best] || offCentre(edge) - offCentre(best)) < 0) best = edge;
    return best;
  }
}
