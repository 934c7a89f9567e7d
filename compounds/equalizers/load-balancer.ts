// The load, tree and tile equalizers: they deal a compound's pixels or range out to the compounds below it.
import type { CostModel } from '../../common/plan.ts';
import { interpolate, cutRect } from '../unit-rect.ts';
import { groupBy, sum } from '../../common/collections.ts';
import type { Pair, SplitEqualizer, Granularity } from '../config/model.ts';
import { rangesWithin, type WorkSplit, type ActiveCompound, type WorkShare } from '../plan/active-compounds.ts';
import {
  listDrawingLeaves,
  drawsKind,
  CONTENT_KINDS,
  type CompoundNode,
  type ContentKind,
} from '../plan/compound-tree.ts';
import { computeBudgets, splitBudgetsByContent } from './budgets.ts';
import type { FrameCosts, CostFeedback } from './frame-costs.ts';
import { Splitter, type SplitResult } from './splitter.ts';

/** A frame this much dearer than expected has compiled or uploaded something, unless the next one is as dear. */
const OUTLIER = 1.5;
/** What was learnt is dropped when the scene's estimated cost changes by this factor. */
const SCENE_CHANGE = 2;

export interface SplitRule {
  settings: SplitEqualizer;
  children: CompoundNode[];
}

/** The kinds of content that are cut as one. */
interface Line {
  kinds: ContentKind[];
  estimate: number;
  splitter: Splitter;
  /** Whether each taker draws any of it. */
  able: boolean[];
}

/** A queue of tiles or chunks is dealt ahead of the frame, by measured speed, as one block of neighbours a leaf. */
const queueDeal = (size: Granularity, takers: CompoundNode[]): SplitRule => ({
  settings: { kind: 'load', mode: typeof size === 'number' ? 'DB' : '2D', damping: 0.5, boundary: size },
  children: takers,
});

/** The deal that a compound's equalizers or its queue ask for. */
export function findSplitRule(branch: CompoundNode): SplitRule | undefined {
  const { equalizers, outputQueue } = branch.compound;
  const equalizer = equalizers.findLast(({ kind }) => kind === 'load' || kind === 'tree' || kind === 'tile');
  if (!equalizer && !outputQueue) return undefined;
  const leaves = branch.children.flatMap(listDrawingLeaves);
  let deal: SplitRule | undefined;
  if (equalizer?.kind === 'tile') deal = queueDeal(equalizer.size, leaves);
  else if (equalizer?.kind === 'load' || equalizer?.kind === 'tree')
    deal = { settings: equalizer, children: branch.children.filter((child) => listDrawingLeaves(child).length > 0) };
  else if (outputQueue) {
    const takers = leaves.filter(({ compound }) => compound.inputQueue?.name === outputQueue.name);
    deal = queueDeal(outputQueue.size, takers);
  }
  return deal?.children.length ? deal : undefined;
}

export class LoadBalancer {
  readonly #owner: CompoundNode;
  readonly #deal: SplitRule;
  readonly #leaves: CompoundNode[][];
  #lines: Line[] = [];
  /** For each taker, the time that its worker spends on work that cannot move. */
  #overheads?: number[];
  #skippedLast = false;
  #straddler = -1;

  constructor(owner: CompoundNode, deal: SplitRule) {
    this.#owner = owner;
    this.#deal = deal;
    this.#leaves = deal.children.map(listDrawingLeaves);
  }

  /** `usages` and `workers` have an entry for each taker. */
  divide(job: ActiveCompound, space: CostModel, usages: number[], workers: number[]): [WorkSplit, CostFeedback] {
    this.#followScene(space);
    const lines = this.#lines;
    const lateCost = this.#owner.drawsLate ? space.cost('transparent') : 0;
    const overheads = this.#overheads ?? shareByWorker(workers, (worker) => (worker === job.worker ? lateCost : 0));
    const isLaidEndToEnd = this.#owner.transparency === 'channels' && lines.length === 2 && lines.every(isForAll);
    const budgets = this.#budgets(this.#spareAssembler(usages), overheads, isLaidEndToEnd);
    const splits = lines.map(({ splitter, kinds }, line) => {
      const widthMax = this.#widthMax(kinds, budgets[line], isLaidEndToEnd || lateCost > 0);
      return splitter.split(budgets[line], [job.rect.width, job.rect.height], widthMax);
    });
    const lesson: CostFeedback = (costs) => {
      if (lines === this.#lines) this.#learn(costs, job, splits, workers);
    };
    return [this.#divisionOf(job, splits), lesson];
  }

  /** The most of a range that one taker may have. Where budgets are uneven on purpose, it follows the largest. */
  #widthMax(kinds: ContentKind[], budgets: number[], isUneven: boolean): number {
    const { mode, shareLimit = Infinity } = this.#deal.settings;
    if (mode !== 'DB' || this.#isTiles(kinds)) return Infinity;
    return shareLimit * (isUneven ? Math.max(...budgets) / sum(budgets) : 1 / budgets.filter(Boolean).length);
  }

  #divisionOf({ rect, ranges: shares }: ActiveCompound, splits: SplitResult[]): WorkSplit {
    const { settings, children: takers } = this.#deal;
    const [opaque, transparent = opaque] = splits.map(({ areas }) => areas.map(([range]) => range));
    const portionOf = (index: number): WorkShare =>
      settings.mode === 'DB'
        ? { rect, ranges: rangesWithin(shares, { opaque: opaque[index], transparent: transparent[index] }) }
        : { rect: cutRect(rect, splits[0].areas[index]), ranges: shares };
    return {
      shares: new Map(takers.map((taker, index) => [taker, portionOf(index)])),
      rows: this.#lines.some(({ kinds }) => this.#isTiles(kinds)) ? rowsOf(transparent) : undefined,
    };
  }

  /** Whether a line's ranges stand for the screen tiles of the `tiled` strategy. */
  #isTiles(kinds: ContentKind[]): boolean {
    return this.#deal.settings.mode === 'DB' && this.#owner.transparency === 'tiled' && kinds.join() === 'transparent';
  }

