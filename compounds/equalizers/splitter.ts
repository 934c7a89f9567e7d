// Cuts the screen or the range among an equalizer's children, by recursive bisection.
import { sum } from '../../common/collections.ts';
import { clamp } from '../../common/math.ts';
import type { Granularity, Pair, SplitEqualizer, SplitMode } from '../config/model.ts';
import { interpolate, intervalLength, WHOLE, type UnitRect } from '../unit-rect.ts';
import { CostHistogram } from './cost-histogram.ts';

const SCREEN_BINS = 96;
const BINS_PER_CHILD = 64;
/** A part that shows nothing still counts for this much of an even share, or no cut would ever move back into it. */
const COST_FLOOR = 0.01;
/** A worker keeps the pages that it has given away for a few frames, so a limit on its share spans this many. */
const RECENT_SPLITS = 6;

/** One bisection: children `first` to `middle - 1` lie below it, and `middle` to `last - 1` above. */
interface Cut {
  first: number;
  middle: number;
  last: number;
  /** The lower side's share of the budget, and its share of the area. */
  budgetShare: number;
  areaShare: number;
}

export interface SplitResult {
  /** One for each child. A range lies along x. */
  areas: UnitRect[];
  /** Only a tree equalizer learns from these, so only it has any. */
  cuts: Cut[];
}

export class Splitter {
  readonly histogram: CostHistogram;
  readonly #settings: SplitEqualizer;
  /** By a cut's `middle`: where it last lay and, for a tree equalizer, the share of the area that it aims for. */
  readonly #positions: Float64Array;
  readonly #wantedShares = new Map<number, number>();
  #recent: UnitRect[][] = [];

  constructor(settings: SplitEqualizer, childCount: number, estimate: number) {
    this.#settings = settings;
    this.#positions = new Float64Array(childCount).fill(NaN);
    const fine = BINS_PER_CHILD * childCount;
    const bins: Record<SplitMode, Pair> = {
      DB: [fine, 1],
      VERTICAL: [fine, 1],
      HORIZONTAL: [1, fine],
      '2D': [SCREEN_BINS, SCREEN_BINS],
    };
    this.histogram = new CostHistogram(bins[settings.mode], estimate);
  }

