// How much of the work each taker should get.
import { sum } from '../../common/collections.ts';

/** A worker takes on a second kind of content for at least this part of its time, and keeps it down to the lesser. */
const SLIVER = { taken: 0.1, kept: 0.04 };

/** Shares out `total` so that each taker's budget plus its overhead is in proportion to its usage, where it can be. */
export function computeBudgets(total: number, usages: number[], overheads: number[]): number[] {
  const level = (total + sum(overheads.filter((_, index) => usages[index] > 0))) / sum(usages);
  const budgets = usages.map((usage, index) => (usage > 0 ? level * usage - overheads[index] : 0));
  if (budgets.every((budget) => budget >= 0)) return budgets;
  const remaining = usages.map((usage, index) => (budgets[index] > 0 ? usage : 0));
  return computeBudgets(total, remaining, overheads);
}

/**
 * The `channels` strategy: opaque and transparent cost lie end to end, and the budgets cut that line. At most one
 * taker gets both kinds. `straddler` is the one that did so last time.
 */
export function splitBudgetsByContent(budgets: number[], opaqueCost: number, straddler: number): [number[], number[]] {
  const [first, last] = [budgets.findIndex(Boolean), budgets.findLastIndex(Boolean)];
  let remaining = opaqueCost;
  const opaque = budgets.map((budget, index) => {
    const part = Math.min(Math.max(remaining, 0), budget);
    remaining -= budget;
    // A second draw has a fixed cost, which a sliver of work does not repay.
    const sliver = budget * (index === straddler ? SLIVER.kept : SLIVER.taken);
    if (part < sliver && index > first) return 0;
    return budget - part < sliver && index < last ? budget : part;
  });
  return [opaque, budgets.map((budget, index) => budget - opaque[index])];
}
