// Deals the primitives of a large part into cells of space, each small enough to be turned into pages in memory.
import { identityOrder, splitAt } from './median-split.ts';
import { WordSpool, type Scratch } from './scratch.ts';
import { asFloats, type RowLayout, type Soup } from './soup.ts';

const BUFFERS_WORDS = 8 << 20;
/** No plane divides primitives that meet in one point, so a cell can be overfull. It is then taken in slices. */
const SLICE_PRIMITIVES_MAX = 1 << 18;

/** A k-d tree whose leaves hold equal shares of a sample. */
class CellTree {
  /** By the first cell above each plane. */
  readonly #axes: Uint8Array;
  readonly #planes: Float32Array;
  /** The lower and upper faces of the cell that was last found. */
  readonly #box = new Float32Array(6);

  constructor(sample: Float32Array, count: number) {
    this.#axes = new Uint8Array(count);
    this.#planes = new Float32Array(count);
    const order = identityOrder(new Int32Array(sample.length / 4));
    const startOf = (cell: number): number => Math.floor((cell * order.length) / count);
    const divide = (first: number, end: number): void => {
      if (end - first === 1) return;
      const middle = (first + end) >> 1;
      this.#axes[middle] = splitAt(sample, order, startOf(first), startOf(middle), startOf(end));
      this.#planes[middle] = sample[4 * order[startOf(middle)] + this.#axes[middle]];
      divide(first, middle);
      divide(middle, end);
    };
    if (order.length > 0) divide(0, count);
  }

  /** How many primitives of `size` words from `start` on have their first `corners` in the cell last found. */
  countWithinLast(floats: Float32Array, start: number, stride: number, corners: number, size: number): number {
    const box = this.#box;
    let count = 0;
    for (let first = start; first < floats.length; first += size, count++) {
      for (let at = first; at < first + corners * stride; at += stride) {
        const x = floats[at];
        const y = floats[at + 1];
        const z = floats[at + 2];
        if (!(x >= box[0] && y >= box[1] && z >= box[2] && x < box[3] && y < box[4] && z < box[5])) return count;
      }
    }
    return count;
  }

  cellOf(floats: Float32Array, at: number): number {
    const box = this.#box;
    box[0] = box[1] = box[2] = -Infinity;
    box[3] = box[4] = box[5] = Infinity;
    let first = 0;
    for (let end = this.#axes.length; end - first > 1;) {
      const middle = (first + end) >> 1;
      const axis = this.#axes[middle];
      const plane = this.#planes[middle];
      if (floats[at + axis] < plane) {
        end = middle;
        box[3 + axis] = plane;
      } else {
        first = middle;
        box[axis] = plane;
      }
    }
    return first;
  }
}

/** Primitives to make pages of. */
export interface PaginateInput extends Soup {
  /** Pairs of a corner, numbered four to a triangle, and the normal that another cell worked out for it. */
  seamNormals: Int32Array;
}

/**
 * A vertex's normal needs every triangle around it, so it is worked out in the one cell that the vertex lies in. A
 * triangle with corners in several cells belongs to the one whose turn is last, and is a guest of the others, which
 * pass on the normals of their corners.
 */
export class SpatialBucket {
  readonly turn: number;
  readonly rows: WordSpool;
  readonly ids: WordSpool;
  /** The cells that must be finished before this one is started. */
  readonly hosts = new Set<SpatialBucket>();
  readonly guestRows: WordSpool;
  /** For each guest: its owner's number, its place there, and a bit for each of its corners that lies here. */
  readonly guests: WordSpool;
  readonly seamNormals: WordSpool;

  constructor(number: number, scratch: Scratch, bufferWords: number) {
    // Steps of the golden ratio put cells far apart next in turn, so that they can be built at the same time.
    this.turn = Math.imul(number, 0x9e3779b1) >>> 0;
    this.rows = new WordSpool(scratch, bufferWords);
    [this.ids, this.guestRows, this.guests, this.seamNormals] = [3, 3, 5, 5].map(
      (shift) => new WordSpool(scratch, bufferWords >> shift),
    );
  }

