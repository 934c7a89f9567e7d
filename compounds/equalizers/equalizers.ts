// All equalizers of a config, and what they have learnt.
import type { Space } from '../../common/plan.ts';
import { remembered, sum } from '../../common/collections.ts';
import type { Eye } from '../config/model.ts';
import { isActive, type Circumstances, type Division, type Job } from '../plan/jobs.ts';
import { branchesOf, drawingLeavesOf, type Branch } from '../plan/tree.ts';
import { Balancer, dealOf, type Deal } from './balancer.ts';
import type { Lesson } from './costs.ts';
import { FramePacer } from './framerate.ts';
import { ResolutionBalancer } from './resolution.ts';
import { ViewBalancer } from './views.ts';

/** Who does the work of each compound in one frame. */
export interface Staffing {
  workerOf(branch: Branch): number;
  /** False if its own pipe is lost and another stands in. */
  isRunning(branch: Branch): boolean;
}

export interface Steering extends Pick<Circumstances, 'divide' | 'zoomOf'> {
  /** Grows as the frame is planned. */
  lessons: Lesson[];
}

export class Equalizers {
  readonly #deals = new Map<Branch, { deal: Deal; balancers: Map<Eye, Balancer> }>();
  readonly #resolutions = new Map<Branch, ResolutionBalancer>();
  readonly #pacers: FramePacer[] = [];
  readonly #views = new Map<Branch, { balancer: ViewBalancer; destinations: Branch[] }>();

  /** `tops` are the destination compounds that are shown. */
  constructor(tops: Branch[]) {
    for (const branch of tops.flatMap(branchesOf)) {
      const deal = dealOf(branch);
      if (deal) this.#deals.set(branch, { deal, balancers: new Map() });
      const resolution = branch.compound.equalizers.find((equalizer) => equalizer.kind === 'DFR');
      if (resolution) this.#resolutions.set(branch, new ResolutionBalancer(branch, resolution));
      if (branch.compound.equalizers.some(({ kind }) => kind === 'framerate'))
        this.#pacers.push(new FramePacer(branch));
    }
    for (const top of tops)
      if (top.parent?.compound.equalizers.some(({ kind }) => kind === 'view'))
        remembered(this.#views, top.parent, () => ({
          balancer: new ViewBalancer(),
          destinations: [],
        })).destinations.push(top);
  }

  get intervalMs(): number | undefined {
    return Math.max(0, ...this.#pacers.map(({ intervalMs }) => intervalMs)) || undefined;
  }

  steer(frame: number, space: Space, staffing: Staffing): Steering {
    const lessons = this.#pacers.map(({ lesson }) => lesson);
    const lent = new Map<Branch, number>();
    for (const { balancer, destinations } of this.#views.values()) {
      const [usages, lesson] = balancer.lend(destinations, (leaf) => staffing.isRunning(leaf));
      for (const [leaf, usage] of usages) lent.set(leaf, usage);
      lessons.push(lesson);
    }
    const usageOf = (taker: Branch): number => {
      if (!staffing.isRunning(taker)) return 0;
      const loans = lent.size > 0 ? drawingLeavesOf(taker).flatMap((leaf) => lent.get(leaf) ?? []) : [];
      return loans.length > 0 ? sum(loans) : 1;
    };

    const divide = (job: Job): Division | undefined => {
      const { branch, pass, rect } = job;
      // The samples of a frame are cut alike, and their costs come as one.
      const learns = pass.grid.sample[0] === 0;
      const resolution = this.#resolutions.get(branch);
      if (resolution && learns) lessons.push(resolution.lessonFor(Math.min(rect.width, rect.height)));
      const dealt = this.#deals.get(branch);
      if (!dealt) return undefined;
      const { deal, balancers } = dealt;
      const active = deal.takers.map((taker) => isActive(taker, pass.eye, frame));
      const usages = deal.takers.map((taker, index) => (active[index] ? usageOf(taker) : 0));
      const workers = deal.takers.map((taker) => staffing.workerOf(taker));
      const balancer = remembered(balancers, pass.eye, () => new Balancer(branch, deal));
      const [division, lesson] = balancer.divide(
        job,
        space,
        usages.some(Boolean) ? usages : active.map(Number),
        workers,
      );
      if (learns) lessons.push(lesson);
      return division;
    };

    const zoomOf: Steering['zoomOf'] = (branch) => {
      const zoom = this.#resolutions.get(branch)?.zoom;
      return zoom === undefined ? undefined : [zoom, zoom];
    };
    return { lessons, divide, zoomOf };
  }
}
