// A sweep draws all the opaque, or all the transparent, surfaces of a region: first those whose pages the GPU holds, and
// then, near ones first, those that it had to ask for. Pages that turn out hidden are never read.
import { MESHLET_SLOTS } from '../../scene/page-constants.ts';
import type { HiZ } from '../cull/hi-z.ts';
import { cullMeshlets, cullPages } from '../cull/passes.ts';
import type { PassGraph, Resources } from '../graph/pass-graph.ts';
import { uniformStruct } from '../graph/pass.ts';
import type { OpaqueTargets } from '../opaque/targets.ts';
import { rasterise } from '../raster/passes.ts';
import { isBoxed, widened, type DrawRegion } from '../region.ts';
import { shade } from '../shade/passes.ts';
import type { ABuffer } from '../transparency/a-buffer.ts';
import type { Tuning } from '../tuning.ts';
import { Batch, PHASES } from './batch.ts';
import type { Bucket, GpuScene } from './gpu-scene.ts';
import type { QueueReport, Queues } from './queues.ts';
import type { Slicing } from './slicing.ts';
import type { Streaming } from './streaming.ts';

const batchUniform = uniformStruct('surfaces/queue', 'Batch');
/** The most fragments that one item of the queue of spans gives, about. */
const SPAN_WORK = 256;

/** What lasts from draw to draw. */
export interface SurfaceParts {
  graph: PassGraph;
  tuning: Tuning;
  queues: Queues;
  streaming: Streaming;
  targets: OpaqueTargets;
  aBuffer: ABuffer;
}

/** One try at drawing a region. */
export interface Attempt {
  region: DrawRegion;
  scene: GpuScene;
  slicing: Slicing;
  hiZ: HiZ;
  clipPlanes: GPUTextureView;
  wideAtomics: boolean;
  /** It marks the pages and tiles that this attempt uses. Pages that were last used before `staleBefore` may go. */
  stamp: number;
  staleBefore: number;
  /** Whether to record everything without waiting, in the hope that nothing is missing or overflows. */
  isSpeculative: boolean;
  /** Whether this channel has drawn this scene before, so that a missing page shows that the view or the box moves. */
  isViewMoving: boolean;
  /** Waits for the counters. It throws if the attempt has failed, and must be made again. */
  check(): Promise<QueueReport>;
}

interface SweepStep {
  phase: number;
  /** The step draws the pages that were loaded at this time or later. Without it, it draws none. */
  drawFrom?: number;
  /** Whether it requests the visible pages that are missing. */
  requestsPages?: boolean;
  /** Whether it takes in a wider view, all pages that touch the box, and hidden ones. */
  looksAhead?: boolean;
}

type SweepContent = 'opaque' | 'transparent';

export const bucketsOf = ({ buckets }: GpuScene, content: SweepContent): Bucket[] =>
  buckets.filter(({ blending }) => (blending === 'transparent') === (content === 'transparent'));

export class Sweep {
  readonly #parts: SurfaceParts;
  readonly #attempt: Attempt;
  readonly #content: SweepContent;
  readonly #buckets: Bucket[];
  readonly #startTime: number;
  #missesPages = false;

  constructor(parts: SurfaceParts, attempt: Attempt, content: SweepContent) {
    this.#parts = parts;
    this.#attempt = attempt;
    this.#content = content;
    this.#buckets = bucketsOf(attempt.scene, content);
    this.#startTime = ++parts.streaming.pages.time;
  }

