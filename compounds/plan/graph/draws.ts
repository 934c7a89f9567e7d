// Gives the draws of a pass their boxes, and makes the layer that each one draws.
import { groupBy } from '../../../common/collections.ts';
import { uniteRects, type Rect } from '../../../common/geometry.ts';
import type { Pair } from '../../config/model.ts';
import { rectKey, rectsOverlap } from '../../unit-rect.ts';
import type { ActiveCompound } from '../active-compounds.ts';
import type { DrawSpec, PassDraws } from '../draw-specs.ts';
import { KdTree, type KdNode } from '../kd-tree.ts';
import type { ChannelOp, ChannelQueue } from './channel-ops.ts';
import type { BufferLayer } from './layers.ts';
import { channelName, createRecipe } from './recipe.ts';

export interface DrawnLayer {
  spec: DrawSpec;
  layer: BufferLayer;
}

/** A k-d tree, with one of its draws, which tells its content and its eye. */
export interface PassKdTree {
  tree: KdTree;
  spec: DrawSpec;
}

/** `ops` are those of the same pass, in their order. */
export function createDrawnLayers(
  { specs, edges }: PassDraws,
  ops: ChannelOp[],
  screenCount: number,
): { draws: DrawnLayer[]; trees: PassKdTree[] } {
  const lastEdge = ({ content }: DrawSpec): number => edges[content].length - 1;
  const needsBox = (spec: DrawSpec): boolean =>
    spec.kind !== 'layered' && spec.edgeRange[1] - spec.edgeRange[0] < lastEdge(spec);

  const trees: PassKdTree[] = [];
  const kdNodes = new Map<DrawSpec, KdNode[]>();
  for (const [kind, ofKind] of groupBy(specs.filter(needsBox), (spec) => spec.kind)) {
    const merged = kind === 'flat' ? listMergedEdgeRanges(ops, ofKind) : [];
    for (const group of groupByOverlap(ofKind)) {
      const edgeRanges = group.map(({ edgeRange }) => edgeRange);
      const tree = new KdTree(group[0].content, lastEdge(group[0]), edgeRanges, merged);
      trees.push({ tree, spec: group[0] });
      for (const spec of group) kdNodes.set(spec, tree.findNodes(spec.edgeRange));
    }
  }

  const draws = specs.flatMap((spec) =>
    (kdNodes.get(spec) ?? [undefined]).map((kdNode): DrawnLayer => {
      const { compound, kind } = spec;
      const { worker, grid } = compound;
      const placement = { worker, channel: channelName(compound, screenCount), rect: grid.rectOf(spec.rect), compound };
      const recipe = createRecipe({ kind: 'draw', spec, kdNode }, placement, []);
      const [first, last] = kdNode?.edgeRange ?? spec.edgeRange;
      const cover: Pair[] = [[first / lastEdge(spec), last / lastEdge(spec)]];
      const layer = { kind, recipe, grid, cover, kdNode: kind === 'flat' ? kdNode : undefined, weight: 1, parts: [] };
      return { spec, layer };
    }),
  );
  return { draws, trees };
}

/** Draws that share pixels must cut space alike. Parts of the screen that share none may each have their own tree. */
function groupByOverlap(specs: DrawSpec[]): DrawSpec[][] {
  let groups: { bounds: Rect; specs: DrawSpec[] }[] = [];
  for (const sameRect of groupBy(specs, ({ rect }) => rectKey(rect)).values()) {
    const { rect } = sameRect[0];
    const met = groups.filter(({ bounds }) => rectsOverlap(bounds, rect));
    const bounds = met.reduce((united, group) => uniteRects(united, group.bounds), rect);
    groups = groups.filter((group) => !met.includes(group));
    groups.push({ bounds, specs: [...met.flatMap((group) => group.specs), ...sameRect] });
  }
  return groups.map((group) => group.specs);
}

/** The edge range that each assembly brings together, so that the k-d tree can follow the order of merging. */
function listMergedEdgeRanges(ops: ChannelOp[], specs: DrawSpec[]): Pair[] {
  const drawn = new Map(specs.map(({ compound, edgeRange }) => [compound, edgeRange]));
  const [held, sent] = [new Map<ChannelQueue, Pair>(), new Map<ActiveCompound, Pair>()];
  const merged: Pair[] = [];
  for (const { kind, compound, queue, links } of ops) {
    let [first, last] = (kind !== 'clear' && held.get(queue)) || [Infinity, -Infinity];
    const added = kind === 'draw' ? [drawn.get(compound)] : links.map(({ producer }) => sent.get(producer));
    for (const edgeRange of added)
      if (edgeRange) [first, last] = [Math.min(first, edgeRange[0]), Math.max(last, edgeRange[1])];
    held.set(queue, [first, last]);
    if (kind === 'assemble') merged.push([first, last]);
    if (kind === 'readback') sent.set(compound, [first, last]);
  }
  return merged;
}
