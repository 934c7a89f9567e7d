// Draws one region: opaque surfaces, then transparent ones, then the blend with the volumes, and packs the tile.
import type { OpaqueTile, Tile } from '../compositor/tile.ts';
import type { BlobSource } from '../scene/asset.ts';
import type { RenderList } from '../scene/render-list.ts';
import { divideBudget, type MemoryBudget } from './budget.ts';
import { ClipPlanes } from './clip.ts';
import type { DrawJob, Drawn, Renderer } from './contract.ts';
import type { PassGraph } from './graph/pass-graph.ts';
import type { MirroredBuffer } from './graph/mirrored-buffer.ts';
import type { RegionHistory } from './history.ts';
import { OpaqueTargets } from './opaque/targets.ts';
import { packLayered } from './pack/layered.ts';
import { HEADER_WORDS, packedWords, Packer, unpackTile } from './pack/packer.ts';
import type { DrawRegion } from './region.ts';
import { recover } from './recovery.ts';
import { SceneUploader, type GpuScene } from './surfaces/gpu-scene.ts';
import { COUNTERS, Queues, type QueueReport } from './surfaces/queues.ts';
import { Streaming } from './surfaces/streaming.ts';
import { bucketsOf, Sweep, type Attempt, type SurfaceParts } from './surfaces/sweep.ts';
import { ABuffer } from './transparency/a-buffer.ts';
import { Flattener } from './transparency/flatten.ts';
import type { Tuning } from './tuning.ts';
import { selectBricks } from './volumes/select.ts';
import { VolumePass } from './volumes/volume-pass.ts';

/** A tile is read back together with its header, so its size is a guess: this much more than the last one's. */
const READ_HEADROOM = 1.15;

export interface RegionRequest {
  region: DrawRegion;
  history: RegionHistory;
  occluder?: OpaqueTile;
  /** They grow with each region and attempt of the draw. */
  times: Omit<Drawn, 'tile'>;
  isSpeculative: boolean;
  /** For how many attempts a page stays after it has left the draws' shares. */
  evictAfterAttempts: number;
}

export class RegionRenderer {
  readonly #parts: SurfaceParts;
  readonly #memoryMb: number;
  readonly #uploader: SceneUploader;
  readonly #clipPlanes: ClipPlanes;
  readonly #volumes: VolumePass;
  readonly #flattener: Flattener;
  readonly #packer: Packer;
  #loaded: { list: RenderList; scene: GpuScene; budget: MemoryBudget } | undefined;
  /** The job whose fragments are in the A-buffer, ahead of its draw. */
  #collected: DrawJob | undefined;
  #stamp = 0;

  constructor(graph: PassGraph, tuning: Tuning, blobs: BlobSource, memoryMb: number) {
    const queues = new Queues(graph, tuning.queueEntriesMax);
    const streaming = new Streaming(graph, blobs, tuning.pagesInTables);
    const [targets, aBuffer] = [new OpaqueTargets(graph), new ABuffer(graph, queues.tables.NODES)];
    this.#parts = { graph, tuning, queues, streaming, targets, aBuffer };
    this.#memoryMb = memoryMb;
    this.#uploader = new SceneUploader(graph, blobs);
    this.#clipPlanes = new ClipPlanes(graph);
    this.#volumes = new VolumePass(graph, blobs);
    this.#flattener = new Flattener(graph, tuning, this.#volumes);
    this.#packer = new Packer(graph);
  }

