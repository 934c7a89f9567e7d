// `channels`: a channel draws one kind of content, so that both kinds are drawn at the same time. The first workers
// draw the opaque content and the others the transparent. The one at the boundary may have a channel of each kind.
import { groupBy } from '../../common/collections.ts';
import { clamp } from '../../common/math.ts';
import { createCompound } from '../config/model.ts';
import { ranged } from './ranged.ts';
import type { BudgetsByContent, TransparencyStrategy } from './strategy.ts';

/**
 * A second draw has a fixed cost, so a worker takes on the other kind of content only for this share of its time.
 * Hysteresis: once it has that kind, it keeps it down to the smaller share.
 */
const SECOND_KIND_MIN = { toTake: 0.1, toKeep: 0.04 };
/**
 * The boundary ignores a move of less than this share of the smaller side. In a large cluster, noise in the timings
 * would otherwise move workers from one kind to the other in every frame, with all their pages.
 */
const BOUNDARY_RESISTANCE = 0.02;

export const channels: TransparencyStrategy = {
  ...ranged,
  splitBudgets,
  extraChannels: ['.transparent'],

  generateLeaves: ([channel]) => [
    createCompound({ content: 'opaque' }),
    createCompound({ channel, content: 'transparent', outputs: [{ name: channel.name }] }),
    createCompound({ ops: ['assemble', 'readback'], inputs: [{ name: channel.name }] }),
  ],

  checkLeaves: (leaves) =>
    [...groupBy(leaves, ({ channel }) => channel).values()].flatMap((onChannel) => {
      const leaf = onChannel.find(({ content }) => content === 'all' || content !== onChannel[0].content);
      const problem =
        'gives its channel both opaque and transparent content, which transparency CHANNELS forbids; ' +
        'write content OPAQUE or content TRANSPARENT, and use a channel for each';
      return leaf ? [{ leaf, problem }] : [];
    }),
};

/** Fills the budgets with opaque work from the first on, and leaves the rest to transparent work. */
function splitBudgets(budgets: number[], opaqueCost: number, previous = NaN): BudgetsByContent {
  let [child, remaining] = [0, opaqueCost];
  while (child < budgets.length && remaining >= budgets[child]) remaining -= budgets[child++];
  const opaqueShare = child < budgets.length ? remaining / budgets[child] : 0;
  const hadBoth = child < previous && previous < child + 1;
  const shareMin = hadBoth ? SECOND_KIND_MIN.toKeep : SECOND_KIND_MIN.toTake;

  let boundary = child + opaqueShare;
  const resistance = BOUNDARY_RESISTANCE * Math.min(boundary, budgets.length - boundary);
  if (Math.abs(boundary - previous) < resistance) boundary = previous;
  else if (opaqueShare < shareMin && child > budgets.findIndex(Boolean)) boundary = child;
  else if (1 - opaqueShare < shareMin && child < budgets.findLastIndex(Boolean)) boundary = child + 1;

  const opaque = budgets.map((budget, index) => budget * clamp(boundary - index, 0, 1));
  return { opaque, transparent: budgets.map((budget, index) => budget - opaque[index]), boundary };
}
