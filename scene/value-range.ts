// The range of an array's values, without the fill values that stand for "no data".

export type ValueRange = [low: number, high: number];

/** How many distinct values at each end of an array may be fill values or outliers. */
const STRAYS_MAX = 4;
/** How many extremes are kept. An array with fewer has no other values. */
export const EXTREMES_MAX = 2 * (STRAYS_MAX + 1);
/** Any value at least this large, and a million times all real ones, is a fill value: 1e20, or netCDF's 9.97e36. */
const HUGE_FILL_MIN = 1e9;
const HUGE_FILL_RATIO = 1e6;
/** Smaller fill values are known by convention: runs of nines, and the least 16-bit and 32-bit integers. */
const CONVENTIONAL_FILL = /^((-999|-?9{4,})(\.9+|\.25)?|-3276[78]|-2147484000)$/;
/** How many times the width of the other values' range must lie between them and such a fill value, or an outlier. */
const GAP_RATIO = { fill: 4, outlier: 16 };

type StrayTest = (value: number, rest: ValueRange) => boolean;

const isFar = (value: number, [low, high]: ValueRange, ratio: number): boolean =>
  Math.max(low - value, value - high) > ratio * (high - low);

function isFill(value: number, rest: ValueRange): boolean {
  const magnitude = Math.max(...rest.map(Math.abs));
  // Beside nothing but zeros, the value is the data.
  if (magnitude === 0) return false;
  if (Math.abs(value) >= Math.max(HUGE_FILL_MIN, HUGE_FILL_RATIO * magnitude)) return true;
  return CONVENTIONAL_FILL.test(`${Number(value.toPrecision(7))}`) && isFar(value, rest, GAP_RATIO.fill);
}

const isOutlier: StrayTest = (value, rest) =>
  isFill(value, rest) || (rest[1] > rest[0] && isFar(value, rest, GAP_RATIO.outlier));

/** Takes an array's values in any number of batches. NaN and infinities are ignored. */
export class ValueRangeFinder {
  /** The few least and greatest distinct values, sorted. Adding them to another finder joins the two. */
  readonly extremes: number[] = [];

  add(values: ArrayLike<number>): void {
    const { extremes } = this;
    const kept = EXTREMES_MAX / 2;
    let [innerLow, innerHigh] = extremes.length === 2 * kept ? extremes.slice(kept - 1) : [NaN, NaN];
    let previous = NaN;
    for (let at = 0; at < values.length; at++) {
      const value = values[at];
      if (value === previous || (value >= innerLow && value <= innerHigh)) continue;
      previous = value;
      if (!Number.isFinite(value) || extremes.includes(value)) continue;
      extremes.push(value);
      extremes.sort((a, b) => a - b);
      if (extremes.length > 2 * kept) extremes.splice(kept, 1);
      if (extremes.length === 2 * kept) [innerLow, innerHigh] = [extremes[kept - 1], extremes[kept]];
    }
  }

  /** Without fill values. Undefined if there was no finite value. */
  get range(): ValueRange | undefined {
    return this.#rangeWithout(isFill);
  }

  /** Also without outliers: the few values, such as a hot pixel's, that lie far from all the rest. */
  get coreRange(): ValueRange | undefined {
    return this.#rangeWithout(isOutlier);
  }

  get fillValues(): number[] {
    const [low, high] = this.range ?? [];
    return this.extremes.filter((value) => value < low! || value > high!);
  }

  /** The narrowest range for which every value outside it is a stray. */
  #rangeWithout(isStray: StrayTest): ValueRange | undefined {
    const { extremes } = this;
    for (let strays = Math.min(2 * STRAYS_MAX, extremes.length - 1); strays >= 0; strays--) {
      for (let below = Math.max(0, strays - STRAYS_MAX); below <= Math.min(strays, STRAYS_MAX); below++) {
        const rest: ValueRange = [extremes[below], extremes[extremes.length - 1 - (strays - below)]];
        if (extremes.every((value) => (value >= rest[0] && value <= rest[1]) || isStray(value, rest))) return rest;
      }
    }
    return undefined;
  }
}

export const uniteRanges = (ranges: readonly ValueRange[]): ValueRange => [
  ranges.reduce((least, [low]) => Math.min(least, low), Infinity),
  ranges.reduce((greatest, [, high]) => Math.max(greatest, high), -Infinity),
];

export function describeFillValues(fillValues: readonly number[]): string {
  const listed = fillValues.map((value) => value.toPrecision(6).replace(/\.?0*(?=e)|\.0*$/, ''));
  return `${listed.join(' and ')} ${listed.length > 1 ? 'are' : 'is'} taken to mark missing data, which is left empty`;
}
