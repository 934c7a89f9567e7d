// A config with one layout chosen, ready to plan frames.
import type { FramePlan, FrameRequest, Space, Span } from '../../common/plan.ts';
import type { Config, Layout, Pipe } from '../config/model.ts';
import { joinScreens } from '../display/joined.ts';
import { screensOf, type Screen } from '../display/screens.ts';
import { Costs } from '../equalizers/costs.ts';
import { Equalizers, type Staffing } from '../equalizers/equalizers.ts';
import type { Fault } from '../fault.ts';
import { planFrame } from './frame.ts';
import type { Division, Job } from './jobs.ts';
import { branchesOf, growTrees, type Branch } from './tree.ts';

export interface Planned {
  plan: FramePlan;
  /** Every compound that was active. */
  jobs: Job[];
  /** For each draw and each merge, the compound that it is done for. */
  makers: (Job | undefined)[];
  /** Teaches the equalizers what the plan has cost. */
  observe(spans: readonly Span[]): void;
}

export class Show {
  readonly config: Config;
  readonly screens: Screen[];
  /** The destination compounds of those screens. */
  readonly tops: Branch[];
  /** The trees that those are in. */
  readonly roots: Branch[];
  readonly #equalizers: Equalizers;

  constructor(config: Config, layout?: Layout, roots = growTrees(config)) {
    this.config = config;
    this.screens = screensOf(config, roots, layout);
    this.tops = [...new Set(this.screens.flatMap(({ tops }) => tops))];
    const rootOf = (branch: Branch): Branch => (branch.parent ? rootOf(branch.parent) : branch);
    this.roots = [...new Set(this.tops.map(rootOf))];
    this.#equalizers = new Equalizers(this.tops);
  }

  /** The pipes that have work to do. */
  get pipes(): Set<Pipe | undefined> {
    const working = this.tops.flatMap(branchesOf).filter((branch) => branch.chores.length > 0 || branch.top === branch);
    return new Set(working.map(({ channel }) => channel?.window.pipe));
  }

  /** Throws a `Fault` if there can be no plan, and tells `report` of each part that the plan would lose. */
  plan(
    frame: number,
    request: FrameRequest,
    space: Space,
    staffing: Staffing,
    report: (fault: Fault) => void,
  ): Planned {
    const { lessons, ...steering } = this.#equalizers.steer(frame, space, staffing);
    const jobs: Job[] = [];
    const divide = (job: Job): Division | undefined => {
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
      const costs = new Costs(plan.tasks, makers, spans);
      for (const lesson of lessons) lesson(costs);
    };
    return { plan: { ...plan, intervalMs: this.#equalizers.intervalMs }, jobs, makers, observe };
  }
}
