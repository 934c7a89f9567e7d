// Turns ranges into boxes. A k-d tree cuts space wherever two ranges meet, and gives the boxes' order from any eye.
// The tree's shape is kept with the task graph. Its planes and its order are brought up to date in every frame.
import { infiniteBox, splitBox, type Axis, type Box } from '../../common/geometry.ts';
import type { Content, CostModel } from '../../common/plan.ts';
import type { View } from '../../common/view.ts';
import type { Pair } from '../config/model.ts';

/** A convex part of space. No ray leaves it and enters it again, so its content can be blended before the rest. */
export interface KdNode {
  /** Its range, as two indices of edges; see `DrawSpec`. */
  readonly edgeRange: Pair;
  /** Its key in the `AxisHistory`. */
  readonly key: string;
  readonly parent?: KdNode;
  /** None, or the lower and the upper side of `plane`. */
  children: KdNode[];
  plane?: { fraction: number; axis: Axis; at: number };
  box: Box;
  /** The bounds of the content in `box`, once they have been asked for. */
  extent?: Box;
  /** Of two nodes that do not overlap, the one with the lower number is farther from the eye. */
  order: number;
}

/** The axis that each node was last cut on, by its content and edge range. It outlasts trees, so that pages stay put. */
export type AxisHistory = Map<string, Axis>;

/** A cut through a draw's range makes it two draws, which is worse than breaking up any number of merges. */
const DRAW_WEIGHT = 2 ** 20;

export class KdTree {
  readonly #root: KdNode;
  readonly #content: Content;
  #costModel?: CostModel;

  /** Each of `drawn` becomes one node if it can. So does each of `merged`, so that its parts can be blended early. */
  constructor(content: Content, lastEdge: number, drawn: Pair[], merged: Pair[]) {
    this.#content = content;
    const edges = [...new Set([0, lastEdge, ...drawn.flat()])].sort((a, b) => a - b);
    const penalties = cutPenalties(edges, drawn, merged);
    const build = (first: number, last: number, parent?: KdNode): KdNode => {
      const edgeRange: Pair = [edges[first], edges[last]];
      const [key, box] = [`${content} ${edgeRange.join(' ')}`, infiniteBox()];
      const node: KdNode = { edgeRange, key, parent, children: [], plane: undefined, box, extent: undefined, order: 0 };
      if (last - first > 1) {
        const middle = chooseCut(penalties, first, last);
        node.children = [build(first, middle, node), build(middle, last, node)];
      }
      return node;
    };
    this.#root = build(0, edges.length - 1);
  }

  /** The nodes that make up one of the drawn edge ranges: one, unless another draw overlaps it in part. */
  findNodes([first, last]: Pair): KdNode[] {
    const collect = (node: KdNode): KdNode[] => {
      const [from, to] = node.edgeRange;
      if (from >= last || to <= first) return [];
      return from >= first && to <= last ? [node] : node.children.flatMap(collect);
    };
    return collect(this.#root);
  }

  /** Moves the planes to this frame's edges, and sorts the nodes for its eye. A plane that need not move is kept. */
  update(edges: number[], costModel: CostModel, view: View, history: AxisHistory): void {
    const visit = (node: KdNode, order: number, hasMoved: boolean): void => {
      node.order = order;
      if (hasMoved) node.extent = undefined;
      if (node.children.length === 0) return;
      const low = node.children[0];
      const high = node.children[1];
      const from = edges[node.edgeRange[0]];
      const fraction = (edges[low.edgeRange[1]] - from) / (edges[node.edgeRange[1]] - from);
      if (hasMoved || node.plane?.fraction !== fraction) {
        const previous = history.get(node.key);
        const { axis, at } = costModel.cut(node.box, this.#content, fraction, previous);
        if (axis !== previous) history.set(node.key, axis);
        node.plane = { fraction, axis, at };
        [low.box, high.box] = splitBox(node.box, axis, at);
        hasMoved = true;
      }
      const { axis, at } = node.plane;
      const isLowBehind = view.orthographic ? view.forward[axis] < 0 : view.eye[axis] >= at;
      const back = isLowBehind ? low : high;
      visit(back, order, hasMoved);
      visit(isLowBehind ? high : low, order + back.edgeRange[1] - back.edgeRange[0], hasMoved);
    };
    visit(this.#root, 0, costModel !== this.#costModel);
    this.#costModel = costModel;
  }
}

/** For each edge, the weight of the distinct edge ranges that a cut there would break up. */
function cutPenalties(edges: number[], drawn: Pair[], merged: Pair[]): number[] {
  const indices = new Map(edges.map((edge, index) => [edge, index]));
  const changes = edges.map(() => 0);
  for (const [edgeRanges, weight] of [[drawn, DRAW_WEIGHT] as const, [merged, 1] as const])
    for (const edgeRange of new Map(edgeRanges.map((each) => [each.join(), each])).values()) {
      const [first, last] = edgeRange.map((edge) => indices.get(edge) ?? NaN);
      if (!(first < last)) continue;
      changes[first + 1] += weight;
      changes[last] -= weight;
    }
  let penalty = 0;
  return changes.map((change) => (penalty += change));
}

/** The edge with the least penalty, and of several such the one nearest the middle. */
function chooseCut(penalties: number[], first: number, last: number): number {
  const offCentre = (edge: number): number => Math.abs(2 * edge - first - last);
  let best = first + 1;
  for (let edge = first + 2; edge < last; edge++)
    if ((penalties[edge] - penalties[best] || offCentre(edge) - offCentre(best)) < 0) best = edge;
  return best;
}
