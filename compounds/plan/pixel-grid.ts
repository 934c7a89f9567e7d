// The grids of pixels that `pixel`, `zoom` and `subpixel` derive from a destination's.
import type { Rect } from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import type { View } from '../../common/view.ts';
import { getOrInsert } from '../../common/collections.ts';
import type { Pair, ConfigViewport } from '../config/model.ts';

const SIDE_MAX = 65536;
const SAMPLE_PATTERN_MAX = 256;
const GOLDEN = (Math.sqrt(5) - 1) / 2;

export type GridStep = { kind: 'pixel'; offset: Pair; stride: Pair } | { kind: 'zoom' } | { kind: 'subpixel' };

/** Equal steps from one grid give the same object, so two layers line up pixel for pixel just if they have one grid. */
export class PixelGrid {
  readonly size: Pair;
  /** The index of the sample that `subpixel` keys make it take, and the number of samples. */
  readonly sample: Pair;
  readonly origin?: { parent: PixelGrid; step: GridStep };
  readonly #derived = new Map<string, PixelGrid>();

  constructor(size: Pair, sample: Pair = [0, 1], origin?: PixelGrid['origin']) {
    this.size = size;
    this.sample = sample;
    this.origin = origin;
  }

  pixel([x, y, across, up]: ConfigViewport): PixelGrid {
    const stride: Pair = [across || 1, up || 1];
    if (stride[0] * stride[1] === 1) return this;
    const offset: Pair = [x < stride[0] ? x : 0, y < stride[1] ? y : 0];
    const size: Pair = [Math.ceil(this.size[0] / stride[0]), Math.ceil(this.size[1] / stride[1])];
    return this.#derive(`pixel ${offset.join()} ${stride.join()}`, { kind: 'pixel', offset, stride }, size);
  }

  zoom(factors: Pair): PixelGrid {
    const [width, height] = factors.map((factor, axis) => clamp(Math.round(this.size[axis] * factor), 1, SIDE_MAX));
    if (width === this.size[0] && height === this.size[1]) return this;
    return this.#derive(`zoom ${width} ${height}`, { kind: 'zoom' }, [width, height]);
  }

  subpixel([index, count]: Pair): PixelGrid {
    if (count <= 1) return this;
    const sample: Pair = [this.sample[0] * count + (index < count ? index : 0), this.sample[1] * count];
    return this.#derive(`subpixel ${sample.join()}`, { kind: 'subpixel' }, this.size, sample);
  }

  /** The pixels of this grid that belong to a rectangle of the destination's. Rectangles that touch still touch. */
  rectOf(base: Rect): Rect {
    if (!this.origin) return base;
    const { parent, step } = this.origin;
    const { x, y, width, height } = parent.rectOf(base);
    const edge = (axis: number, at: number): number =>
      step.kind === 'pixel'
        ? Math.max(0, Math.ceil((at - step.offset[axis]) / step.stride[axis]))
        : Math.round((at * this.size[axis]) / parent.size[axis]);
    const [left, top] = [edge(0, x), edge(1, y)];
    return { x: left, y: top, width: edge(0, x + width) - left, height: edge(1, y + height) - top };
  }

  /** How many of its pixels one of the destination's spans on each axis, counting only zoom. */
  get magnification(): Pair {
    if (!this.origin) return [1, 1];
    const { parent, step } = this.origin;
    const [x, y] = parent.magnification;
    return step.kind === 'zoom' ? [(x * this.size[0]) / parent.size[0], (y * this.size[1]) / parent.size[1]] : [x, y];
  }

  /** The view of this grid, given the destination's and the index and number of the request's own samples. */
  viewOf(base: View, [index, count]: Pair): View {
    const view = this.#centredView(base);
    const sample: Pair = [index * this.sample[1] + this.sample[0], count * this.sample[1]];
    if (sample[1] === 1) return view;
    // A sample moves within the finer of the two pixels: this grid's or the destination's.
    const [x, y] = sampleOffset(sample).map((offset, axis) => offset * Math.min(1, view.density[axis]));
    return moveWindow(view, x, y, view.width, view.height);
  }

  #centredView(base: View): View {
    if (!this.origin) return base;
    const { parent, step } = this.origin;
    const view = parent.#centredView(base);
    const [width, height] = this.size;
    if (step.kind !== 'pixel') {
      const density: Pair = [(view.density[0] * width) / view.width, (view.density[1] * height) / view.height];
      return { ...view, width, height, density };
    }
    const { offset, stride } = step;
    const [x, y] = offset.map((first, axis) => first + 0.5 - stride[axis] / 2);
    const density: Pair = [view.density[0] / stride[0], view.density[1] / stride[1]];
    return { ...moveWindow(view, x, y, width * stride[0], height * stride[1]), width, height, density };
  }

  #derive(key: string, step: GridStep, size: Pair, sample = this.sample): PixelGrid {
    return getOrInsert(this.#derived, key, () => new PixelGrid(size, sample, { parent: this, step }));
  }
}

/** Moves a view's window onto a rectangle of its own grid, which need not be whole pixels. */
function moveWindow(view: View, x: number, y: number, width: number, height: number): View {
  const { left, right, bottom, top } = view.window;
  const across = (column: number): number => left + ((right - left) * column) / view.width;
  const down = (row: number): number => top + ((bottom - top) * row) / view.height;
  return { ...view, window: { left: across(x), right: across(x + width), top: down(y), bottom: down(y + height) } };
}

/** An n-rooks pattern: each sample has a column and a row of the pixel to itself. Rows follow the golden ratio. */
function sampleOffset([sample, samples]: Pair): Pair {
  const count = Math.min(samples, SAMPLE_PATTERN_MAX);
  const heights = Array.from({ length: count }, (_, column) => {
    const turns = (column - (count - 1) / 2) * GOLDEN;
    return turns - Math.round(turns);
  });
  const column = sample % count;
  const row = heights.filter((height) => height < heights[column]).length;
  return [(column + 0.5) / count - 0.5, (row + 0.5) / count - 0.5];
}
