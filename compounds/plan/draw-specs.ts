// Step 2 of a frame: what each drawing compound must draw, given its content, its strategy and what the scene holds.
import type { Rect } from '../../common/geometry.ts';
import { lastAtOrBelow } from '../../common/math.ts';
import type { Content, CostModel } from '../../common/plan.ts';
import type { Pair } from '../config/model.ts';
import { ranged } from '../strategies/ranged.ts';
import { EDGE_TOLERANCE, WHOLE } from '../unit-rect.ts';
import type { ActiveCompound, EyePass } from './active-compounds.ts';
import { drawsKind } from './compound-tree.ts';

/**
 * How a tile is combined with others: `opaque` and `layered` ones merge by depth, and `flat` ones blend in the order
 * of their boxes. A `whole` one has all of the scene, and lacks only the background.
 */
export type LayerKind = 'opaque' | 'layered' | 'flat' | 'whole';

/** One draw of one compound. It becomes one draw task, or several if its range is more than one box. */
export interface DrawSpec {
  compound: ActiveCompound;
  kind: LayerKind;
  content: Content;
  /** In the destination's pixels. */
  rect: Rect;
  range: Pair;
  /** The ends of `range` as indices into its pass's `edges`. They stay the same while an equalizer moves the range. */
  edgeRange: Pair;
}

/** The layers that a finished pixel needs: a full set of opaque ones, and one of flat or layered ones. */
export interface RequiredLayers {
  opaque: boolean;
  blended: boolean;
}

export interface PassDraws {
  pass: EyePass;
  compounds: ActiveCompound[];
  specs: DrawSpec[];
  /** For each content, the distinct ends of the specs' ranges, from 0 up to 1. */
  edges: Record<Content, number[]>;
  required: RequiredLayers;
}

const isWhole = (range: Pair): boolean => range[0] === 0 && range[1] === 1;

export function specifyDraws(pass: EyePass, compounds: ActiveCompound[], costModel: CostModel): PassDraws {
  const drawing = compounds.filter(({ node }) => node.isDrawingLeaf || node.drawsAfterAssembly);
  const [hasOpaque, hasTransparent] = [costModel.cost('opaque') > 0, costModel.cost('transparent') > 0];
  // Without the keys `content` and `transparency`, a compound draws both kinds at once, clipped to its box. In a scene
  // with nothing transparent it draws whole pages instead, so that no page is held twice. That needs one grid for all,
  // since a filtered tile has no depth to merge by.
  const drawsKindsApart =
    drawing.some(({ node }) => node.content !== 'all' || node.strategy) ||
    (!hasTransparent && drawing.every(({ grid }) => grid === drawing[0].grid));

  const specs: DrawSpec[] = [];
  const add = (
    compound: ActiveCompound,
    kind: LayerKind,
    content: Content,
    range: Pair,
    rect = compound.rect,
  ): void => {
    if (range[0] < range[1]) specs.push({ compound, kind, content, rect, range, edgeRange: WHOLE });
  };
  for (const compound of drawing) {
    const { node, ranges } = compound;
    const strategy = node.strategy ?? ranged;
    const hasAll = node.content === 'all' && isWhole(ranges.opaque) && isWhole(ranges.transparent);
    if (hasAll && strategy.drawsWholeRangeAtOnce && !node.drawsAfterAssembly)
      add(compound, 'whole', hasTransparent ? 'all' : 'opaque', WHOLE);
    else if (!drawsKindsApart) add(compound, 'flat', 'all', ranges.transparent);
    else {
      if (hasOpaque && drawsKind(node, 'opaque') && !node.drawsAfterAssembly)
        add(compound, 'opaque', 'opaque', ranges.opaque);
      if (hasTransparent && drawsKind(node, 'transparent')) {
        const { kind, range, rect } = strategy.transparentDraw(compound, costModel);
        add(compound, kind, 'transparent', range, rect);
      }
    }
  }

  const edgesFor = (content: Content): number[] => assignSpans(specs.filter((spec) => spec.content === content));
  return {
    pass,
    compounds,
    edges: { opaque: edgesFor('opaque'), transparent: edgesFor('transparent'), all: edgesFor('all') },
    specs: specs.filter(({ edgeRange }) => edgeRange[0] < edgeRange[1]),
    required: { opaque: drawsKindsApart && hasOpaque, blended: hasTransparent || (!drawsKindsApart && hasOpaque) },
  };
}

/** Sets the edge range of each spec, and returns the edges that the edge ranges refer to. Ends that nearly meet are one edge. */
function assignSpans(specs: DrawSpec[]): number[] {
  const ends = new Float64Array(2 * specs.length + 1).fill(1);
  specs.forEach(({ range }, index) => {
    ends[2 * index] = range[0];
    ends[2 * index + 1] = range[1];
  });
  const edges = [0];
  ends.sort();
  for (let at = 0; at < ends.length; at++)
    if (ends[at] - edges[edges.length - 1] >= EDGE_TOLERANCE) edges.push(ends[at]);
  for (const spec of specs) spec.edgeRange = [lastAtOrBelow(edges, spec.range[0]), lastAtOrBelow(edges, spec.range[1])];
  edges[edges.length - 1] = 1;
  return edges;
}
