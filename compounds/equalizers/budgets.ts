// How much of the work each child of a load equalizer should get.
import { sum } from '../../common/collections.ts';

/**
 * Shares out `total` so that each child's budget plus its overhead is in proportion to its usage (water-filling).
 * A child whose overhead alone is past its share gets nothing.
 */
export function computeBudgets(total: number, usages: number[], overheads: number[]): number[] {
  const level = (total + sum(overheads.filter((_, index) => usages[index] > 0))) / sum(usages);
  const budgets = usages.map((usage, index) => (usage > 0 ? level * usage - overheads[index] : 0));
  if (budgets.every((budget) => budget >= 0)) return budgets;
  const remaining = usages.map((usage, index) => (budgets[index] > 0 ? usage : 0));
  return computeBudgets(total, remaining, overheads);
}