  get usage(): Renderer['usage'] {
    const { trianglesMax, blobsRead } = this.#parts.streaming.pages.usage;
    return { trianglesMax, pagesRead: blobsRead, bricksRead: this.#volumes.bricksRead };
  }

  /** Whether the GPU has this scene's tables already. */
  holds({ surfaces, volumes, custom }: RenderList): boolean {
    const known = this.#loaded?.list;
    return known?.surfaces === surfaces && known.volumes === volumes && known.custom.length === custom.length;
  }

  /** Loads a scene and all its pages. */
  async preload(list: RenderList): Promise<void> {
    const { scene } = await this.#load(list, this.#stamp);
    await this.#parts.streaming.loadPages([...scene.pageBlobs.blobs.keys()], this.#stamp);
  }

  /** Fills the A-buffer before the occluder has arrived. */
  async collect(request: RegionRequest): Promise<void> {
    const attempt = await this.#begin(request, false);
    await this.#fillABuffer(attempt, request.history);
    this.#collected = request.region.job;
  }

  /** Draws opaque surfaces, and resolves to their depth keys, which last until the next call. */
  async drawDepth(request: RegionRequest): Promise<MirroredBuffer> {
    await new Sweep(this.#parts, await this.#begin(request, true), 'opaque').run();
    return this.#parts.targets.depthKeys;
  }

  /**
   * Resolves, once all is submitted, to the tile that is being read back. A speculative draw that turns out to have
   * failed has none. Any other throws `Redraw`, after it has made ready for the next attempt.
   */
  async draw(request: RegionRequest): Promise<{ tile: Promise<Tile | undefined> }> {
    const { region, history, occluder } = request;
    const { content, layered } = region.job.task;
    const { targets, aBuffer, queues } = this.#parts;
    const attempt = await this.#begin(request, content !== 'transparent');
    const ownsOpaque = content !== 'transparent' && bucketsOf(attempt.scene, 'opaque').length > 0;
    const hasFragments = content !== 'opaque' && bucketsOf(attempt.scene, 'transparent').length > 0;

    if (occluder) targets.load(region, occluder);
    if (ownsOpaque && (await new Sweep(this.#parts, attempt, 'opaque').run())) history.steadyDraws = 0;
    if (occluder && !ownsOpaque) history.hiZ.build(region, targets.depthKeys);
    if (this.#collected === region.job) this.#collected = undefined;
    else if (hasFragments || layered) await this.#fillABuffer(attempt, history);
    if (layered) return { tile: Promise.resolve(await this.#readLayers(region, ownsOpaque)) };

    const bricks = selectBricks(region.job, region.eye, region.rect);
    if (!hasFragments && bricks.length === 0 && content !== 'transparent') return { tile: this.#read(request) };
    const { budget } = this.#loaded!;
    const subvolumes = await this.#volumes.plan(region, bricks, history.hiZ, budget);
    const flatten = (): Promise<MirroredBuffer> => {
      const { depthKeys, places, colors } = targets;
      const { clipPlanes } = attempt;
      const resources = { ...aBuffer.resources, depthKeys, places, colors, clipPlanes, counters: queues.counters };
      const longListCounter = queues.startBatch() + COUNTERS.LONG_LISTS;
      const input = {
        region,
        subvolumes,
        hasFragments,
        ownsOpaque,
        hasLongLists: history.hasLongLists,
        longListCounter,
        resources,
      };
      return this.#flattener.flatten(input, budget);
    };
    // A pixel with more fragments than the fast sort takes fails the read. The second try has the slow sort, and before
    // the third the CPU shortens the lists that are too long even for that.
    for (;;) {
      const tile = this.#read(request, await flatten());
      if (request.isSpeculative || (await tile)) return { tile };
      if (history.hasLongLists) await aBuffer.shorten(region, targets);
      history.hasLongLists = true;
    }
  }

  async #begin(request: RegionRequest, drawsOpaque: boolean): Promise<Attempt> {
    const { region, history, isSpeculative, evictAfterAttempts } = request;
    const { task, renderList } = region.job;
    const { graph, tuning, queues, targets } = this.#parts;
    const stamp = ++this.#stamp;
    // An attempt that failed may have left commands and counters behind.
    graph.submit();
    queues.takeCounters();
    graph.timer.countInto(request.times);
    const { scene } = await this.#load(renderList, stamp);
    const wideAtomics = tuning.wideAtomics && history.narrowDraws === 0;
    const isShare = task.layered || [...task.box.min, ...task.box.max].some(Number.isFinite);
    targets.clear(region, drawsOpaque, wideAtomics);
    history.hiZ.begin(region);
    const check = async (): Promise<QueueReport> => {
      const { range, toReport } = queues.takeCounters();
      const report = await graph.read([range], toReport);
      await recover(report, this.#parts, attempt, history);
      return report;
    };
    const clipPlanes = this.#clipPlanes.upload(region, scene.planeLists);
    const staleBefore = isShare ? stamp - evictAfterAttempts : 0;
    history.enter(scene, region.job);
    const attempt = {
      region,
      scene,
      slicing: history.slicing,
      hiZ: history.hiZ,
      clipPlanes,
      wideAtomics,
      stamp,
      staleBefore,
      isSpeculative,
      isViewMoving: history.hasDrawnScene,
      check,
    };
    return attempt;
  }

  async #load(list: RenderList, stamp: number): Promise<{ scene: GpuScene }> {
    if (!this.holds(list)) {
      const known = this.holds({ ...list, volumes: this.#loaded?.list.volumes ?? [] }) && this.#loaded?.scene;
      this.#loaded = undefined;
      const scene = known || (await this.#uploader.upload(list));
      const needs = { pageBytes: scene.pageBlobs.bytes, textureBytes: scene.tileBlobs.bytes };
      const budget = divideBudget(list, needs, this.#memoryMb, this.#parts.graph.gpu.software);
      await this.#parts.streaming.setScene(scene, budget, stamp);
      this.#loaded = { list, scene, budget };
    }
    return this.#loaded!;
  }

  async #fillABuffer(attempt: Attempt, history: RegionHistory): Promise<void> {
    this.#collected = undefined;
    this.#parts.aBuffer.clear(attempt.region);
    const { region, scene } = attempt;
    if (region.job.task.content === 'opaque' || bucketsOf(scene, 'transparent').length === 0) return;
    if (await new Sweep(this.#parts, attempt, 'transparent').run()) history.steadyDraws = 0;
  }

  async #readLayers(region: DrawRegion, ownsOpaque: boolean): Promise<Tile> {
    const { graph, targets, aBuffer } = this.#parts;
    const lists = await aBuffer.download(region, targets);
    if (!ownsOpaque) return packLayered(region, lists);
    return graph.read([[targets.colors.buffer, region.pixels]], (colors) => packLayered(region, lists, colors));
  }

  /** Packs the tile, and reads it back in one wait with the counters. There is none if those show a failure. */
  async #read(
    { region, history, times, isSpeculative }: RegionRequest,
    blended?: MirroredBuffer,
  ): Promise<Tile | undefined> {
    const { graph, queues, targets } = this.#parts;
    const packed = this.#packer.pack(region, targets, blended);
    const { range, toReport } = queues.takeCounters();
    const guess = Math.min(Math.ceil(history.tileWords * READ_HEADROOM) + HEADER_WORDS, packed.size / 4);
    const unpack = (words: Uint32Array): Tile => {
      const startMs = performance.now();
      const tile = unpackTile(region, words);
      times.readbackMs += performance.now() - startMs;
      return tile;
    };
    const { isValid, tile } = await graph.read([range, [packed, guess]], (counters, words) => {
      const report = toReport(counters);
      const { peaks, overflows } = report;
      history.slicing.observe(report);
      const flags = peaks.MISSING_PAGES + peaks.MISSING_TEXTURE_TILES + peaks.UNSETTLED_TIES + peaks.LONG_LISTS;
      const isValid = overflows.length + flags === 0;
      history.tileWords = packedWords(region, words);
      return { isValid, tile: isValid && history.tileWords <= guess ? unpack(words) : undefined };
    });
    // After a speculative draw, the next one may have written over the tile already.
    if (tile || !isValid || isSpeculative) return tile;
    return graph.read([[packed, history.tileWords]], unpack);
  }
}
