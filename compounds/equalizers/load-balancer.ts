// The load, tree and tile equalizers. They divide a compound's pixels or its range among the compounds below it, so
// that their workers are equally busy.
import { groupBy, sum } from '../../common/collections.ts';
import type { CostModel } from '../../common/plan.ts';
import { rangesWithin, type ActiveCompound, type WorkShare, type WorkSplit } from '../plan/active-compounds.ts';
import { CONTENT_KINDS, drawsKind, listDrawingLeaves } from '../plan/compound-tree.ts';
import type { CompoundNode, ContentKind } from '../plan/compound-tree.ts';
import { cutRect, interpolate } from '../unit-rect.ts';
import { computeBudgets } from './budgets.ts';
import type { CostFeedback, FrameCosts } from './frame-costs.ts';
import type { SplitRule } from './split-rule.ts';
import { Splitter, type SplitResult } from './splitter.ts';

/** A frame that costs this many times the estimate has compiled or uploaded something, unless the next one does too. */
const OUTLIER_FACTOR = 1.5;
/** The measurements are dropped when the cost model's estimate of the scene changes by this factor. */
const SCENE_CHANGE_FACTOR = 2;
/** Moving a band needs a new task graph, which is slow to build for many workers. So bands rest a frame for this many. */
const CHILDREN_PER_HELD_FRAME = 16;

/** Content that is divided as one: either both kinds together, or one kind. */
interface ContentSplit {
  kinds: ContentKind[];
  /** The cost model's estimate when it was set up. */
  estimate: number;
  splitter: Splitter;
  /** For each child, whether it draws any of this content. */
  isDrawnBy: boolean[];
  /** Bands of rows that stay as they are for some more frames. */
  held?: { result: SplitResult; frames: number };
}

export class LoadBalancer {
  readonly #owner: CompoundNode;
  readonly #rule: SplitRule;
  /** For each child, the kinds of content that are drawn below it. */
  readonly #kindsDrawn: ContentKind[][];
  readonly #splitsKindsApart: boolean;
  #contents: ContentSplit[] = [];
  /** For each child, the time that its worker spends on work that cannot move. Absent until a frame is measured. */
  #overheads?: number[];
  #ignoredLastFrame = false;
  /** See `BudgetsByContent`. */
  #boundary?: number;