  /** The first has the guests. */
  *buckets(layout: RowLayout, allocate: (words: number) => Int32Array): Generator<PaginateInput> {
    const size = layout.corners * layout.stride;
    const seams = this.seamNormals.read();
    for (let first = 0; first === 0 || first < this.ids.words; first += SLICE_PRIMITIVES_MAX) {
      const count = Math.min(SLICE_PRIMITIVES_MAX, this.ids.words - first);
      const guests = first === 0 ? Math.min(SLICE_PRIMITIVES_MAX, this.guests.words / 3) : 0;
      const rows = allocate((count + guests) * size);
      this.rows.read(first * size, rows.subarray(0, count * size));
      this.guestRows.read(0, rows.subarray(count * size));
      const seamNormals = seams.map((word, at) => (at % 2 === 0 ? word - 4 * first : word));
      yield { layout, rows, ids: this.ids.read(first, new Int32Array(count)), seamNormals };
    }
  }
}

export class BucketSorter {
  readonly #tree: CellTree;
  readonly #cells: SpatialBucket[];
  readonly #hasGuests: boolean;

  constructor(scratch: Scratch, sample: Float32Array, count: number, hasGuests: boolean) {
    const bufferWords = Math.max(1 << 11, Math.min(1 << 15, Math.floor(BUFFERS_WORDS / count)));
    this.#tree = new CellTree(sample, count);
    this.#cells = Array.from({ length: count }, (_, number) => new SpatialBucket(number, scratch, bufferWords));
    this.#hasGuests = hasGuests;
  }

  get inTurn(): SpatialBucket[] {
    return this.#cells.toSorted((a, b) => a.turn - b.turn);
  }

  deal({ layout: { corners, stride }, rows, ids }: Soup): void {
    const [floats, size] = [asFloats(rows), corners * stride];
    const telling = this.#hasGuests ? corners : 1;
    for (let first = 0; first < ids.length;) {
      const at = first * size;
      let owner = this.#tree.cellOf(floats, at);
      // Most files go on where they left off, so many primitives in a row go to one cell.
      let end = first + this.#tree.countWithinLast(floats, at, stride, telling, size);
      if (end === first) {
        const others = [this.#tree.cellOf(floats, at + stride), this.#tree.cellOf(floats, at + 2 * stride)];
        owner = this.#share([owner, ...others], rows, at, size);
        end++;
      }
      this.#cells[owner].rows.copy(rows, at, end * size);
      this.#cells[owner].ids.copy(ids, first, end);
      first = end;
    }
  }

  /** Takes the normals of the corners of a cell's guests to their owners. */
  passOn(host: SpatialBucket, guestNormals: Int32Array): void {
    const guests = host.guests.read(0, new Int32Array((guestNormals.length / 4) * 3));
    for (let at = 0, first = 0; at < guests.length; at += 3, first += 4) {
      const { seamNormals } = this.#cells[guests[at]];
      for (let corner = 0; corner < 3; corner++) {
        if ((guests[at + 2] & (1 << corner)) === 0) continue;
        seamNormals.push(4 * guests[at + 1] + corner);
        seamNormals.push(guestNormals[first + corner]);
      }
    }
  }

  /** Makes a triangle a guest of all its corners' cells but the owner, which it returns. */
  #share(numbers: number[], rows: Int32Array, at: number, size: number): number {
    const cells = this.#cells;
    const owner = numbers.reduce((last, number) => (cells[number].turn > cells[last].turn ? number : last));
    numbers.forEach((number, corner) => {
      if (number === owner || numbers.indexOf(number) < corner) return;
      const host = cells[number];
      host.guestRows.copy(rows, at, at + size);
      host.guests.push(owner);
      host.guests.push(cells[owner].ids.words);
      host.guests.push(numbers.reduce((bits, other, place) => bits | (Number(other === number) << place), 0));
      cells[owner].hosts.add(host);
    });
    return owner;
  }
}
