// What each drawing compound of a pass must draw, by its content, its strategy and what the scene holds.
import { infiniteBox, intersectRects, uniteRects, type Box, type Rect } from '../../common/geometry.ts';
import type { Content, CostModel } from '../../common/plan.ts';
import type { View } from '../../common/view.ts';
import { cutRect, createEdgeSnapper, rectKey, rectsOverlap, WHOLE, intervalLength } from '../unit-rect.ts';
import { groupBy } from '../../common/collections.ts';
import type { Pair } from '../config/model.ts';
import { ConfigError } from '../config-error.ts';
import { KdTree } from './kd-tree.ts';
import type { ActiveCompound } from './active-compounds.ts';
import type { BufferLayer, PassState } from './layers.ts';
import type { ChannelQueue, ChannelOp } from './channel-ops.ts';
import { drawsKind, type ContentKind } from './compound-tree.ts';

/** A draw, before its range has become a box. */
interface Demand {
  job: ActiveCompound;
  kind: BufferLayer['kind'];
  content: Content;
  range: Pair;
  rect: Rect;
}

export interface DrawSpec extends Demand {
  box: Box;
  cover: Pair;
}

/** Without `apart`, a channel draws both kinds of content in one go, clipped to its box. */
interface Manner extends Record<ContentKind, boolean> {
  apart: boolean;
}

const isWhole = ([from, to]: Pair): boolean => from === 0 && to === 1;

/** `steps` are those of one pass, in their order. */
export function ordersOf(
  steps: ChannelOp[],
  space: CostModel,
  viewOf: (job: ActiveCompound) => View,
): [DrawSpec[], PassState['needs']] {
  const jobs = steps.filter(({ kind: chore }) => chore === 'draw').map(({ job }) => job);
  const [opaque, transparent] = [space.cost('opaque') > 0, space.cost('transparent') > 0];
  const isAsked = jobs.some(({ node: branch }) => branch.content !== 'all' || branch.transparency);
  // With nothing transparent, whole pages and z-assembly spare holding a page twice, but a filter needs flat tiles.
  const apart = isAsked || (!transparent && new Set(jobs.map(({ grid }) => grid)).size === 1);
  const demands = jobs
    .flatMap((job) => demandsOf(job, { opaque, transparent, apart }, space))
    .filter(({ range }) => intervalLength(range) > 0);

  const snap = createEdgeSnapper();
  const orders = [...groupBy(demands, ({ kind, range }) => (isWhole(range) ? 'whole' : kind))].flatMap(
    ([kind, alike]) => {
      if (kind === 'whole' || kind === 'layered')
        return alike.map((demand): DrawSpec => {
          const range: Pair = [snap(demand.range[0]), snap(demand.range[1])];
          return { ...demand, range, cover: range, box: infiniteBox() };
        });
      const groups = kind === 'flat' ? mergedRangesOf(steps, alike) : [];
      return overlapping(alike).flatMap((rivals) => {
        const ranges = rivals.map(({ range }) => range);
        const tree = new KdTree(ranges, groups, rivals[0].content, space, viewOf(rivals[0].job));
        return rivals.flatMap((demand) =>
          tree
            .cellsOf(demand.range)
            .map(({ box, range, order }): DrawSpec => ({ ...demand, box, range, cover: order })),
        );
      });
    },
  );
  return [orders, { opaque: apart && opaque, ordered: transparent || (!apart && opaque) }];
}

function demandsOf(job: ActiveCompound, manner: Manner, space: CostModel): Demand[] {
  const { node: branch, rect, ranges: shares } = job;
  const { content, transparency } = branch;
  if (transparency === 'layered' && space.hasVolumes)
    throw new ConfigError(
      'the layered strategy draws surfaces only, and this scene has a volume; choose another transparency',
      branch.strategyRoot?.compound.place,
    );
  const isAlone = content === 'all' && !branch.drawsLate && isWhole(shares.opaque) && isWhole(shares.transparent);
  if (isAlone && transparency !== 'layered') return [{ job, kind: 'whole', content, range: WHOLE, rect }];
  if (!manner.apart) return [{ job, kind: 'flat', content, range: shares.transparent, rect }];
  const demands: Demand[] = [];
  if (manner.opaque && drawsKind(branch, 'opaque') && !branch.drawsLate)
    demands.push({ job, kind: 'opaque', content: 'opaque', range: shares.opaque, rect });
  if (manner.transparent && drawsKind(branch, 'transparent')) {
    const kind = transparency === 'layered' ? 'layered' : 'flat';
    const part = transparency === 'tiled' ? tileOf(job) : { range: shares.transparent, rect };
    demands.push({ job, kind, content: 'transparent', ...part });
  }
  return demands;
}

/** Under `tiled`, a channel draws all that the strategy's root has, and its share of that is a band of rows. */
function tileOf(job: ActiveCompound): Pick<Demand, 'range' | 'rect'> {
  let root = job;
  while (root.parent && root.node !== job.node.strategyRoot) root = root.parent;
  const range = root.ranges.transparent;
  const [from, to] = job.ranges.transparent.map((edge) => (edge - range[0]) / (intervalLength(range) || 1));
  return { range, rect: intersectRects(job.rect, cutRect(root.rect, [WHOLE, [from, to]])) };
}

/** Parts of the screen that share no pixel may cut space differently. */
function overlapping(demands: Demand[]): Demand[][] {
  let groups: { bounds: Rect; demands: Demand[] }[] = [];
  for (const alike of groupBy(demands, ({ rect }) => rectKey(rect)).values()) {
    const { rect } = alike[0];
    const met = groups.filter(({ bounds }) => rectsOverlap(bounds, rect));
    const bounds = met.reduce((united, group) => uniteRects(united, group.bounds), rect);
    groups = groups.filter((group) => !met.includes(group));
    groups.push({ bounds, demands: [...met.flatMap((group) => group.demands), ...alike] });
  }
  return groups.map((group) => group.demands);
}

/** The span of ranges that each assembly brings together, so that the boxes can follow the order of merging. */
function mergedRangesOf(steps: ChannelOp[], demands: Demand[]): Pair[] {
  const drawn = new Map(demands.map(({ job, range }) => [job, range]));
  const [held, sent] = [new Map<ChannelQueue, Pair>(), new Map<ActiveCompound, Pair>()];
  const merged: Pair[] = [];
  for (const { kind: chore, job, queue: lane, links: feeds } of steps) {
    const span: Pair = [...((chore !== 'clear' && held.get(lane)) || ([1, 0] as Pair))];
    const added = chore === 'draw' ? [drawn.get(job)] : feeds.map(({ producer }) => sent.get(producer));
    for (const range of added)
      if (range) [span[0], span[1]] = [Math.min(span[0], range[0]), Math.max(span[1], range[1])];
    held.set(lane, span);
    if (chore === 'assemble') merged.push(span);
    if (chore === 'readback') sent.set(job, span);
  }
  return merged;
}