  constructor(owner: CompoundNode, rule: SplitRule) {
    this.#owner = owner;
    this.#rule = rule;
    const leaves = rule.children.map(listDrawingLeaves);
    this.#kindsDrawn = leaves.map((below) =>
      CONTENT_KINDS.filter((kind) => below.some((leaf) => drawsKind(leaf, kind))),
    );
    this.#splitsKindsApart =
      rule.settings.mode === 'DB' && leaves.flat().some((leaf) => leaf.content !== 'all' || leaf.strategy);
  }

  /** `usages` says how much of its worker each child may use, and `workers` which worker that is. */
  split(
    compound: ActiveCompound,
    costModel: CostModel,
    usages: number[],
    workers: number[],
  ): [WorkSplit, CostFeedback] {
    this.#followScene(costModel);
    const contents = this.#contents;
    const ownCost = this.#owner.drawsAfterAssembly ? costModel.cost('transparent') : 0;
    const overheads =
      this.#overheads ?? shareOverheads(workers, (worker) => (worker === compound.worker ? ownCost : 0));
    const usable = this.#spareAssembler(usages);
    const byStrategy = this.#budgetsByStrategy(usable, overheads);
    const budgets = byStrategy ?? this.#proportionalBudgets(usable, overheads);
    const results = contents.map((content, index) => {
      if (content.held && content.held.frames-- > 0) return content.held.result;
      const shareMax = this.#shareMax(content, budgets[index], byStrategy !== undefined || ownCost > 0);
      const result = content.splitter.split(budgets[index], [compound.rect.width, compound.rect.height], shareMax);
      if (this.#standsForRows(content))
        content.held = { result, frames: Math.floor(usages.length / CHILDREN_PER_HELD_FRAME) };
      return result;
    });
    const feedback: CostFeedback = (costs) => {
      if (contents === this.#contents) this.#learn(costs, compound, results, workers);
    };
    return [this.#toWorkSplit(compound, results), feedback];
  }

  /** Starts afresh when a kind of content comes or goes, or its estimate changes much. */
  #followScene(costModel: CostModel): void {
    const { settings, children } = this.#rule;
    const present = CONTENT_KINDS.filter(
      (kind) => costModel.cost(kind) > 0 && this.#kindsDrawn.some((drawn) => drawn.includes(kind)),
    );
    const groups = this.#splitsKindsApart && present.length > 0 ? present.map((kind) => [kind]) : [[...CONTENT_KINDS]];
    const wanted = groups.map((kinds) => ({ kinds, estimate: sum(kinds.map((kind) => costModel.cost(kind))) || 1 }));
    const isSimilar = ({ kinds, estimate }: ContentSplit, index: number): boolean =>
      kinds.join() === wanted[index].kinds.join() &&
      Math.abs(Math.log(estimate / wanted[index].estimate)) < Math.log(SCENE_CHANGE_FACTOR);
    if (this.#contents.length === wanted.length && this.#contents.every(isSimilar)) return;
    this.#contents = wanted.map(({ kinds, estimate }) => ({
      kinds,
      estimate,
      splitter: new Splitter(settings, children.length, estimate),
      isDrawnBy: this.#kindsDrawn.map((drawn) => kinds.some((kind) => drawn.includes(kind))),
    }));
    this.#overheads = undefined;
    this.#ignoredLastFrame = false;
  }

  /** `assemble_only_limit`: with enough others to draw, a child on the compound's own channel only assembles. */
  #spareAssembler(usages: number[]): number[] {
    const { settings, children } = this.#rule;
    const total = sum(usages);
    const isSpared = (usage: number, index: number): boolean =>
      children[index].channel === this.#owner.channel &&
      total > usage &&
      total - usage >= (settings.assembleOnlyLimit ?? Infinity);
    return usages.map((usage, index) => (isSpared(usage, index) ? 0 : usage));
  }

  /** The budgets for each content, if the strategy divides them and every child can draw both kinds. */
  #budgetsByStrategy(usages: number[], overheads: number[]): number[][] | undefined {
    const { strategy } = this.#owner;
    const contents = this.#contents;
    if (!strategy?.splitBudgets || contents.length < 2 || contents.some(({ isDrawnBy }) => isDrawnBy.includes(false)))
      return undefined;
    const totals = contents.map(({ splitter }) => splitter.histogram.total);
    const budgets = computeBudgets(sum(totals), usagesFor(contents[0], usages), overheads);
    const { opaque, transparent, boundary } = strategy.splitBudgets(budgets, totals[0], this.#boundary);
    this.#boundary = boundary;
    return [opaque, transparent];
  }

  /** The budgets for each content, which bears a part of the overheads in proportion to its cost. */
  #proportionalBudgets(usages: number[], overheads: number[]): number[][] {
    const totalOfAll = sum(this.#contents.map(({ splitter }) => splitter.histogram.total));
    return this.#contents.map((content) => {
      const { total } = content.splitter.histogram;
      const borne = overheads.map((overhead) => (overhead * total) / totalOfAll);
      return computeBudgets(total, usagesFor(content, usages), borne);
    });
  }

  /** `share_limit`: the most of a range that one child may have. Where budgets differ on purpose, the largest counts. */
  #shareMax(content: ContentSplit, budgets: number[], isUneven: boolean): number {
    const { mode, shareLimit = Infinity } = this.#rule.settings;
    if (mode !== 'DB' || this.#standsForRows(content)) return Infinity;
    return shareLimit * (isUneven ? Math.max(...budgets) / sum(budgets) : 1 / budgets.filter(Boolean).length);
  }

  #standsForRows({ kinds }: ContentSplit): boolean {
    return (
      this.#rule.settings.mode === 'DB' && this.#owner.strategy?.balances === 'rows' && kinds.join() === 'transparent'
    );
  }

  #toWorkSplit({ rect, ranges }: ActiveCompound, results: SplitResult[]): WorkSplit {
    const { settings, children } = this.#rule;
    const [opaque, transparent = opaque] = results.map(({ areas }) => areas);
    const shareOf = (index: number): WorkShare =>
      settings.mode === 'DB'
        ? { rect, ranges: rangesWithin(ranges, { opaque: opaque[index][0], transparent: transparent[index][0] }) }
        : { rect: cutRect(rect, opaque[index]), ranges };
    const hasRows = this.#contents.some((content) => this.#standsForRows(content));
    const shares: WorkSplit['shares'] = new Map();
    children.forEach((child, index) => shares.set(child, shareOf(index)));
    return {
      shares,
      bandEdges: hasRows ? [...transparent.map(([range]) => range[0]), 1] : undefined,
    };
  }

  #learn(costs: FrameCosts, { pass }: ActiveCompound, results: SplitResult[], workers: number[]): void {
    const { settings, children } = this.#rule;
    const contents = this.#contents;
    const measured = contents.map(({ kinds }) =>
      children.map((child) => costs.drawingMs(child, contents.length > 1 ? kinds : CONTENT_KINDS, [pass.eye])),
    );
    const totalMs = sum(measured.map(sum));
    if (settings.damping >= 1 || totalMs === 0) return;
    const known = this.#overheads;
    const isOutlier =
      !known || totalMs > OUTLIER_FACTOR * sum(contents.map(({ splitter }) => splitter.histogram.total));
    this.#ignoredLastFrame = isOutlier && !this.#ignoredLastFrame;
    if (this.#ignoredLastFrame) return;
    // The first measurement replaces the cost model's estimate, which is in other units.
    const damping = known ? settings.damping : 0;
    // No content may come to cost nothing, or it would get no worker.
    const floorMs = totalMs / 1000 / children.length;
    for (const [index, { splitter }] of contents.entries()) {
      const floored = measured[index].map((ms) => ms + floorMs);
      splitter.learn(results[index], floored, damping);
    }
    const overheads = shareOverheads(workers, (worker) => costs.overheadMs(worker));
    this.#overheads = overheads.map((ms, index) => interpolate([ms, known?.[index] ?? ms], damping));
  }
}

/** Leaves out the children that do not draw a content. If that leaves none, all that do draw it get equal usage. */
function usagesFor({ isDrawnBy }: ContentSplit, usages: number[]): number[] {
  const able = usages.map((usage, index) => (isDrawnBy[index] ? usage : 0));
  return able.some(Boolean) ? able : isDrawnBy.map(Number);
}

/** Children on one worker share its overhead. */
function shareOverheads(workers: number[], overheadOf: (worker: number) => number): number[] {
  const children = groupBy(workers, (worker) => worker);
  return workers.map((worker) => overheadOf(worker) / (children.get(worker)?.length ?? 1));
}
