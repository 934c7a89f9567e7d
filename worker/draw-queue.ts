// Feeds the renderer one call at a time, the oldest frame first, and times each call without its wait in the queue.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { hostClockMs } from '../common/clock.ts';
import { workerColor } from '../common/palette.ts';
import type { Phase, Span } from '../common/plan.ts';
import type { OpaqueTile } from '../compositor/tile.ts';
import { nameOfOrder, type DrawOrder, type DrawResult } from './gpu-messages.ts';
import type { DrawJob, Renderer } from '../render/contract.ts';
import type { SceneReplica } from './scene-replica.ts';

export interface DrawListener {
  drawn(name: string, result: DrawResult): void;
  failed(name: string, error: unknown): void;
}

interface Entry {
  order: DrawOrder;
  /** Made once: the renderer knows a draw that it has collected for by this very object. */
  job?: DrawJob;
  occluder?: OpaqueTile;
  spans: Span[];
  collectFailure?: { error: unknown };
}

const byUrgency = ({ order: a }: Entry, { order: b }: Entry): number =>
  a.stamp.frame - b.stamp.frame || a.task.id - b.task.id;

export class DrawQueue {
  readonly #renderer: Renderer;
  readonly #scene: Pick<SceneReplica, 'stageFor'>;
  readonly #listener: DrawListener;
  /** Draws that were announced by a `collect`, and still lack their inputs. */
  readonly #announced = new Map<string, Entry>();
  #ready: Entry[] = [];
  #toCollect?: Entry;
  #busy = false;

  constructor(renderer: Renderer, scene: Pick<SceneReplica, 'stageFor'>, listener: DrawListener) {
    this.#renderer = renderer;
    this.#scene = scene;
    this.#listener = listener;
  }

  draw(order: DrawOrder, occluder?: OpaqueTile): void {
    const name = nameOfOrder(order);
    const entry = this.#announced.get(name) ?? { order, spans: [] };
    this.#announced.delete(name);
    if (this.#toCollect === entry) this.#toCollect = undefined;
    entry.occluder = occluder;
    this.#ready.push(entry);
    void this.#work();
  }

  collect(order: DrawOrder): void {
    this.#toCollect = this.#announced.get(nameOfOrder(order)) ?? { order, spans: [] };
    this.#announced.set(nameOfOrder(order), this.#toCollect);
    void this.#work();
  }

  cancel(): void {
    this.#announced.clear();
    this.#ready = [];
    this.#toCollect = undefined;
  }

  async #work(): Promise<void> {
    if (this.#busy) return;
    this.#busy = true;
    for (;;) {
      // Orders that came while the driver held the thread may be more urgent than any that are here.
      await nextTurn();
      const next = this.#ready.sort(byUrgency).shift();
      if (next) await this.#draw(next);
      else if (this.#toCollect) await this.#collect(this.#toCollect);
      else break;
    }
    this.#busy = false;
  }

  async #collect(entry: Entry): Promise<void> {
    this.#toCollect = undefined;
    const startMs = hostClockMs();
    try {
      await this.#renderer.collect(this.#jobOf(entry));
    } catch (error) {
      entry.collectFailure = { error };
    }
    record(entry, 'draw', startMs, hostClockMs());
  }

  async #draw(entry: Entry): Promise<void> {
    const name = nameOfOrder(entry.order);
    if (entry.order.collectFirst) await this.#collect(entry);
    try {
      if (entry.collectFailure) throw entry.collectFailure.error;
      const startMs = hostClockMs();
      const { tile, readbackMs } = await this.#renderer.draw(this.#jobOf(entry), entry.occluder);
      const endMs = hostClockMs();
      const readbackStartMs = Math.max(startMs, endMs - readbackMs);
      record(entry, 'draw', startMs, readbackStartMs);
      record(entry, 'readback', readbackStartMs, endMs);
      this.#listener.drawn(name, { tile, spans: entry.spans });
    } catch (error) {
      this.#listener.failed(name, error);
    }
  }

  #jobOf(entry: Entry): DrawJob {
    const { task, errorPixels, tint } = entry.order;
    const color = tint ? workerColor(task.worker) : undefined;
    return (entry.job ??= { task, stage: this.#scene.stageFor(entry.order), errorPixels, tint: color });
  }
}

function record({ order, spans }: Entry, phase: Phase, startMs: number, endMs: number): void {
  spans.push({ task: order.task.id, phase, startMs, endMs, bytes: 0 });
}
