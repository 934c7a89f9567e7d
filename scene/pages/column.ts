// Out-of-core gathering: copies the vertex attributes that a batch of indices names, with few and sequential reads.
import { Spool, type Scratch } from './scratch.ts';

const BLOCK_SHIFT = 14;
/** Elements this close together are fetched with one read. */
const NEAR_ELEMENTS = 1 << 20;

/** Which elements a batch of indices needs, arranged so that each span of a column is read once. */
export interface GatherPlan {
  indices: Uint32Array;
  /** Positions in `indices`, sorted by span. It is absent if there is only one span. */
  order?: Uint32Array;
  /** Each reads elements `low` to `high`, and serves the entries of `order` from the previous span's `end` to its own. */
  spans: { low: number; high: number; end: number }[];
}

/** The plan for indices that lie close together, as those of most files do. Nothing, if these do not. */
export function planNearGather(indices: Uint32Array): GatherPlan | undefined {
  let [low, high] = [indices[0], indices[0]];
  for (let at = 1; at < indices.length; at++) {
    const index = indices[at];
    if (index < low) low = index;
    if (index > high) high = index;
  }
  const isNear = high - low < Math.min(NEAR_ELEMENTS, 16 * indices.length + (1 << BLOCK_SHIFT));
  return isNear ? { indices, spans: [{ low, high, end: indices.length }] } : undefined;
}

/** The plan for any indices below `count`, by a counting sort into blocks. */
export function planScatteredGather(indices: Uint32Array, count: number, order: Uint32Array): GatherPlan {
  const offsets = new Uint32Array((count >>> BLOCK_SHIFT) + 1);
  for (let at = 0; at < indices.length; at++) offsets[indices[at] >>> BLOCK_SHIFT]++;
  const spans: GatherPlan['spans'] = [];
  for (let block = 0, end = 0; block < offsets.length; block++) {
    const [low, wanted] = [block * 2 ** BLOCK_SHIFT, offsets[block]];
    offsets[block] = end;
    end += wanted;
    if (wanted > 0) spans.push({ low, high: Math.min(count, low + 2 ** BLOCK_SHIFT) - 1, end });
  }
  for (let at = 0; at < indices.length; at++) order[offsets[indices[at] >>> BLOCK_SHIFT]++] = at;
  return { indices, order, spans };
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
    { indices, order, spans }: GatherPlan,
    rows: Int32Array,
    stride: number,
    offset: number,
  ): void {
    const { width } = column;
    let next = 0;
    for (const { low, high, end } of spans) {
      const elements = this.#read(column, low, high - low + 1);
      for (; next < end; next++) {
        const position = order ? order[next] : next;
        const from = (indices[position] - low) * width;
        const to = position * stride + offset;
        rows[to] = elements[from];
        if (width > 1) rows[to + 1] = elements[from + 1];
        if (width > 2) rows[to + 2] = elements[from + 2];
      }
    }
  }

  /** Writes consecutive elements to all of `rows`. */
  interleave(column: AttributeColumn, first: number, rows: Int32Array, stride: number, offset: number): void {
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
