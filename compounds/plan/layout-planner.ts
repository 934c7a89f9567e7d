// A config with one layout chosen, ready to plan frames.
import type { FramePlan, FrameRequest, CostModel, Span } from '../../common/plan.ts';
import type { Config, ConfigLayout, Pipe } from '../config/model.ts';
import { joinScreens } from '../display/joined.ts';
import { listScreens, type Screen } from '../display/screens.ts';
import { FrameCosts } from '../equalizers/frame-costs.ts';
import { Equalizers, type WorkerMapping } from '../equalizers/equalizers.ts';
import type { ConfigError } from '../config-error.ts';
import { planFrame } from './frame.ts';
import type { WorkSplit, ActiveCompound } from './active-compounds.ts';
import { listNodes, resolveCompounds, type CompoundNode } from './compound-tree.ts';

export interface PlannedFrame {
  plan: FramePlan;
  /** Every compound that was active. */
  jobs: ActiveCompound[];
  /** For each draw and each merge, the compound that it is done for. */
  makers: (ActiveCompound | undefined)[];
  /** Teaches the equalizers what the plan has cost. */
  observe(spans: readonly Span[]): void;
}

export class LayoutPlanner {
  readonly config: Config;
  readonly screens: Screen[];
  /** The destination compounds of those screens. */
  readonly destinationNodes: CompoundNode[];
  /** The trees that those are in. */
  readonly roots: CompoundNode[];
  readonly #equalizers: Equalizers;

  constructor(config: Config, layout?: ConfigLayout, roots = resolveCompounds(config)) {
    this.config = config;
    this.screens = listScreens(config, roots, layout);
    this.destinationNodes = [...new Set(this.screens.flatMap(({ destinationNodes: tops }) => tops))];
    const rootOf = (branch: CompoundNode): CompoundNode => (branch.parent ? rootOf(branch.parent) : branch);
    this.roots = [...new Set(this.destinationNodes.map(rootOf))];
    this.#equalizers = new Equalizers(this.destinationNodes);
  }

  /** The pipes that have work to do. */
  get pipes(): Set<Pipe | undefined> {
    const working = this.destinationNodes
      .flatMap(listNodes)
      .filter((branch) => branch.ops.length > 0 || branch.destination === branch);
    return new Set(working.map(({ channel }) => channel?.window.pipe));
  }

  /** Throws a `Fault` if there can be no plan, and tells `report` of each part that the plan would lose. */
  plan(
    frame: number,
    request: FrameRequest,
    space: CostModel,
    staffing: WorkerMapping,
    report: (fault: ConfigError) => void,
  ): PlannedFrame {
    const { feedback: lessons, ...steering } = this.#equalizers.decide(frame, space, staffing);
    const jobs: ActiveCompound[] = [];
    const divide = (job: ActiveCompound): WorkSplit | undefined => {
      jobs.push(job);
      return steering.divide(job);
    };
    const { plan, makers } = planFrame({
      request,
      space,
      joined: joinScreens(this.screens, request.size),
      eyeBase: this.config.eyeBase,
      circumstances: { ...staffing, ...steering, divide, frame, resolution: request.resolution },
      report,
    });
    const observe = (spans: readonly Span[]): void => {
      // A part of a picture says little about the cost of the whole.
      if (lessons.length === 0 || request.scissor) return;
      const costs = new FrameCosts(plan.tasks, makers, spans);
      for (const lesson of lessons) lesson(costs);
    };
    return { plan: { ...plan, intervalMs: this.#equalizers.intervalMs }, jobs, makers, observe };
  }
}
