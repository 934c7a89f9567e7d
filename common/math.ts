/** Limits a value to an interval. If the interval is empty, `max` wins. */
export const clamp = (value: number, min: number, max: number): number => Math.min(Math.max(value, min), max);