  /** Resolves to whether it had to load pages. */
  async run(): Promise<boolean> {
    const { streaming, tuning } = this.#parts;
    const { stamp, staleBefore, isSpeculative } = this.#attempt;
    this.#reserveQueues();
    streaming.clearRequests();
    if (this.#content === 'opaque') {
      await this.#record({ phase: PHASES.EARLY, drawFrom: 0 });
      this.#buildHiZ();
    }
    const phase = this.#content === 'opaque' ? PHASES.LATE : PHASES.SINGLE;
    await this.#record({ phase, drawFrom: 0, requestsPages: true });
    if (isSpeculative && !this.#missesPages) return false;

    let round = 0;
    for (; await this.#check(); round++) {
      const { ids, isLast } = await streaming.takeRequests(round, staleBefore);
      await streaming.loadPages(ids, stamp, (drawFrom) => this.#record({ phase: PHASES.SINGLE, drawFrom }));
      if (this.#content === 'opaque') this.#buildHiZ();
      if (!isLast) await this.#record({ phase: PHASES.SINGLE, requestsPages: true });
    }
    if (round > 0 && this.#attempt.isViewMoving && tuning.speculates && streaming.mayPrefetch) await this.#prefetch();
    return round > 0;
  }

  /** Loads the pages that the next frames are likely to miss: hidden ones, and those just outside the view or the box. */
  async #prefetch(): Promise<void> {
    await this.#record({ phase: PHASES.SINGLE, requestsPages: true, looksAhead: true });
    // Nothing is drawn, so it does no harm if a queue has overflowed.
    this.#parts.queues.takeCounters();
    await this.#parts.streaming.prefetch(this.#attempt.stamp);
  }

  /** Resolves to whether a batch since the last call has asked for pages. */
  async #check(): Promise<boolean> {
    const misses = (await this.#attempt.check()).peaks.MISSING_PAGES > 0 || this.#missesPages;
    this.#missesPages = false;
    return misses;
  }

  #buildHiZ(): void {
    this.#attempt.hiZ.build(this.#attempt.region, this.#parts.targets.depthKeys);
  }

  #reserveQueues(): void {
    const { queues, tuning } = this.#parts;
    const { region, slicing } = this.#attempt;
    for (const bucket of this.#buckets) {
      queues.reserveFor(bucket, region.pixels);
      slicing.raise(bucket, bucket.instances / queues.capacities.INSTANCES);
    }
    if (tuning.expectsLargePrimitives) queues.reserveDeferred();
  }

  async #record(step: SweepStep): Promise<void> {
    const { drawFrom, requestsPages } = step;
    const { heaps } = this.#parts.streaming.pages;
    const heapNumbers = drawFrom === undefined || heaps.length === 0 ? [0] : heaps.map((_, index) => index + 1);
    for (const bucket of this.#buckets) {
      for (const heap of heapNumbers) {
        for (let slice = 0; slice < this.#attempt.slicing.countOf(bucket) && (requestsPages || heap > 0); slice++) {
          if (this.#parts.queues.isFull) this.#missesPages = await this.#check();
          this.#recordBatch(step, bucket, slice, heap);
        }
      }
    }
  }

  #recordBatch(step: SweepStep, bucket: Bucket, slice: number, heap: number): void {
    const { graph, tuning, queues, streaming, aBuffer } = this.#parts;
    const { region, scene, slicing, stamp, wideAtomics } = this.#attempt;
    const { task, renderList } = region.job;
    const { capacities } = queues;
    const draws = heap > 0;
    const instanceStep = slicing.countOf(bucket);
    const instanceCount = Math.ceil((bucket.instances - slice) / instanceStep);
    graph.expectWork(Math.min(bucket.meshlets, capacities.MESHLETS) * MESHLET_SLOTS + capacities.SPANS * SPAN_WORK);
    const uniform = batchUniform({
      phase: step.phase,
      heap,
      drawFrom: step.drawFrom ?? 0,
      requestBefore: step.requestsPages ? this.#startTime : 0,
      firstCounter: queues.startBatch(),
      firstInstance: bucket.firstInstance + slice,
      instanceStep,
      instanceCount,
      pageRange: task.layered
        ? task.range.map((end) => Math.round(end * scene.pageCounts[this.#content]))
        : [0, 2 ** 32 - 1],
      ownsByCentre: Number(task.content === 'opaque' && !step.looksAhead),
      stamp,
      placeScale: 32 / scene.placeCount,
      parity: draws && this.#content === 'transparent' ? aBuffer.takeParity() : 0,
      capacities: Object.values(capacities),
    });
    const batch = new Batch(graph, tuning, queues, {
      bucket,
      instanceCount,
      pixels: region.pixels,
      wideAtomics,
      lightingShaders: region.lighting.shaders,
      resources: {
        ...region.lighting.resources,
        ...this.#resources(step),
        batchUniform: uniform,
        heap: streaming.pages.heaps[heap - 1]?.resource,
      },
      overrides: {
        ...bucket.features,
        ...region.lighting.overrides,
        PBR: renderList.lighting ? bucket.hasPbr : bucket.needsPbr,
        DEPTH_ONLY: Boolean(region.job.depthOnly),
        BOXED: isBoxed(region.job),
        PLANES: bucket.hasPlanes || Boolean(renderList.clipPlanes?.length),
        HAZE: renderList.haze !== undefined,
      },
    });
    cullPages(batch);
    if (!draws) return;
    cullMeshlets(batch);
    rasterise(batch);
    shade(batch);
  }

  #resources({ looksAhead }: SweepStep): Resources {
    const { queues, streaming, targets, aBuffer } = this.#parts;
    const { region, scene, hiZ, clipPlanes } = this.#attempt;
    const { tables } = queues;
    const { depthKeys, places, colors, binBounds, visibility } = targets;
    return {
      ...scene.resources,
      ...streaming.resources,
      ...aBuffer.resources,
      ...hiZ.resourcesFor(looksAhead ? undefined : region),
      depthKeys,
      places,
      colors,
      binBounds,
      visibility,
      clipPlanes,
      drawUniform: (looksAhead ? widened(region) : region).uniform,
      counters: queues.counters,
      visibleInstances: tables.INSTANCES.view,
      pageCandidates: tables.PAGE_CANDIDATES.view,
      meshletCandidates: tables.MESHLET_CANDIDATES.view,
      meshlets: tables.MESHLETS.view,
      deferred: tables.DEFERRED.view,
      triangles: tables.TRIANGLES.view,
      binRows: tables.BIN_ROWS.view,
      spans: tables.SPANS.view,
      ties: queues.ties,
    };
  }
}
