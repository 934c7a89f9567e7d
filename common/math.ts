/** Limits a value to an interval. If the interval is empty, `max` wins. */
export const clamp = (value: number, min: number, max: number): number => Math.min(Math.max(value, min), max);

/** Binary search: the index of the last of the sorted values that is not above `value`, or 0 if all are. */
export function lastAtOrBelow(sorted: ArrayLike<number>, value: number): number {
  let low = 0;
  for (let high = sorted.length; high - low > 1;) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= value) low = middle;
    else high = middle;
  }
  return low;
}
