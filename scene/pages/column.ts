import { Spool, type Scratch } from './scratch.ts';

const BLOCK_SHIFT = 14;
/** Elements this close together are fetched with one read. */
const NEAR_ELEMENTS = 1 << 20;

/** Which elements a batch of indices needs, arranged so that each stretch of a column is read once. */
export interface GatherPlan {
  indices: Uint32Array;
  /** Places in `indices`, sorted by stretch; absent if there is only one. */
  order?: Uint32Array;
  /** Each has elements `low` to `high`, for the places from the last one's `end` to its own. */
  stretches: { low: number; high: number; end: number }[];
}

/** The lookup of indices that lie close together, as those of most files do. */
export function planNearGather(indices: Uint32Array): GatherPlan | undefined {
  let [low, high] = [indices[0], indices[0]];
  for (let at = 1; at < indices.length; at++) {
    const index = indices[at];
    if (index < low) low = index;
    if (index > high) high = index;
  }
  const isNear = high - low < Math.min(NEAR_ELEMENTS, 16 * indices.length + (1 << BLOCK_SHIFT));
  return isNear ? { indices, stretches: [{ low, high, end: indices.length }] } : undefined;
}

/** The lookup of any indices below `count`, by a counting sort into blocks. */
export function planScatteredGather(indices: Uint32Array, count: number, order: Uint32Array): GatherPlan {
  const places = new Uint32Array((count >>> BLOCK_SHIFT) + 1);
  for (let at = 0; at < indices.length; at++) places[indices[at] >>> BLOCK_SHIFT]++;
  const stretches: GatherPlan['stretches'] = [];
  for (let block = 0, end = 0; block < places.length; block++) {
    const [low, wanted] = [block * 2 ** BLOCK_SHIFT, places[block]];
    places[block] = end;
    end += wanted;
    if (wanted > 0) stretches.push({ low, high: Math.min(count, low + 2 ** BLOCK_SHIFT) - 1, end });
  }
  for (let at = 0; at < indices.length; at++) order[places[indices[at] >>> BLOCK_SHIFT]++] = at;
  return { indices, order, stretches };
}

/** One attribute of many vertices or corners, of `width` 32-bit words each. */
export class AttributeColumn extends Spool {
  readonly width: number;

  constructor(scratch: Scratch, width: number) {
    super(scratch);
    this.width = width;
  }

  get count(): number {
    return this.bytes / 4 / this.width;
  }
}

/** An array whose memory serves batch after batch, which saves both page faults and garbage. */
export class ReusableBuffer {
  #words = new Int32Array(0);

  take(length: number): Int32Array {
    if (this.#words.length < length) this.#words = new Int32Array(length);
    return this.#words.subarray(0, length);
  }

  takeUnsigned(length: number): Uint32Array {
    return new Uint32Array(this.take(length).buffer, 0, length);
  }
}

/** Copies elements of columns into rows. */
export class Gatherer {
  readonly #elements = new ReusableBuffer();

  /** Writes the element of index i to `rows` at i × stride + offset. */
  gather(
    column: AttributeColumn,
    { indices, order, stretches }: GatherPlan,
    rows: Int32Array,
    stride: number,
    offset: number,
  ): void {
    const { width } = column;
    let next = 0;
    for (const { low, high, end } of stretches) {
      const elements = this.#read(column, low, high - low + 1);
      for (; next < end; next++) {
        const place = order ? order[next] : next;
        const from = (indices[place] - low) * width;
        const to = place * stride + offset;
        rows[to] = elements[from];
        if (width > 1) rows[to + 1] = elements[from + 1];
        if (width > 2) rows[to + 2] = elements[from + 2];
      }
    }
  }

  /** Writes consecutive elements to all of `rows`. */
  spread(column: AttributeColumn, first: number, rows: Int32Array, stride: number, offset: number): void {
    const { width } = column;
    const elements = this.#read(column, first, rows.length / stride);
    for (let from = 0, to = offset; to < rows.length; to += stride) {
      for (let word = 0; word < width; word++) rows[to + word] = elements[from++];
    }
  }

  #read(column: AttributeColumn, first: number, count: number): Int32Array {
    return column.read(first * column.width * 4, this.#elements.take(count * column.width));
  }
}
