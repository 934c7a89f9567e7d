// Runs draw tasks on one GPU. `README.md` beside this file follows a draw through the passes.
//
// A draw is first made carefully: it waits after each sweep, loads the pages that were missing, and starts again if a
// queue overflowed. Once a channel is steady, its draws are speculative: all passes are submitted at once, the counters
// come back with the pixels, and the next draw may start meanwhile. One that failed is made again, carefully.
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { InputError } from '../common/errors.ts';
import { areaOf, type Rect } from '../common/geometry.ts';
import type { OpaqueTile, Tile } from '../compositor/tile.ts';
import type { BlobSource } from '../scene/asset.ts';
import { defaultMemoryMb } from './budget.ts';
import type { Drawn, DrawJob, Renderer } from './contract.ts';
import type { Gpu } from './gpu/open.ts';
import { PassGraph } from './graph/pass-graph.ts';
import { RegionHistory } from './history.ts';
import { LightMaps, type DrawDepth } from './lighting/light-maps.ts';
import { joinRegionTiles } from './pack/join.ts';
import { Redraw } from './recovery.ts';
import { RegionRenderer, type RegionRequest } from './region-renderer.ts';
import { createRegion, halvesOf, REGION_SIZE_MAX, strideOf } from './region.ts';
import { tuningFor, type Tuning } from './tuning.ts';
import { warmUp } from './warm-up.ts';

const HISTORIES_KEPT = 32;
/** A channel is steady after so many draws without trouble, and after a failed speculation it waits for so many more. */
const STEADY_DRAWS = 2;
const PENALTY_DRAWS = 8;
/** For how many draws of each channel a page stays after it has left their shares. */
const EVICT_AFTER_DRAWS = 2;
const TOO_MANY_SURFACES = 'More surfaces lie in one pixel than this GPU can list.';

export interface RendererOptions {
  memoryMb?: number;
  blobs: BlobSource;
  /** In place of what suits the device. */
  tuning?: Partial<Tuning>;
}

type DrawCall = Pick<RegionRequest, 'occluder' | 'times'> & { job: DrawJob };

export const createRenderer = (gpu: Gpu, options: RendererOptions): GpuRenderer => new GpuRenderer(gpu, options);

