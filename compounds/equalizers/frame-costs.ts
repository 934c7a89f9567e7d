// What a frame cost, added up for the equalizers.
import type { Span, Task } from '../../common/plan.ts';
import { getOrInsert } from '../../common/collections.ts';
import { EYES, type EyeName } from '../config/model.ts';
import type { ActiveCompound } from '../plan/active-compounds.ts';
import type { CompoundNode, ContentKind } from '../plan/compound-tree.ts';

const FREE: Record<ContentKind, number> = { opaque: 0, transparent: 0 };

export class FrameCosts {
  readonly #drawing = new Map<EyeName, Map<CompoundNode, Record<ContentKind, number>>>();
  readonly #overheads = new Map<number, number>();
  readonly #busy = new Map<number, number>();

  constructor(tasks: readonly Task[], jobs: readonly (ActiveCompound | undefined)[], spans: readonly Span[]) {
    for (const { task: id, phase, startMs, endMs } of spans) {
      if (phase === 'send' || phase === 'wait') continue;
      const [task, job, ms] = [tasks[id], jobs[id], endMs - startMs];
      addTo(this.#busy, task.worker, ms);
      if (task.kind !== 'draw' || !job || job.node.drawsLate) {
        addTo(this.#overheads, task.worker, ms);
        continue;
      }
      const ofEye = getOrInsert(this.#drawing, job.pass.eye, () => new Map());
      for (let branch: CompoundNode | undefined = job.node; branch; branch = branch.parent) {
        const cost = getOrInsert(ofEye, branch, () => ({ ...FREE }));
        const opaqueMs = { opaque: ms, all: ms / 2, transparent: 0 }[task.content];
        cost.opaque += opaqueMs;
        cost.transparent += ms - opaqueMs;
      }
    }
  }

  /** Drawing and readback at and below a compound. */
  drawingMs(branch: CompoundNode, kinds: readonly ContentKind[], eyes: readonly EyeName[] = EYES): number {
    let ms = 0;
    for (const eye of eyes) for (const kind of kinds) ms += (this.#drawing.get(eye)?.get(branch) ?? FREE)[kind];
    return ms;
  }

  /** The work of a worker that no equalizer can move: assembling, and the transparent draw of `serial`. */
  overheadMs(worker: number): number {
    return this.#overheads.get(worker) ?? 0;
  }

  /** The busiest worker's time, which is what a frame takes once frames overlap. */
  get frameMs(): number {
    return Math.max(0, ...this.#busy.values());
  }
}

function addTo(totals: Map<number, number>, worker: number, ms: number): void {
  totals.set(worker, (totals.get(worker) ?? 0) + ms);
}

/** How an equalizer takes in the costs of a frame that it has shaped. */
export type CostFeedback = (costs: FrameCosts) => void;
