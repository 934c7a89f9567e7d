// Turns one part's primitives into pages: directly if they fit in memory, and otherwise through cells of space.
import { setImmediate } from 'node:timers/promises';
import type { Page } from '../asset.ts';
import { BucketSorter, type PaginateInput, type SpatialBucket } from './buckets.ts';
import type { PageThreads } from './threads.ts';
import type { SpooledPart } from './spooled.ts';
import { expandBatches, chooseRowLayout, samplePositions } from './expand.ts';
import type { PackedPage, Paginated } from './paginate.ts';
import type { BuildContext } from './context.ts';
import { asFloats, type Soup } from './soup.ts';

/** Small enough for a job's arrays to stay in the processor's cache, and large enough to have few border triangles. */
const CELL_PRIMITIVES = 100_000;
const SAMPLES_PER_CELL = 128;
/** The share of a part's time that dealing it into cells takes. */
const DEALING_SHARE = 0.3;

export const storePage = (site: BuildContext, { bytes, ...page }: PackedPage): Page => ({
  ...page,
  blob: site.write(bytes),
  error: 0,
  children: [],
});

export class PartBuilder {
  /** Complete once the crew has finished. */
  readonly pages: Page[] = [];
  hasAlpha = false;
  /** The least and greatest finite value of `scalar` coordinates. */
  readonly range: [number, number] = [Infinity, -Infinity];
  readonly draft: SpooledPart;
  readonly #crew: PageThreads;
  readonly #site: BuildContext;

  constructor(draft: SpooledPart, crew: PageThreads, site: BuildContext) {
    this.draft = draft;
    this.#crew = crew;
    this.#site = site;
  }

  async start(): Promise<void> {
    const cellCount = Math.ceil(this.draft.count / CELL_PRIMITIVES);
    await (cellCount > 1 ? this.#startInCells(cellCount) : this.#startWhole());
  }

  async #startWhole(): Promise<void> {
    const layout = chooseRowLayout(this.draft);
    const size = layout.corners * layout.stride;
    const [rows, ids] = [this.#crew.allocate(this.draft.count * size), new Int32Array(this.draft.count)];
    let count = 0;
    for (const batch of expandBatches(this.draft, layout)) {
      this.#survey(batch);
      rows.set(batch.rows, count * size);
      ids.set(batch.ids, count);
      count += batch.ids.length;
    }
    const soup = { layout, rows: rows.subarray(0, count * size), ids: ids.subarray(0, count) };
    await this.#startJob({ ...soup, seamNormals: new Int32Array(0) }, () => this.#site.progress(1));
  }

  async #startInCells(cellCount: number): Promise<void> {
    const [draft, site, layout] = [this.draft, this.#site, chooseRowLayout(this.draft)];
    const sample = samplePositions(draft, SAMPLES_PER_CELL * cellCount);
    const cells = new BucketSorter(site.scratch, sample, cellCount, draft.needsNormals);
    for (const batch of expandBatches(draft, layout)) {
      this.#survey(batch);
      cells.deal(batch);
      if (batch.ids.length > 0) site.progress((DEALING_SHARE * batch.ids[batch.ids.length - 1]) / draft.count);
      await setImmediate();
    }
    const finished = new Set<SpatialBucket>();
    for (const cell of cells.inTurn) {
      await this.#crew.finishUntil(() => [...cell.hosts].every((host) => finished.has(host)));
      for (const bucket of cell.buckets(layout, (words) => this.#crew.allocate(words))) {
        await this.#startJob(bucket, ({ haloNormals: guestNormals }) => {
          cells.passOn(cell, guestNormals);
          finished.add(cell);
          site.progress(DEALING_SHARE + ((1 - DEALING_SHARE) * finished.size) / cellCount);
        });
      }
    }
  }

  #startJob(bucket: PaginateInput, finish: (result: Paginated) => void): Promise<void> {
    return this.#crew.start('paginate', bucket, [bucket.rows, bucket.ids], (result) => {
      for (const page of result.pages) this.pages.push(storePage(this.#site, page));
      finish(result);
    });
  }

  #survey({ rows, layout: { stride, color, coords } }: Soup): void {
    if (color > 0 && this.draft.header.material.alpha === 'blend') {
      for (let at = color; at < rows.length && !this.hasAlpha; at += stride) this.hasAlpha = rows[at] >>> 24 !== 255;
    }
    if (coords === 0 || this.draft.header.coords !== 'scalar') return;
    const [floats, range] = [asFloats(rows), this.range];
    for (let at = coords; at < rows.length; at += stride) {
      if (floats[at] < range[0] && floats[at] > -Infinity) range[0] = floats[at];
      if (floats[at] > range[1] && floats[at] < Infinity) range[1] = floats[at];
    }
  }
}
