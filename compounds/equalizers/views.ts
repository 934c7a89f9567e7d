// The view equalizer: it lends pipes to the destinations whose load is highest.
import { sum } from '../../common/collections.ts';
import type { Pipe } from '../config/model.ts';
import { listDrawingLeaves, CONTENT_KINDS, type CompoundNode } from '../plan/compound-tree.ts';
import type { CostFeedback } from './frame-costs.ts';

/** Less of a pipe than this is not worth borrowing. */
const DEBT_MIN = 0.1;

const pipeOf = ({ channel }: CompoundNode): Pipe | undefined => channel?.window.pipe;

export class ViewEqualizer {
  readonly #loads = new Map<CompoundNode, number>();
  #usages = new Map<CompoundNode, number>();

  /** The usage of each leaf below `destinations`, for the load equalizers on those. */
  assignUsage(
    destinations: CompoundNode[],
    isRunning: (leaf: CompoundNode) => boolean,
  ): [Map<CompoundNode, number>, CostFeedback] {
    const leaves = destinations.map((destination) => listDrawingLeaves(destination).filter(isRunning));
    const rooms = new Map(leaves.flat().map((leaf) => [pipeOf(leaf), 1]));
    const loads = destinations.map((destination) => this.#loads.get(destination) ?? 1);
    const debts = loads.map((load) => (load / sum(loads)) * rooms.size);
    const usages = new Map(leaves.flat().map((leaf) => [leaf, 0]));

    const handOut = (isOffered: (leaf: CompoundNode, room: number, destination: CompoundNode) => boolean): void => {
      for (const [index, destination] of destinations.entries())
        for (const leaf of leaves[index]) {
          const room = rooms.get(pipeOf(leaf)) ?? 0;
          if (room === 0 || usages.get(leaf) || debts[index] <= DEBT_MIN || !isOffered(leaf, room, destination))
            continue;
          // A pipe serves two destinations at most, so the second takes all that is left.
          const usage = room < 1 ? room : Math.min(1, debts[index]);
          usages.set(leaf, usage);
          rooms.set(pipeOf(leaf), room - usage);
          debts[index] -= usage;
        }
    };
    handOut((leaf, _, destination) => pipeOf(leaf) === pipeOf(destination));
    handOut((leaf, room) => room === 1 && Boolean(this.#usages.get(leaf)));
    handOut(() => true);
    for (const [index, own] of leaves.entries()) {
      const keeper = own.find((leaf) => pipeOf(leaf) === pipeOf(destinations[index])) ?? own.at(0);
      if (keeper && !own.some((leaf) => usages.get(leaf))) usages.set(keeper, DEBT_MIN);
    }
    this.#usages = usages;

    const lesson: CostFeedback = (costs) => {
      for (const [index, destination] of destinations.entries()) {
        const used = leaves[index].filter((leaf) => usages.get(leaf)).length || 1;
        this.#loads.set(destination, Math.max(1, costs.drawingMs(destination, CONTENT_KINDS)) / Math.sqrt(used));
      }
    };
    return [usages, lesson];
  }
}