  /** `size` is the rectangle's, in pixels. No child gets more of a range than `shareMax`. */
  split(budgets: number[], size: Pair, shareMax: number): SplitResult {
    const { kind, mode } = this.#settings;
    const result: SplitResult = { areas: [], cuts: [] };
    const budgetBefore = prefixSums(budgets);
    const workingBefore = prefixSums(budgets.map(Math.sign));

    // When a child starts or stops working, the others must make room at once, whatever they had before.
    const hasChanged = (area: UnitRect, child: number): boolean => intervalLength(area[0]) > 0 !== budgets[child] > 0;
    if (this.#recent.at(-1)?.some(hasChanged)) this.#recent = [];

    // `width` and `height` are the part's under even halving, so that the axes stay the same while the cuts move.
    const visit = (first: number, last: number, area: UnitRect, width: number, height: number): void => {
      if (last - first === 1) return void result.areas.push(area);
      const middle = (first + last) >> 1;
      const axis = mode === 'HORIZONTAL' || (mode === '2D' && width <= height) ? 1 : 0;
      const from = area[axis][0];
      const to = area[axis][1];
      const workingBelow = workingBefore[middle] - workingBefore[first];
      const workingAbove = workingBefore[last] - workingBefore[middle];
      let at = workingBelow === 0 ? from : to;
      if (workingBelow > 0 && workingAbove > 0 && from < to) {
        const budgetShare = (budgetBefore[middle] - budgetBefore[first]) / (budgetBefore[last] - budgetBefore[first]);
        at = this.#limitByRecent(this.#idealCut(middle, area, axis, budgetShare, size[axis]), middle, shareMax);
        at = clamp(at, to - shareMax * workingAbove, from + shareMax * workingBelow);
        at = this.#positions[middle] = this.#snapToBoundary(at, from, to, axis, size[axis]);
        if (kind === 'tree')
          result.cuts.push({ first, middle, last, budgetShare, areaShare: (at - from) / (to - from) });
      }
      if (axis === 0) width /= 2;
      else height /= 2;
      visit(first, middle, withSide(area, axis, [from, at]), width, height);
      visit(middle, last, withSide(area, axis, [at, to]), width, height);
    };
    visit(0, budgets.length, [WHOLE, WHOLE], size[0], size[1]);
    this.#recent = [...this.#recent, result.areas].slice(-RECENT_SPLITS);
    return result;
  }

  /** `measured` is what each child of an earlier split has cost. */
  learn({ areas, cuts }: SplitResult, measured: number[], damping: number): void {
    const floor = (COST_FLOOR * sum(measured)) / measured.length;
    if (floor === 0) return;
    const costs = measured.map((cost) => Math.max(cost, floor));
    this.histogram.learn(areas, costs, damping);
    for (const { first, middle, last, budgetShare, areaShare } of cuts) {
      const [low, high] = [sum(costs.slice(first, middle)), sum(costs.slice(middle, last))];
      const target = (low + high) * budgetShare;
      const wanted = low >= target ? (areaShare * target) / low : areaShare + ((1 - areaShare) * (target - low)) / high;
      const before = this.#wantedShares.get(middle) ?? areaShare;
      this.#wantedShares.set(middle, interpolate([wanted, before], this.#settings.damping));
    }
  }

  /** Where the costs put a cut, or where it was if that is nearer than `resistance`. */
  #idealCut(middle: number, area: UnitRect, axis: number, budgetShare: number, pixels: number): number {
    const { kind, resistance } = this.#settings;
    const at =
      kind === 'tree'
        ? interpolate(area[axis], this.#wantedShares.get(middle) ?? budgetShare)
        : this.histogram.cut(area, axis, budgetShare);
    const previous = this.#positions[middle];
    const isInside = previous > area[axis][0] && previous < area[axis][1];
    return isInside && Math.abs(at - previous) < this.#toFraction(resistance, axis, pixels, 0) ? previous : at;
  }

  /** Keeps all that the two children at a cut have had in the recent splits within `shareMax` for each. */
  #limitByRecent(at: number, middle: number, shareMax: number): number {
    let highest = -Infinity;
    let lowest = Infinity;
    for (let split = 0; split < this.#recent.length; split++) {
      const areas = this.#recent[split];
      const below = areas[middle - 1][0];
      const above = areas[middle][0];
      if (below[0] < below[1]) lowest = Math.min(lowest, below[0]);
      if (above[0] < above[1]) highest = Math.max(highest, above[1]);
    }
    return clamp(at, highest - shareMax, lowest + shareMax);
  }

  #snapToBoundary(at: number, from: number, to: number, axis: number, pixels: number): number {
    const unit = this.#toFraction(this.#settings.boundary, axis, pixels, 1);
    if (unit > 0) {
      if (to - from >= 2 * unit) at = clamp(at, from + unit, to - unit);
      at = Math.round(at / unit) * unit;
    }
    return clamp(at, from, to);
  }

  /** A `boundary` or a `resistance` as a fraction of the whole. One in the wrong unit for the mode is ignored. */
  #toFraction(value: Granularity | undefined, axis: number, pixels: number, pixelsMin: number): number {
    if (this.#settings.mode === 'DB') return typeof value === 'number' ? value : 0;
    return (Array.isArray(value) ? Math.max(pixelsMin, value[axis]) : pixelsMin) / pixels;
  }
}

const withSide = (area: UnitRect, axis: number, side: Pair): UnitRect =>
  axis === 0 ? [side, area[1]] : [area[0], side];

/** Element i is the sum of the first i values. */
function prefixSums(values: number[]): Float64Array {
  const sums = new Float64Array(values.length + 1);
  values.forEach((value, index) => (sums[index + 1] = sums[index] + value));
  return sums;
}
