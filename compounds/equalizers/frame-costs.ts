// What a frame cost, added up for the equalizers.
import { getOrInsert } from '../../common/collections.ts';
import type { Span, Task } from '../../common/plan.ts';
import { EYES, type EyeName } from '../config/model.ts';
import type { ActiveCompound } from '../plan/active-compounds.ts';
import type { CompoundNode, ContentKind } from '../plan/compound-tree.ts';

/** An equalizer gives one for each frame that it shapes. It is called with that frame's costs once they are in. */
export type CostFeedback = (costs: FrameCosts) => void;

/** A draw of both kinds is not timed by kind, so it counts half for each. */
const OPAQUE_SHARE = { opaque: 1, all: 0.5, transparent: 0 };

export class FrameCosts {
  readonly #drawing = new Map<EyeName, Map<CompoundNode, Record<ContentKind, number>>>();
  readonly #overheads = new Map<number, number>();
  readonly #busy = new Map<number, number>();

  /** `compounds` has an entry for each task. */
  constructor(tasks: readonly Task[], compounds: readonly (ActiveCompound | undefined)[], spans: readonly Span[]) {
    for (const { task: id, phase, startMs, endMs } of spans) {
      if (phase === 'send' || phase === 'wait') continue;
      const [task, compound, ms] = [tasks[id], compounds[id], endMs - startMs];
      addTo(this.#busy, task.worker, ms);
      if (task.kind !== 'draw' || !compound || compound.node.drawsAfterAssembly) {
        addTo(this.#overheads, task.worker, ms);
        continue;
      }
      const ofEye = getOrInsert(this.#drawing, compound.pass.eye, () => new Map());
      for (let node: CompoundNode | undefined = compound.node; node; node = node.parent) {
        const cost = getOrInsert(ofEye, node, () => ({ opaque: 0, transparent: 0 }));
        cost.opaque += ms * OPAQUE_SHARE[task.content];
        cost.transparent += ms * (1 - OPAQUE_SHARE[task.content]);
      }
    }
  }

  /** Drawing and readback, at and below a compound. */
  drawingMs(node: CompoundNode, kinds: readonly ContentKind[], eyes: readonly EyeName[] = EYES): number {
    let ms = 0;
    for (const eye of eyes) for (const kind of kinds) ms += this.#drawing.get(eye)?.get(node)?.[kind] ?? 0;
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
