// All equalizers of a config, and what they have learnt.
import type { CostModel } from '../../common/plan.ts';
import { getOrInsert, sum } from '../../common/collections.ts';
import type { EyeName } from '../config/model.ts';
import { isActive, type ActivationContext, type WorkSplit, type ActiveCompound } from '../plan/active-compounds.ts';
import { listNodes, listDrawingLeaves, type CompoundNode } from '../plan/compound-tree.ts';
import { LoadBalancer, findSplitRule, type SplitRule } from './load-balancer.ts';
import type { CostFeedback } from './frame-costs.ts';
import { FramerateEqualizer } from './framerate.ts';
import { DfrEqualizer } from './dfr.ts';
import { ViewEqualizer } from './views.ts';

/** Who does the work of each compound in one frame. */
export interface WorkerMapping {
  workerOf(branch: CompoundNode): number;
  /** False if its own pipe is lost and another stands in. */
  isRunning(branch: CompoundNode): boolean;
}

export interface EqualizerDecisions extends Pick<ActivationContext, 'divide' | 'zoomOf'> {
  /** Grows as the frame is planned. */
  feedback: CostFeedback[];
}

export class Equalizers {
  readonly #deals = new Map<CompoundNode, { deal: SplitRule; balancers: Map<EyeName, LoadBalancer> }>();
  readonly #resolutions = new Map<CompoundNode, DfrEqualizer>();
  readonly #pacers: FramerateEqualizer[] = [];
  readonly #views = new Map<CompoundNode, { balancer: ViewEqualizer; destinations: CompoundNode[] }>();

  /** `tops` are the destination compounds that are shown. */
  constructor(tops: CompoundNode[]) {
    for (const branch of tops.flatMap(listNodes)) {
      const deal = findSplitRule(branch);
      if (deal) this.#deals.set(branch, { deal, balancers: new Map() });
      const resolution = branch.compound.equalizers.find((equalizer) => equalizer.kind === 'DFR');
      if (resolution) this.#resolutions.set(branch, new DfrEqualizer(branch, resolution));
      if (branch.compound.equalizers.some(({ kind }) => kind === 'framerate'))
        this.#pacers.push(new FramerateEqualizer(branch));
    }
    for (const top of tops)
      if (top.parent?.compound.equalizers.some(({ kind }) => kind === 'view'))
        getOrInsert(this.#views, top.parent, () => ({
          balancer: new ViewEqualizer(),
          destinations: [],
        })).destinations.push(top);
  }

  get intervalMs(): number | undefined {
    return Math.max(0, ...this.#pacers.map(({ intervalMs }) => intervalMs)) || undefined;
  }

  decide(frame: number, space: CostModel, staffing: WorkerMapping): EqualizerDecisions {
    const lessons = this.#pacers.map(({ feedback: lesson }) => lesson);
    const lent = new Map<CompoundNode, number>();
    for (const { balancer, destinations } of this.#views.values()) {
      const [usages, lesson] = balancer.assignUsage(destinations, (leaf) => staffing.isRunning(leaf));
      for (const [leaf, usage] of usages) lent.set(leaf, usage);
      lessons.push(lesson);
    }
    const usageOf = (taker: CompoundNode): number => {
      if (!staffing.isRunning(taker)) return 0;
      const loans = lent.size > 0 ? listDrawingLeaves(taker).flatMap((leaf) => lent.get(leaf) ?? []) : [];
      return loans.length > 0 ? sum(loans) : 1;
    };

    const divide = (job: ActiveCompound): WorkSplit | undefined => {
      const { node: branch, pass, rect } = job;
      // The samples of a frame are cut alike, and their costs come as one.
      const learns = pass.grid.sample[0] === 0;
      const resolution = this.#resolutions.get(branch);
      if (resolution && learns) lessons.push(resolution.feedbackFor(Math.min(rect.width, rect.height)));
      const dealt = this.#deals.get(branch);
      if (!dealt) return undefined;
      const { deal, balancers } = dealt;
      const active = deal.children.map((taker) => isActive(taker, pass.eye, frame));
      const usages = deal.children.map((taker, index) => (active[index] ? usageOf(taker) : 0));
      const workers = deal.children.map((taker) => staffing.workerOf(taker));
      const balancer = getOrInsert(balancers, pass.eye, () => new LoadBalancer(branch, deal));
      const [division, lesson] = balancer.divide(
        job,
        space,
        usages.some(Boolean) ? usages : active.map(Number),
        workers,
      );
      if (learns) lessons.push(lesson);
      return division;
    };

    const zoomOf: EqualizerDecisions['zoomOf'] = (branch) => {
      const zoom = this.#resolutions.get(branch)?.zoom;
      return zoom === undefined ? undefined : [zoom, zoom];
    };
    return { feedback: lessons, divide, zoomOf };
  }
}