  #followScene(space: CostModel): void {
    const { settings, children: takers } = this.#deal;
    const leaves = this.#leaves.flat();
    const present = CONTENT_KINDS.filter(
      (kind) => space.cost(kind) > 0 && leaves.some((leaf) => drawsKind(leaf, kind)),
    );
    const isApart = settings.mode === 'DB' && leaves.some((leaf) => leaf.content !== 'all' || leaf.transparency);
    const wanted = (isApart && present.length > 0 ? present.map((kind) => [kind]) : [[...CONTENT_KINDS]]).map(
      (kinds) => ({
        kinds,
        estimate: sum(kinds.map((kind) => space.cost(kind))) || 1,
      }),
    );
    const isLike = ({ kinds, estimate }: Line, index: number): boolean =>
      kinds.join() === wanted[index].kinds.join() &&
      Math.abs(Math.log(estimate / wanted[index].estimate)) < Math.log(SCENE_CHANGE);
    if (this.#lines.length === wanted.length && this.#lines.every(isLike)) return;
    this.#lines = wanted.map(({ kinds, estimate }) => ({
      kinds,
      estimate,
      splitter: new Splitter(settings, takers.length, estimate),
      able: this.#leaves.map((below) => below.some((leaf) => kinds.some((kind) => drawsKind(leaf, kind)))),
    }));
    this.#overheads = undefined;
    this.#skippedLast = false;
  }

  /** With enough others to draw, a taker on the compound's own channel only assembles. */
  #spareAssembler(usages: number[]): number[] {
    const { settings, children: takers } = this.#deal;
    const total = sum(usages);
    const isSpared = (usage: number, index: number): boolean =>
      takers[index].channel === this.#owner.channel &&
      total > usage &&
      total - usage >= (settings.assembleOnlyLimit ?? Infinity);
    return usages.map((usage, index) => (isSpared(usage, index) ? 0 : usage));
  }

  /** One list for each line. */
  #budgets(usages: number[], overheads: number[], isLaidEndToEnd: boolean): number[][] {
    const totals = this.#lines.map(({ splitter }) => splitter.histogram.total);
    const usagesFor = ({ able }: Line): number[] => {
      const fit = usages.map((usage, index) => (able[index] ? usage : 0));
      return fit.some(Boolean) ? fit : able.map(Number);
    };
    if (!isLaidEndToEnd)
      return this.#lines.map((line, index) => {
        const parts = overheads.map((overhead) => (overhead * totals[index]) / sum(totals));
        return computeBudgets(totals[index], usagesFor(line), parts);
      });
    const budgets = computeBudgets(sum(totals), usagesFor(this.#lines[0]), overheads);
    const [opaque, transparent] = splitBudgetsByContent(budgets, totals[0], this.#straddler);
    this.#straddler = opaque.findIndex((budget, index) => budget > 0 && transparent[index] > 0);
    return [opaque, transparent];
  }

  #learn(costs: FrameCosts, { pass }: ActiveCompound, splits: SplitResult[], workers: number[]): void {
    const { settings, children: takers } = this.#deal;
    const lines = this.#lines;
    const measured = lines.map(({ kinds }) =>
      takers.map((taker) => costs.drawingMs(taker, lines.length > 1 ? kinds : CONTENT_KINDS, [pass.eye])),
    );
    if (settings.damping >= 1 || sum(measured.flat()) === 0) return;
    const known = this.#overheads;
    const expected = sum(lines.map(({ splitter }) => splitter.histogram.total));
    const isSuspect = !known || sum(measured.flat()) > OUTLIER * expected;
    this.#skippedLast = isSuspect && !this.#skippedLast;
    if (this.#skippedLast) return;
    // The first measurement replaces an estimate in other units, so nothing of that may stay.
    const damping = known ? settings.damping : 0;
    const floor = sum(measured.flat()) / 1000 / takers.length;
    for (const [index, { splitter }] of lines.entries())
      splitter.learn(
        splits[index],
        measured[index].map((ms) => ms + floor),
        damping,
      );
    this.#overheads = shareByWorker(workers, (worker) => costs.overheadMs(worker)).map((ms, index) =>
      interpolate([ms, known?.[index] ?? ms], damping),
    );
  }
}

const isForAll = ({ able }: Line): boolean => able.every(Boolean);

/** Takers on one worker share its overhead. */
function shareByWorker(workers: number[], overheadOf: (worker: number) => number): number[] {
  const sharers = groupBy(workers, (worker) => worker);
  return workers.map((worker) => overheadOf(worker) / (sharers.get(worker)?.length ?? 1));
}

/** Takes the edges of equal bands to those of `bands`. */
function rowsOf(bands: Pair[]): ActiveCompound['rows'] {
  return (fraction) => {
    const place = Math.min(1, Math.max(0, fraction)) * bands.length;
    const band = Math.round(place);
    if (Math.abs(place - band) < 0.01) return band < bands.length ? bands[band][0] : 1;
    return interpolate(bands[Math.floor(place)], place % 1);
  };
}
