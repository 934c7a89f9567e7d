// An out-of-core bucket sort: divides a large part's primitives by space, so that each bucket can be paginated in memory.
import { clamp } from '../../common/math.ts';
import { identityOrder, splitAt } from './median-split.ts';
import { WordSpool, type Scratch } from './scratch.ts';
import { asFloats, type RowLayout, type Soup } from './soup.ts';

/** The write buffers of all buckets together. */
const BUFFERS_WORDS = 8 << 20;
/** No plane divides primitives that meet in one point, so a bucket can be overfull. It is then paginated in batches. */
const BATCH_PRIMITIVES_MAX = 1 << 18;

/** A k-d tree whose leaves, the buckets, hold equal shares of a sample of positions. */
class BucketTree {
  /** Each inner node is stored at the number of the first bucket above its plane. */
  readonly #axes: Uint8Array;
  readonly #planes: Float32Array;
  /** The lower and upper faces of the bucket that was last found. */
  readonly #box = new Float32Array(6);

  constructor(sample: Float32Array, count: number) {
    this.#axes = new Uint8Array(count);
    this.#planes = new Float32Array(count);
    const order = identityOrder(new Int32Array(sample.length / 4));
    const startOf = (bucket: number): number => Math.floor((bucket * order.length) / count);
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

  /** How many primitives in a row, of `size` words from `start` on, have their first `corners` in the bucket last found. */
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

  /** The number of the bucket that holds the position at `at`. */
  find(floats: Float32Array, at: number): number {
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
  /** Pairs of a corner, numbered four to a triangle, and the normal that another bucket computed for it. */
  seamNormals: Int32Array;
}

/**
 * A vertex's normal needs every triangle around it, so it is computed in the one bucket that the vertex lies in. A
 * triangle with corners in several buckets is owned by the one that is built last. The others have it as a halo
 * triangle, which gets no page there, and hand the normals of their corners on to the owner.
 */
export class SpatialBucket {
  /** Buckets are built in rising order of this. */
  readonly buildOrder: number;
  readonly rows: WordSpool;
  readonly ids: WordSpool;
  /** The buckets that have its triangles in their halo, and so must be finished before it is started. */
  readonly prerequisites = new Set<SpatialBucket>();
  readonly haloRows: WordSpool;
  /** For each halo triangle: its owner's number, its index there, and a bit for each of its corners that lies here. */
  readonly haloOwners: WordSpool;
  readonly seamNormals: WordSpool;

  constructor(number: number, scratch: Scratch, bufferWords: number) {
    // Fibonacci hashing puts distant buckets next to each other in the order, so that they can be built in parallel.
    this.buildOrder = Math.imul(number, 0x9e3779b1) >>> 0;
    this.rows = new WordSpool(scratch, bufferWords);
    [this.ids, this.haloRows, this.haloOwners, this.seamNormals] = [3, 3, 5, 5].map(
      (shift) => new WordSpool(scratch, bufferWords >> shift),
    );
  }

  /** There is one, unless the bucket is overfull. The first has the halo. */
  *batches(layout: RowLayout, allocate: (words: number) => Int32Array): Generator<PaginateInput> {
    const size = layout.corners * layout.stride;
    const seams = this.seamNormals.read();
    for (let first = 0; first === 0 || first < this.ids.words; first += BATCH_PRIMITIVES_MAX) {
      const count = Math.min(BATCH_PRIMITIVES_MAX, this.ids.words - first);
      const haloCount = first === 0 ? Math.min(BATCH_PRIMITIVES_MAX, this.haloOwners.words / 3) : 0;
      const rows = allocate((count + haloCount) * size);
      this.rows.read(first * size, rows.subarray(0, count * size));
      this.haloRows.read(0, rows.subarray(count * size));
      const seamNormals = seams.map((word, at) => (at % 2 === 0 ? word - 4 * first : word));
      yield { layout, rows, ids: this.ids.read(first, new Int32Array(count)), seamNormals };
    }
  }
}

export class BucketSorter {
  readonly #tree: BucketTree;
  readonly #buckets: SpatialBucket[];
  readonly #hasHalos: boolean;

  /** Halos are needed only where normals have to be computed. */
  constructor(scratch: Scratch, sample: Float32Array, count: number, hasHalos: boolean) {
    const bufferWords = clamp(Math.floor(BUFFERS_WORDS / count), 1 << 11, 1 << 15);
    this.#tree = new BucketTree(sample, count);
    this.#buckets = Array.from({ length: count }, (_, number) => new SpatialBucket(number, scratch, bufferWords));
    this.#hasHalos = hasHalos;
  }

  get inBuildOrder(): SpatialBucket[] {
    return this.#buckets.toSorted((a, b) => a.buildOrder - b.buildOrder);
  }

  add({ layout: { corners, stride }, rows, ids }: Soup): void {
    const [floats, size] = [asFloats(rows), corners * stride];
    // Without halos, a primitive goes wherever its first corner lies.
    const testedCorners = this.#hasHalos ? corners : 1;
    for (let first = 0; first < ids.length;) {
      const at = first * size;
      let owner = this.#tree.find(floats, at);
      // Neighbours in a file are mostly neighbours in space, so many primitives in a row go to one bucket.
      let end = first + this.#tree.countWithinLast(floats, at, stride, testedCorners, size);
      if (end === first) {
        const others = [this.#tree.find(floats, at + stride), this.#tree.find(floats, at + 2 * stride)];
        owner = this.#addToHalos([owner, ...others], rows, at, size);
        end++;
      }
      this.#buckets[owner].rows.copy(rows, at, end * size);
      this.#buckets[owner].ids.copy(ids, first, end);
      first = end;
    }
  }

  /** Hands the normals that a finished bucket computed for its halo triangles to their owners. */
  handOnNormals(finished: SpatialBucket, haloNormals: Int32Array): void {
    const owners = finished.haloOwners.read(0, new Int32Array((haloNormals.length / 4) * 3));
    for (let at = 0, first = 0; at < owners.length; at += 3, first += 4) {
      const { seamNormals } = this.#buckets[owners[at]];
      for (let corner = 0; corner < 3; corner++) {
        if ((owners[at + 2] & (1 << corner)) === 0) continue;
        seamNormals.push(4 * owners[at + 1] + corner);
        seamNormals.push(haloNormals[first + corner]);
      }
    }
  }

  /** Adds a triangle to the halo of each of its corners' buckets except its owner, which it returns. */
  #addToHalos(numbers: number[], rows: Int32Array, at: number, size: number): number {
    const buckets = this.#buckets;
    const owner = numbers.reduce((last, next) => (buckets[next].buildOrder > buckets[last].buildOrder ? next : last));
    numbers.forEach((number, corner) => {
      if (number === owner || numbers.indexOf(number) < corner) return;
      const bucket = buckets[number];
      bucket.haloRows.copy(rows, at, at + size);
      bucket.haloOwners.push(owner);
      bucket.haloOwners.push(buckets[owner].ids.words);
      bucket.haloOwners.push(numbers.reduce((bits, other, index) => bits | (Number(other === number) << index), 0));
      buckets[owner].prerequisites.add(bucket);
    });
    return owner;
  }
}
