// Where the work lies, on the screen or along the range.
import { intervalLength, type UnitRect } from '../unit-rect.ts';
import type { Pair } from '../config/model.ts';

/** How much of an area's cost is spread evenly over it at each measurement, so that old detail fades. */
const FORGETTING = 0.1;

/**
 * A histogram that each measurement rescales, area by area. Spreading a cost evenly, as Equalizer does, forgets what
 * earlier cuts revealed, and then a cut at the edge of a hot spot overshoots again and again.
 */
export class CostHistogram {
  readonly #bins: Pair;
  #costs: Float64Array;
  total: number;

  constructor(bins: Pair, total: number) {
    this.#bins = bins;
    this.#costs = new Float64Array(bins[0] * bins[1]).fill(total / (bins[0] * bins[1]));
    this.total = total;
  }

  /** Where to cut `area` along an axis so that `share` of its cost lies below. */
  cut(area: UnitRect, axis: number, share: number): number {
    const [columns, count] = [this.#bins[0], this.#bins[axis]];
    const [from, to] = area[axis];
    const first = Math.floor(from * count);
    const slices = new Float64Array(Math.ceil(to * count) - first + 1);
    this.#visit(area, (bin, part) => {
      slices[(axis === 0 ? bin % columns : Math.floor(bin / columns)) - first] += this.#costs[bin] * part;
    });
    let wanted = share * slices.reduce((total, cost) => total + cost, 0);
    for (const [index, cost] of slices.entries()) {
      if (cost > 0 && wanted <= cost) {
        const [start, end] = [Math.max(from, (first + index) / count), Math.min(to, (first + index + 1) / count)];
        return start + ((end - start) * wanted) / cost;
      }
      wanted -= cost;
    }
    return to;
  }

  /** `areas` tile the whole. `damping` is the weight that is left to what was believed before. */
  learn(areas: UnitRect[], measured: number[], damping: number): void {
    const costs = new Float64Array(this.#costs.length);
    this.total = 0;
    for (const [index, area] of areas.entries()) {
      let believed = 0;
      this.#visit(area, (bin, part) => (believed += this.#costs[bin] * part));
      if (believed === 0) continue;
      const cost = damping * believed + (1 - damping) * measured[index];
      const even = cost / (intervalLength(area[0]) * intervalLength(area[1]) * costs.length);
      const factor = ((1 - FORGETTING) * cost) / believed;
      this.#visit(area, (bin, part) => (costs[bin] += part * (this.#costs[bin] * factor + FORGETTING * even)));
      this.total += cost;
    }
    this.#costs = costs;
  }

  /** Calls `visitor` with each bin that `area` meets, and the part of the bin that it covers. */
  #visit([x, y]: UnitRect, visitor: (bin: number, part: number) => void): void {
    const [columns, rows] = this.#bins;
    const [left, right, bottom, top] = [x[0] * columns, x[1] * columns, y[0] * rows, y[1] * rows];
    for (let row = Math.floor(bottom); row < top; row++) {
      const height = Math.min(top, row + 1) - Math.max(bottom, row);
      for (let column = Math.floor(left); column < right; column++)
        visitor(row * columns + column, height * (Math.min(right, column + 1) - Math.max(left, column)));
    }
  }
}
