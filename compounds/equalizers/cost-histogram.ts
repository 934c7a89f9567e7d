// Where the work lies, on the screen or along the range.
import type { Pair } from '../config/model.ts';
import type { UnitRect } from '../unit-rect.ts';

/** The share of an area's cost that each measurement spreads evenly over it, so that old detail fades. */
const FORGETTING = 0.1;

/**
 * A histogram of cost that each measurement rescales, area by area. Equalizer spreads each measured cost evenly
 * instead. That forgets what earlier cuts revealed, so a cut at the edge of a hot spot overshoots again and again.
 */
export class CostHistogram {
  readonly #bins: Pair;
  #costs: Float64Array;
  /** A summed-area table: for each corner of the bins, the cost to its left and below it. */
  readonly #sums: Float64Array;

  constructor(bins: Pair, total: number) {
    this.#bins = bins;
    this.#costs = new Float64Array(bins[0] * bins[1]).fill(total / (bins[0] * bins[1]));
    this.#sums = new Float64Array((bins[0] + 1) * (bins[1] + 1));
    this.#sumCosts();
  }

  get total(): number {
    return this.#sums[this.#sums.length - 1];
  }

  /** Where to cut `area` along an axis so that `share` of its cost lies below. */
  cut(area: UnitRect, axis: number, share: number): number {
    const side = area[1 - axis];
    const binCount = this.#bins[axis];
    let low = area[axis][0];
    let high = area[axis][1];
    let lowCost = this.#costUpTo(low, axis, side);
    let highCost = this.#costUpTo(high, axis, side);
    const wanted = (1 - share) * lowCost + share * highCost;
    // A binary search over the edges of the bins finds the bin, and within a bin the cost is linear.
    for (let first = Math.floor(low * binCount), last = Math.ceil(high * binCount); last - first > 1;) {
      const middle = (first + last) >> 1;
      const cost = this.#costUpTo(middle / binCount, axis, side);
      if (cost < wanted) {
        low = (first = middle) / binCount;
        lowCost = cost;
      } else {
        high = (last = middle) / binCount;
        highCost = cost;
      }
    }
    return highCost > lowCost ? low + ((high - low) * (wanted - lowCost)) / (highCost - lowCost) : high;
  }

  /** The cost below `at` along an axis, and within `side` on the other. */
  #costUpTo(at: number, axis: number, side: Pair): number {
    const all = this.#costBelow(axis ? side[1] : at, axis ? at : side[1]);
    return side[0] === 0 ? all : all - this.#costBelow(axis ? side[0] : at, axis ? at : side[0]);
  }

  /** `areas` tile the whole, and have one `measured` cost each. `damping` is the weight of the earlier estimate. */
  learn(areas: UnitRect[], measured: number[], damping: number): void {
    const costs = new Float64Array(this.#costs.length);
    for (const [index, area] of areas.entries()) {
      const [[left, right], [bottom, top]] = area;
      const upper = this.#costBelow(right, top) - this.#costBelow(left, top);
      const estimated = upper - (this.#costBelow(right, bottom) - this.#costBelow(left, bottom));
      if (left === right || bottom === top || estimated <= 0) continue;
      const cost = damping * estimated + (1 - damping) * measured[index];
      const even = cost / ((right - left) * (top - bottom) * costs.length);
      this.#addRescaled(costs, area, ((1 - FORGETTING) * cost) / estimated, FORGETTING * even);
    }
    this.#costs = costs;
    this.#sumCosts();
  }

  #sumCosts(): void {
    const [columns, rows] = this.#bins;
    for (let row = 0; row < rows; row++)
      for (let column = 0, inRow = 0; column < columns; column++) {
        inRow += this.#costs[row * columns + column];
        const corner = row * (columns + 1) + column + 1;
        this.#sums[corner + columns + 1] = this.#sums[corner] + inRow;
      }
  }

  /** The cost to the left of `x` and below `y`: the summed-area table, interpolated bilinearly. */
  #costBelow(x: number, y: number): number {
    const sums = this.#sums;
    const columns = this.#bins[0];
    const rows = this.#bins[1];
    const column = Math.min(Math.floor(x * columns), columns - 1);
    const row = Math.min(Math.floor(y * rows), rows - 1);
    const across = x * columns - column;
    const lower = row * (columns + 1) + column;
    const upper = lower + columns + 1;
    const below = sums[lower] + across * (sums[lower + 1] - sums[lower]);
    const above = sums[upper] + across * (sums[upper + 1] - sums[upper]);
    return below + (y * rows - row) * (above - below);
  }

  /** Adds `factor` times the old cost, plus `even`, to each bin, for the part of it that `area` covers. */
  #addRescaled(costs: Float64Array, [x, y]: UnitRect, factor: number, even: number): void {
    const [columns, rows] = this.#bins;
    const [left, right, bottom, top] = [x[0] * columns, x[1] * columns, y[0] * rows, y[1] * rows];
    for (let row = Math.floor(bottom); row < top; row++) {
      const height = Math.min(top, row + 1) - Math.max(bottom, row);
      for (let column = Math.floor(left); column < right; column++) {
        const bin = row * columns + column;
        costs[bin] +=
          height * (Math.min(right, column + 1) - Math.max(left, column)) * (this.#costs[bin] * factor + even);
      }
    }
  }
}
