// Deals the instances of a bucket into several batches, called slices, when one batch would overflow a queue.
import type { Bucket } from './gpu-scene.ts';
import type { QueueReport } from './queues.ts';

/** Slices are split or merged so that the fullest queue gets about this full. */
const FILL_TARGET = 0.75;
/** They are merged only below this, or a moving view would have them split again at once. */
const FILL_TO_MERGE = 0.4;

/** For one channel and one scene. */
export class Slicing {
  readonly #counts = new Map<Bucket, number>();
  /** The greatest share of a queue that a batch has filled, since slices were last merged. */
  #fill = 0;

  countOf(bucket: Bucket): number {
    return this.#counts.get(bucket) ?? 1;
  }

  raise(bucket: Bucket, count: number): void {
    if (count > this.countOf(bucket)) this.#counts.set(bucket, Math.min(Math.ceil(count), bucket.instances));
  }

  observe({ fill }: QueueReport): void {
    this.#fill = Math.max(this.#fill, fill);
  }

  /** After a queue has overflowed by this factor. It returns false if no bucket can be split any further. */
  split(buckets: Bucket[], excess: number): boolean {
    const sizeOf = (bucket: Bucket): number => bucket.meshlets / this.countOf(bucket);
    // It is not known which bucket overflowed, so the one with the largest batches is tried first.
    const [largest] = buckets.filter((one) => this.countOf(one) < one.instances).sort((a, b) => sizeOf(b) - sizeOf(a));
    if (largest) this.raise(largest, (this.countOf(largest) * excess) / FILL_TARGET);
    return largest !== undefined;
  }

  /** Call it between draws. A first frame has no depth to cull by, and so needs far more slices than the next. */
  merge(): void {
    if (this.#fill > 0 && this.#fill < FILL_TO_MERGE) {
      for (const [bucket, count] of this.#counts)
        this.#counts.set(bucket, Math.ceil((count * this.#fill) / FILL_TARGET));
    }
    this.#fill = 0;
  }
}
