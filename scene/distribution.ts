// What the default look of a volume is made from. Distributions of several files or steps join into one.
import { uniteRanges, type ValueRange } from './value-range.ts';

export const HISTOGRAM_BINS = 256;
export const LABELS_MAX = 1000;

export interface ValueDistribution {
  /** Without fill values and outliers. */
  range: ValueRange;
  /** Counts of samples in equal bins of `range`. Outliers count in the first or the last. */
  histogram: number[];
  /** Set on a segmentation: all its distinct values, sorted, the background's too. */
  labels?: number[];
  /** Set on a segmentation, and on a volume that is nearly all background: how many samples thick its features are. */
  featureSize?: number;
}

/** The value at the middle of a bin. */
export const binValue = ([low, high]: ValueRange, bin: number): number =>
  low + (high - low) * ((bin + 0.5) / HISTOGRAM_BINS);

/** A volume of one value, such as a step in which nothing has happened yet, goes with whatever the others are. */
function uniteLabels(all: readonly ValueDistribution[]): number[] | undefined {
  const lists = all.map(({ labels, range: [low, high] }) => labels ?? (low === high ? [low] : undefined));
  if (lists.includes(undefined) || !all.some(({ labels }) => labels)) return undefined;
  const labels = [...new Set(lists.flatMap((list) => list ?? []))].sort((a, b) => a - b);
  return labels.length <= LABELS_MAX ? labels : undefined;
}

export function uniteDistributions(distributions: readonly ValueDistribution[]): ValueDistribution {
  const filled = distributions.filter(({ histogram }) => histogram.some(Boolean));
  if (filled.length <= 1) return filled[0] ?? distributions[0];
  const [low, high] = uniteRanges(filled.map(({ range }) => range));
  const histogram = Array.from({ length: HISTOGRAM_BINS }, () => 0);
  for (const { range, histogram: counts } of filled) {
    for (const [bin, count] of counts.entries()) {
      const place = (binValue(range, bin) - low) / (high - low || 1);
      histogram[Math.min(Math.floor(place * HISTOGRAM_BINS), HISTOGRAM_BINS - 1)] += count;
    }
  }
  // The thickest features decide, so that a film that starts from one voxel is not opaque once that has grown.
  const sizes = filled.filter(({ range }) => range[1] > range[0]).map(({ featureSize }) => featureSize ?? NaN);
  const featureSize = sizes.reduce((greatest, size) => Math.max(greatest, size), 0) || undefined;
  return { range: [low, high], histogram, labels: uniteLabels(filled), featureSize };
}

/** The labels of a segmentation without its background, which is 0, or else a least value that fills most of it. */
export function foregroundLabels({ labels = [], histogram }: ValueDistribution): number[] {
  if (labels.includes(0)) return labels.filter((label) => label !== 0);
  return 2 * histogram[0] > histogram.reduce((total, count) => total + count) ? labels.slice(1) : labels;
}

/** Counts values into equal bins of `core`. Those outside it count in the end bins, and those outside `range` in none. */
export class HistogramCounter {
  readonly #counts = new Float64Array(HISTOGRAM_BINS);
  readonly #range: ValueRange;
  readonly #core: ValueRange;

  constructor(range: ValueRange, core: ValueRange) {
    [this.#range, this.#core] = [range, core];
  }

  get histogram(): number[] {
    return Array.from(this.#counts);
  }

  /** Without weights, each value counts 1. */
  add(values: ArrayLike<number>, weights?: ArrayLike<number>): void {
    const [counts, [least, greatest], [low, high]] = [this.#counts, this.#range, this.#core];
    const binsPerUnit = high > low ? HISTOGRAM_BINS / (high - low) : 0;
    for (let at = 0; at < values.length; at++) {
      const value = values[at];
      if (!(value >= least && value <= greatest)) continue;
      const bin = (value - low) * binsPerUnit;
      counts[bin < 0 ? 0 : bin < HISTOGRAM_BINS ? bin | 0 : HISTOGRAM_BINS - 1] += weights ? weights[at] : 1;
    }
  }
}