export class GpuRenderer implements Renderer {
  readonly graph: PassGraph;
  readonly #tuning: Tuning;
  readonly #regions: RegionRenderer;
  readonly #lightMaps: LightMaps;
  /** All draws share the same buffers, so one at a time records its passes. */
  readonly #exclusively = pLimit(1);
  readonly #histories = new LRUCache<string, RegionHistory>({
    max: HISTORIES_KEPT,
    dispose: ({ hiZ }) => hiZ.retire(),
  });

  constructor(gpu: Gpu, { memoryMb = defaultMemoryMb(gpu), blobs, tuning }: RendererOptions) {
    this.graph = new PassGraph(gpu);
    this.#tuning = { ...tuningFor(gpu, memoryMb), ...tuning };
    this.#regions = new RegionRenderer(this.graph, this.#tuning, blobs, memoryMb);
    this.#lightMaps = new LightMaps(this.graph);
  }

  get usage(): Renderer['usage'] {
    return this.#regions.usage;
  }

  warmUp(isReversed: boolean): Promise<void> {
    return this.#exclusively(() => warmUp(this.graph, this.#tuning, isReversed));
  }

  async collect(job: DrawJob): Promise<void> {
    if (!this.#fits(job.task.rect)) return;
    const call = { job, times: { readbackMs: 0 } };
    await this.#withLightMaps(job, () =>
      this.#retrying(() => this.#regions.collect(this.#requestFor(call, job.task.rect, ''))),
    );
  }

  async draw(job: DrawJob, occluder?: OpaqueTile): Promise<Drawn> {
    const call: DrawCall = { job, occluder, times: { readbackMs: 0 } };
    const speculative = await this.#withLightMaps(job, () => this.#speculate(call));
    if (speculative) job.onSubmitted?.();
    let tile = await speculative?.tile;
    if (speculative && !tile) this.#historyOf(job, '').steadyDraws = -PENALTY_DRAWS;
    tile ??= joinRegionTiles(
      job.task,
      await this.#withLightMaps(job, () => this.#drawCarefully(call, job.task.rect, '')),
    );
    return { tile, ...call.times };
  }

  /** Runs `draw` exclusively, once the job's maps are there. A draw of another frame may have replaced them. */
  #withLightMaps<T>(job: DrawJob, draw: () => Promise<T>): Promise<T> {
    return this.#exclusively(async () => {
      await this.#lightMaps.update(job, this.#drawDepth);
      return draw();
    });
  }

  readonly #drawDepth: DrawDepth = async (job, rect, use) => {
    if (this.#fits(rect)) {
      const request = this.#requestFor({ job, times: { readbackMs: 0 } }, rect, '');
      const depthKeys = await this.#retrying(() => this.#regions.drawDepth(request));
      if (depthKeys) return use(request.region, depthKeys);
    }
    if (areaOf(rect) === 1) throw new InputError(TOO_MANY_SURFACES);
    for (const half of halvesOf(rect)) await this.#drawDepth(job, half, use);
  };

  async #speculate(call: DrawCall): Promise<{ tile: Promise<Tile | undefined> } | undefined> {
    const { task, renderList } = call.job;
    if (!this.#tuning.speculates || task.layered || !this.#fits(task.rect) || !this.#regions.holds(renderList)) return;
    if (this.#historyOf(call.job, '').steadyDraws < STEADY_DRAWS) return;
    return this.#retrying(() => this.#regions.draw({ ...this.#requestFor(call, task.rect, ''), isSpeculative: true }));
  }

  /** `path` names the half of a half that `rect` is, since each has a history of its own. */
  async #drawCarefully(call: DrawCall, rect: Rect, path: string): Promise<Tile[]> {
    if (areaOf(rect) === 0) return [];
    if (this.#fits(rect)) {
      const request = this.#requestFor(call, rect, path);
      request.history.steadyDraws++;
      const drawn = await this.#retrying(() => this.#regions.draw(request), request.history);
      if (drawn) return [(await drawn.tile)!];
      if (areaOf(rect) === 1) throw new InputError(TOO_MANY_SURFACES);
    }
    const [first, second] = halvesOf(rect);
    const tiles = await this.#drawCarefully(call, first, `${path}0`);
    return [...tiles, ...(await this.#drawCarefully(call, second, `${path}1`))];
  }

  /** Resolves to nothing if the region can only be drawn in halves. */
  async #retrying<T>(attempt: () => Promise<T>, history?: RegionHistory): Promise<T | undefined> {
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Redraw)) throw error;
        if (history) history.steadyDraws = 0;
        if (error.inHalves) return undefined;
      }
    }
  }

  #fits(rect: Rect): boolean {
    const [pixels, { width, height }] = [strideOf(rect) * rect.height, REGION_SIZE_MAX];
    return pixels > 0 && pixels <= this.#tuning.regionPixelsMax && rect.width <= width && rect.height <= height;
  }

  #requestFor({ job, occluder, times }: DrawCall, rect: Rect, path: string): RegionRequest {
    const history = this.#historyOf(job, path);
    history.narrowDraws = Math.max(history.narrowDraws - 1, 0);
    const evictAfterAttempts = EVICT_AFTER_DRAWS * (this.#histories.size + 1);
    const region = createRegion(job, rect);
    if (!job.depthOnly) region.lighting = this.#lightMaps.setupFor(job, region.eye);
    return { region, history, occluder, times, isSpeculative: false, evictAfterAttempts };
  }

  #historyOf({ task }: DrawJob, path: string): RegionHistory {
    const key = `${task.channel} ${task.content} ${path}`;
    const history = this.#histories.get(key) ?? new RegionHistory(this.graph);
    this.#histories.set(key, history);
    return history;
  }
}
