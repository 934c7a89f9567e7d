// Cuts the screen or the range among takers, by a binary tree of cuts.
import { interpolate, WHOLE, intervalLength, type UnitRect } from '../unit-rect.ts';
import { sum } from '../../common/collections.ts';
import type { Pair, SplitEqualizer, Granularity } from '../config/model.ts';
import { CostHistogram } from './cost-histogram.ts';

const SCREEN_BINS = 96;
const RANGE_BINS_PER_TAKER = 64;
/** A part with nothing to show still counts for this much of an even share, or a cut could not find its way back. */
const COST_FLOOR = 0.01;
/** A worker keeps the pages that it has given away for a few frames, so a limit on its share covers this many. */
const RECENT_SPLITS = 6;

/** A node of the tree: takers `first` to `middle - 1` lie below it, and `middle` to `last - 1` above. */
interface Cut {
  first: number;
  middle: number;
  last: number;
  /** The low side's part of the budget, and of the area. */
  share: number;
  split: number;
}

export interface SplitResult {
  /** One for each taker. A range lies along x. */
  areas: UnitRect[];
  cuts: Cut[];
}

const clamp = (value: number, [least, most]: Pair): number => Math.min(Math.max(value, least), most);
const keyOf = (first: number, last: number): string => `${first} ${last}`;

export class Splitter {
  readonly histogram: CostHistogram;
  readonly #settings: SplitEqualizer;
  /** Where each node last cut, and for a tree equalizer the relative split that it would like. */
  readonly #positions = new Map<string, number>();
  readonly #splits = new Map<string, number>();
  #recent: UnitRect[][] = [];

  constructor(settings: SplitEqualizer, takerCount: number, estimate: number) {
    this.#settings = settings;
    const fine = RANGE_BINS_PER_TAKER * takerCount;
    const bins: Record<typeof settings.mode, Pair> = {
      DB: [fine, 1],
      VERTICAL: [fine, 1],
      HORIZONTAL: [1, fine],
      '2D': [SCREEN_BINS, SCREEN_BINS],
    };
    this.histogram = new CostHistogram(bins[settings.mode], estimate);
  }

  /** `size` is the rectangle's, in pixels. No taker gets more of a range than `widthMax`. */
  split(budgets: number[], size: Pair, widthMax: number): SplitResult {
    const { mode } = this.#settings;
    const result: SplitResult = { areas: [], cuts: [] };
    const working = (first: number, last: number): number => budgets.slice(first, last).filter(Boolean).length;

    // When a taker starts or stops, the others must make room at once.
    if (this.#recent.at(-1)?.some(([range], index) => intervalLength(range) > 0 !== budgets[index] > 0))
      this.#recent = [];

    // `shape` is the node's size under even halving, so that the axes stay put while the cuts move.
    const visit = (first: number, last: number, area: UnitRect, shape: Pair): void => {
      if (last - first === 1) {
        result.areas.push(area);
        return;
      }
      const middle = first + Math.floor((last - first) / 2);
      const axis = mode === 'HORIZONTAL' || (mode === '2D' && shape[0] <= shape[1]) ? 1 : 0;
      const [from, to] = area[axis];
      const [low, high] = [sum(budgets.slice(first, middle)), sum(budgets.slice(middle, last))];
      let at = low === 0 ? from : to;
      if (low > 0 && high > 0 && from < to) {
        const share = low / (low + high);
        const limits: Pair = [to - widthMax * working(middle, last), from + widthMax * working(first, middle)];
        at = this.#place(keyOf(first, last), area, axis, share, size[axis], [this.#reach(middle, widthMax), limits]);
        result.cuts.push({ first, middle, last, share, split: (at - from) / (to - from) });
      }
      const side = (part: Pair): UnitRect => (axis === 0 ? [part, area[1]] : [area[0], part]);
      const half: Pair = axis === 0 ? [shape[0] / 2, shape[1]] : [shape[0], shape[1] / 2];
      visit(first, middle, side([from, at]), half);
      visit(middle, last, side([at, to]), half);
    };
    visit(0, budgets.length, [WHOLE, WHOLE], size);
    this.#recent = [...this.#recent, result.areas].slice(-RECENT_SPLITS);
    return result;
  }

  learn({ areas, cuts }: SplitResult, measured: number[], damping: number): void {
    const floor = (COST_FLOOR * sum(measured)) / measured.length;
    if (floor === 0) return;
    const costs = measured.map((cost) => Math.max(cost, floor));
    this.histogram.learn(areas, costs, damping);
    if (this.#settings.kind !== 'tree') return;
    for (const { first, middle, last, share, split } of cuts) {
      const [low, high] = [sum(costs.slice(first, middle)), sum(costs.slice(middle, last))];
      const target = (low + high) * share;
      const wanted = low >= target ? (split * target) / low : split + ((1 - split) * (target - low)) / high;
      const key = keyOf(first, last);
      this.#splits.set(key, interpolate([wanted, this.#splits.get(key) ?? split], this.#settings.damping));
    }
  }

  /** How far the cut below a taker may go, if all that either neighbour has had of late is to fit in `widthMax`. */
  #reach(taker: number, widthMax: number): Pair {
    const rangesOf = (index: number): Pair[] => this.#recent.map((areas) => areas[index][0]).filter(intervalLength);
    const highest = Math.max(...rangesOf(taker).map(([, to]) => to));
    const lowest = Math.min(...rangesOf(taker - 1).map(([from]) => from));
    return [highest - widthMax, lowest + widthMax];
  }

  #place(key: string, area: UnitRect, axis: number, share: number, pixels: number, limits: Pair[]): number {
    const { kind, mode, boundary, resistance } = this.#settings;
    const [from, to] = area[axis];
    const fractionOf = (step: Granularity | undefined, otherwise: number): number => {
      if (mode === 'DB') return typeof step === 'number' ? step : 0;
      return (Array.isArray(step) ? Math.max(otherwise, step[axis]) : otherwise) / pixels;
    };
    let at =
      kind === 'tree' ? interpolate(area[axis], this.#splits.get(key) ?? share) : this.histogram.cut(area, axis, share);
    const previous = this.#positions.get(key) ?? NaN;
    if (Math.abs(at - previous) < fractionOf(resistance, 0) && previous > from && previous < to) at = previous;
    at = limits.reduce(clamp, at);
    const unit = fractionOf(boundary, 1);
    if (unit > 0) {
      if (intervalLength(area[axis]) >= 2 * unit) at = clamp(at, [from + unit, to - unit]);
      at = Math.round(at / unit) * unit;
    }
    at = clamp(at, area[axis]);
    this.#positions.set(key, at);
    return at;
  }
}
