// All equalizers of a layout. They decide before each frame, and learn from its costs after it.
import { getOrInsert, groupBy, sum } from '../../common/collections.ts';
import type { CostModel } from '../../common/plan.ts';
import type { Equalizer, EyeName } from '../config/model.ts';
import { isActive, type ActivationContext } from '../plan/active-compounds.ts';
import { listDrawingLeaves, listNodes, type CompoundNode } from '../plan/compound-tree.ts';
import { DfrEqualizer } from './dfr.ts';
import type { CostFeedback } from './frame-costs.ts';
import { FramerateEqualizer } from './framerate.ts';
import { LoadBalancer } from './load-balancer.ts';
import { findSplitRule, type SplitRule } from './split-rule.ts';
import { ViewEqualizer } from './views.ts';

/** Which worker does each compound's work. */
export interface WorkerMapping {
  workerOf: (node: CompoundNode) => number;
  /** False if the worker of its own pipe is lost, and a busy one stands in. */
  isRunning: (node: CompoundNode) => boolean;
}

export interface EqualizerDecisions extends Pick<ActivationContext, 'split' | 'zoomOf'> {
  /** It grows while the frame is planned. */
  feedback: CostFeedback[];
}

const hasEqualizer = (node: CompoundNode, wanted: Equalizer['kind']): boolean =>
  node.compound.equalizers.some(({ kind }) => kind === wanted);

export class Equalizers {
  readonly #splits = new Map<CompoundNode, { rule: SplitRule; balancers: Map<EyeName, LoadBalancer> }>();
  readonly #dfrs = new Map<CompoundNode, DfrEqualizer>();
  readonly #framerates: FramerateEqualizer[] = [];
  readonly #views: ViewEqualizer[] = [];

  /** `destinations` are the destination compounds that are shown. */
  constructor(destinations: CompoundNode[]) {
    for (const node of destinations.flatMap(listNodes)) {
      const rule = findSplitRule(node);
      if (rule) this.#splits.set(node, { rule, balancers: new Map() });
      const dfr = node.compound.equalizers.find((equalizer) => equalizer.kind === 'DFR');
      if (dfr) this.#dfrs.set(node, new DfrEqualizer(node, dfr));
      if (hasEqualizer(node, 'framerate')) this.#framerates.push(new FramerateEqualizer(node));
    }
    for (const [parent, siblings] of groupBy(destinations, (node) => node.parent))
      if (parent && hasEqualizer(parent, 'view')) this.#views.push(new ViewEqualizer(siblings));
  }

  /** The least time between two frames, if a framerate equalizer asks for one. */
  get intervalMs(): number | undefined {
    return Math.max(0, ...this.#framerates.map(({ intervalMs }) => intervalMs)) || undefined;
  }

  decide(frame: number, costModel: CostModel, { workerOf, isRunning }: WorkerMapping): EqualizerDecisions {
    const feedback = this.#framerates.map((equalizer) => equalizer.feedback);
    const leafUsages = new Map<CompoundNode, number>();
    for (const equalizer of this.#views) {
      const [usages, learn] = equalizer.assignUsage(isRunning);
      for (const [leaf, usage] of usages) leafUsages.set(leaf, usage);
      feedback.push(learn);
    }
    const usageOf = (child: CompoundNode): number => {
      if (!isRunning(child)) return 0;
      const assigned =
        leafUsages.size > 0 ? listDrawingLeaves(child).flatMap((leaf) => leafUsages.get(leaf) ?? []) : [];
      return assigned.length > 0 ? sum(assigned) : 1;
    };

    const split: EqualizerDecisions['split'] = (compound) => {
      const { node, pass, rect } = compound;
      const dfr = this.#dfrs.get(node);
      if (dfr) feedback.push(dfr.feedbackFor(Math.min(rect.width, rect.height)));
      const found = this.#splits.get(node);
      if (!found) return undefined;
      const { rule, balancers } = found;
      const active = rule.children.map((child) => isActive(child, pass.eye, frame));
      const running = rule.children.map((child, index) => (active[index] ? usageOf(child) : 0));
      const usages = running.some(Boolean) ? running : active.map(Number);
      const balancer = getOrInsert(balancers, pass.eye, () => new LoadBalancer(node, rule));
      const [workSplit, learn] = balancer.split(compound, costModel, usages, rule.children.map(workerOf));
      feedback.push(learn);
      return workSplit;
    };

    const zoomOf: EqualizerDecisions['zoomOf'] = (node) => {
      const zoom = this.#dfrs.get(node)?.zoom;
      return zoom === undefined ? undefined : [zoom, zoom];
    };
    return { feedback, split, zoomOf };
  }
}
