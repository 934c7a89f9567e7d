// Feeds the renderer its calls, the oldest frame first, and times each one without its wait in the queue.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { hostClockMs } from '../common/clock.ts';
import { workerColor } from '../common/palette.ts';
import type { Phase, Span } from '../common/plan.ts';
import { BufferPool } from '../compositor/buffer-pool.ts';
import type { OpaqueTile } from '../compositor/tile.ts';
import type { DrawJob, Renderer } from '../render/contract.ts';
import { keyOfDraw, type GpuDraw, type DrawResult } from './gpu-messages.ts';
import type { SceneReplica } from './scene-replica.ts';

export interface DrawListener {
  /** `occluder` is the one that the draw was given. The renderer has finished with it. */
  drawn(key: string, result: DrawResult, occluder?: OpaqueTile): void;
  failed(key: string, error: unknown): void;
}

interface QueuedDraw {
  request: GpuDraw;
  /** Made once, since the renderer matches a draw with its earlier `collect` by this object. */
  job?: DrawJob;
  occluder?: OpaqueTile;
  spans: Span[];
  collectFailure?: { error: unknown };
  /** Lets the queue start its next call. */
  onSubmitted?: () => void;
}

const byUrgency = ({ request: a }: QueuedDraw, { request: b }: QueuedDraw): number =>
  a.stamp.frame - b.stamp.frame || a.task.id - b.task.id;

export class DrawQueue {
  /** The memory of the tiles that are drawn. */
  readonly pool = new BufferPool();
  readonly #renderer: Renderer;
  readonly #scene: Pick<SceneReplica, 'renderListFor'>;
  readonly #listener: DrawListener;
  /** Draws that were announced by a `collect`, and still lack their inputs. */
  readonly #announced = new Map<string, QueuedDraw>();
  #ready: QueuedDraw[] = [];
  #toCollect?: QueuedDraw;
  /** The last draw, which may still be reading back its tile. */
  #lastDraw?: Promise<void>;
  #isBusy = false;

  constructor(renderer: Renderer, scene: Pick<SceneReplica, 'renderListFor'>, listener: DrawListener) {
    this.#renderer = renderer;
    this.#scene = scene;
    this.#listener = listener;
  }

  draw(request: GpuDraw, occluder?: OpaqueTile): void {
    const key = keyOfDraw(request);
    const queued = this.#announced.get(key) ?? { request, spans: [] };
    this.#announced.delete(key);
    if (this.#toCollect === queued) this.#toCollect = undefined;
    queued.occluder = occluder;
    this.#ready.push(queued);
    void this.#work();
  }

  collect(request: GpuDraw): void {
    this.#toCollect = this.#announced.get(keyOfDraw(request)) ?? { request, spans: [] };
    this.#announced.set(keyOfDraw(request), this.#toCollect);
    void this.#work();
  }

  cancel(): void {
    this.#announced.clear();
    this.#ready = [];
    this.#toCollect = undefined;
  }

  async #work(): Promise<void> {
    if (this.#isBusy) return;
    this.#isBusy = true;
    for (;;) {
      // Orders that came while the driver blocked the thread may be more urgent than any that are here.
      await nextTurn();
      const next = this.#ready.sort(byUrgency).shift();
      if (next) await this.#startDraw(next);
      else if (this.#toCollect) await this.#collect(this.#toCollect);
      else break;
    }
    this.#isBusy = false;
  }

  /** Resolves when the next call may start: this draw is submitted, and the one before it has been read back. */
  async #startDraw(queued: QueuedDraw): Promise<void> {
    const submitted = new Promise<void>((resolve) => (queued.onSubmitted = resolve));
    const earlier = this.#lastDraw;
    this.#lastDraw = this.#draw(queued);
    await Promise.all([Promise.race([submitted, this.#lastDraw]), earlier]);
  }

  async #collect(queued: QueuedDraw): Promise<void> {
    this.#toCollect = undefined;
    const startMs = hostClockMs();
    try {
      await this.#renderer.collect(this.#jobFor(queued));
    } catch (error) {
      queued.collectFailure = { error };
    }
    record(queued, 'draw', startMs, hostClockMs());
  }

  async #draw(queued: QueuedDraw): Promise<void> {
    const key = keyOfDraw(queued.request);
    if (queued.request.collectFirst) await this.#collect(queued);
    try {
      if (queued.collectFailure) throw queued.collectFailure.error;
      const startMs = hostClockMs();
      const { tile, readbackMs, gpuMs } = await this.#renderer.draw(this.#jobFor(queued), queued.occluder);
      const endMs = hostClockMs();
      const readbackStartMs = Math.max(startMs, endMs - readbackMs);
      record(queued, 'draw', startMs, readbackStartMs, gpuMs);
      record(queued, 'readback', readbackStartMs, endMs);
      this.#listener.drawn(key, { tile, spans: queued.spans }, queued.occluder);
    } catch (error) {
      this.#listener.failed(key, error);
    }
  }

  #jobFor(queued: QueuedDraw): DrawJob {
    const { task, errorPixels, tint } = queued.request;
    return (queued.job ??= {
      task,
      renderList: this.#scene.renderListFor(queued.request),
      errorPixels,
      tint: tint ? workerColor(task.worker) : undefined,
      allocate: this.pool.allocate,
      onSubmitted: () => queued.onSubmitted?.(),
    });
  }
}

function record({ request, spans }: QueuedDraw, phase: Phase, startMs: number, endMs: number, gpuMs?: number): void {
  spans.push({ task: request.task.id, phase, startMs, endMs, bytes: 0, gpuMs });
}
