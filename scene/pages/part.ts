// Turns one part's primitives into pages: directly if they fit in memory, and otherwise one spatial bucket at a time.
import { setImmediate } from 'node:timers/promises';
import type { Page } from '../asset.ts';
import { BucketSorter, type PaginateInput, type SpatialBucket } from './buckets.ts';
import type { PageThreads } from './threads.ts';
import type { SpooledPart } from './spooled.ts';
import { expandBatches, chooseRowLayout, samplePositions } from './expand.ts';
import type { PackedPage, Paginated } from './paginate.ts';
import type { BuildContext } from './context.ts';
import type { Soup } from './soup.ts';

/** Small enough for a task's arrays to stay in the processor's cache, and large enough to have few border triangles. */
const BUCKET_PRIMITIVES = 100_000;
const SAMPLES_PER_BUCKET = 128;
/** The share of a part's time that sorting it into buckets takes. */
const SORTING_SHARE = 0.3;

export const storePage = (context: BuildContext, { bytes, ...page }: PackedPage): Page => ({
  ...page,
  blob: context.write(bytes),
  error: 0,
  children: [],
});

export class PartBuilder {
  /** Complete once the threads have finished all their tasks. */
  readonly pages: Page[] = [];
  hasAlpha = false;
  readonly spooled: SpooledPart;
  readonly #threads: PageThreads;
  readonly #context: BuildContext;

  constructor(spooled: SpooledPart, threads: PageThreads, context: BuildContext) {
    this.spooled = spooled;
    this.#threads = threads;
    this.#context = context;
  }

  async start(): Promise<void> {
    const bucketCount = Math.ceil(this.spooled.count / BUCKET_PRIMITIVES);
    await (bucketCount > 1 ? this.#startInBuckets(bucketCount) : this.#startWhole());
  }

  async #startWhole(): Promise<void> {
    const layout = chooseRowLayout(this.spooled);
    const size = layout.corners * layout.stride;
    const [rows, ids] = [this.#threads.allocate(this.spooled.count * size), new Int32Array(this.spooled.count)];
    let count = 0;
    for (const batch of expandBatches(this.spooled, layout)) {
      this.#detectAlpha(batch);
      rows.set(batch.rows, count * size);
      ids.set(batch.ids, count);
      count += batch.ids.length;
    }
    const soup = { layout, rows: rows.subarray(0, count * size), ids: ids.subarray(0, count) };
    await this.#paginate({ ...soup, seamNormals: new Int32Array(0) }, () => this.#context.progress(1));
  }

  async #startInBuckets(bucketCount: number): Promise<void> {
    const [spooled, context, layout] = [this.spooled, this.#context, chooseRowLayout(this.spooled)];
    const sample = samplePositions(spooled, SAMPLES_PER_BUCKET * bucketCount);
    const sorter = new BucketSorter(context.scratch, sample, bucketCount, spooled.needsNormals);
    for (const batch of expandBatches(spooled, layout)) {
      this.#detectAlpha(batch);
      sorter.add(batch);
      if (batch.ids.length > 0) context.progress((SORTING_SHARE * batch.ids[batch.ids.length - 1]) / spooled.count);
      await setImmediate();
    }
    const finished = new Set<SpatialBucket>();
    for (const bucket of sorter.inBuildOrder) {
      await this.#threads.finishUntil(() => [...bucket.prerequisites].every((other) => finished.has(other)));
      for (const batch of bucket.batches(layout, (words) => this.#threads.allocate(words))) {
        await this.#paginate(batch, ({ haloNormals }) => {
          sorter.handOnNormals(bucket, haloNormals);
          finished.add(bucket);
          context.progress(SORTING_SHARE + ((1 - SORTING_SHARE) * finished.size) / bucketCount);
        });
      }
    }
  }

  #paginate(input: PaginateInput, finish: (result: Paginated) => void): Promise<void> {
    return this.#threads.start('paginate', input, [input.rows, input.ids], (result) => {
      for (const page of result.pages) this.pages.push(storePage(this.#context, page));
      finish(result);
    });
  }

  #detectAlpha({ rows, layout: { stride, color } }: Soup): void {
    if (color > 0 && this.spooled.header.material.alpha === 'blend') {
      for (let at = color; at < rows.length && !this.hasAlpha; at += stride) this.hasAlpha = rows[at] >>> 24 !== 255;
    }
  }
}
