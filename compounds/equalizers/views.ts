// The view equalizer (cross-segment load balancing): it shares pipes out among destinations, by the load of each.
import { sum } from '../../common/collections.ts';
import type { Pipe } from '../config/model.ts';
import { CONTENT_KINDS, listDrawingLeaves, type CompoundNode } from '../plan/compound-tree.ts';
import type { CostFeedback } from './frame-costs.ts';

/** A smaller share of a pipe is not worth the extra draw. */
const USAGE_MIN = 0.1;

const pipeOf = ({ channel }: CompoundNode): Pipe | undefined => channel?.window.pipe;

export class ViewEqualizer {
  readonly #destinations: CompoundNode[];
  #loads: number[];
  #lastUsages = new Map<CompoundNode, number>();

  constructor(destinations: CompoundNode[]) {
    this.#destinations = destinations;
    this.#loads = destinations.map(() => 1);
  }

  /** The share of its pipe that each leaf may use. The destinations' load equalizers divide their work by that. */
  assignUsage(isRunning: (leaf: CompoundNode) => boolean): [Map<CompoundNode, number>, CostFeedback] {
    const destinations = this.#destinations;
    const leaves = destinations.map((destination) => listDrawingLeaves(destination).filter(isRunning));
    const freeShares = new Map(leaves.flat().map((leaf) => [pipeOf(leaf), 1]));
    /** How many pipes each destination should still get. */
    const wanted = this.#loads.map((load) => (load / sum(this.#loads)) * freeShares.size);
    const usages = new Map(leaves.flat().map((leaf) => [leaf, 0]));

    const assign = (isEligible: (leaf: CompoundNode, free: number, destination: CompoundNode) => boolean): void => {
      for (const [index, destination] of destinations.entries())
        for (const leaf of leaves[index]) {
          const free = freeShares.get(pipeOf(leaf)) ?? 0;
          if (free === 0 || usages.get(leaf) || wanted[index] <= USAGE_MIN || !isEligible(leaf, free, destination))
            continue;
          // A pipe serves two destinations at most, so the second takes all that is left.
          const usage = free < 1 ? free : Math.min(1, wanted[index]);
          usages.set(leaf, usage);
          freeShares.set(pipeOf(leaf), free - usage);
          wanted[index] -= usage;
        }
    };
    // First each destination's own pipe, then those that it had in the last frame, then any.
    assign((leaf, _, destination) => pipeOf(leaf) === pipeOf(destination));
    assign((leaf, free) => free === 1 && Boolean(this.#lastUsages.get(leaf)));
    assign(() => true);
    // A destination that got nothing must still be drawn.
    for (const [index, own] of leaves.entries()) {
      const fallback = own.find((leaf) => pipeOf(leaf) === pipeOf(destinations[index])) ?? own.at(0);
      if (fallback && !own.some((leaf) => usages.get(leaf))) usages.set(fallback, USAGE_MIN);
    }
    this.#lastUsages = usages;

    const feedback: CostFeedback = (costs) => {
      this.#loads = destinations.map((destination, index) => {
        // Each further leaf repeats some work, which must not win its destination yet more pipes.
        const leafCount = leaves[index].filter((leaf) => usages.get(leaf)).length || 1;
        return Math.max(1, costs.drawingMs(destination, CONTENT_KINDS)) / Math.sqrt(leafCount);
      });
    };
    return [usages, feedback];
  }
}
