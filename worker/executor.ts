// Runs one worker's tasks: any whose inputs are there, the oldest frame and the lowest id first.
import { hostClockMs } from '../common/clock.ts';
import type { DrawTask, PickHit, Phase, Span, Task } from '../common/plan.ts';
import { crop } from '../compositor/crop.ts';
import { composite, present, probe } from '../compositor/execute.ts';
import { mergeOpaque } from '../compositor/merge.ts';
import { depthOnly, emptyTile } from '../compositor/planes.ts';
import type { OpaqueTile, FinalTile, Tile } from '../compositor/tile.ts';
import type { Assignment, TileSend } from '../proto/assignment.ts';
import type { FrameStamp } from '../proto/fields.ts';
import type { DrawOrder, DrawResult } from './gpu-messages.ts';

export interface DrawDevice {
  /** Queues a draw. The promise of one that is cancelled never settles. */
  draw(order: DrawOrder, occluder?: OpaqueTile): Promise<DrawResult>;
  collect(order: DrawOrder): void;
  cancel(): void;
}

/** Sends return the bytes that went onto the link. */
export interface ExecutorOutput {
  sendTransfer(stamp: FrameStamp, transfer: TileSend, tile: Tile): number;
  sendPresented(stamp: FrameStamp, task: number, patch: FinalTile): number;
  keepTile(stamp: FrameStamp, task: number, tile: Tile): void;
  done(stamp: FrameStamp, spans: Span[], hit?: PickHit): void;
  failed(stamp: FrameStamp, error: unknown): void;
}

interface Run {
  assignment: Assignment;
  /** Whether it came while an earlier frame was still being worked on. */
  isPipelined: boolean;
  /** Who reads each tile that has not been made or received yet. Only readers hold tiles, so none outlives its use. */
  readers: Map<number, { step: Step; index: number }[]>;
  /** The steps that have not finished. */
  steps: Set<Step>;
  spans: Span[];
  hit?: PickHit;
}

interface Step {
  run: Run;
  task: Task;
  inputs: Tile[];
  missingLocal: number;
  missingRemote: number;
  /** Since when it has lacked only remote inputs. */
  waitingSinceMs: number;
}

const isWaiting = ({ missingLocal, missingRemote }: Step): boolean => missingLocal + missingRemote > 0;
const byUrgency = (a: Step, b: Step): number =>
  a.run.assignment.stamp.frame - b.run.assignment.stamp.frame || a.task.id - b.task.id;

function orderOf({ assignment }: Run, task: DrawTask): DrawOrder {
  const { stamp, camera, step, errorPixels, tint } = assignment;
  const hasOpaque = assignment.tasks.some((other) => other.kind === 'draw' && other.content !== 'transparent');
  const collectFirst = task.after !== undefined && task.inputs.length > 0 && !hasOpaque;
  return { stamp, camera, step, errorPixels, tint, task, collectFirst };
}

function opaque(tile: Tile): OpaqueTile {
  if (tile.kind !== 'opaque') throw new Error(`A draw was given a ${tile.kind} tile to hide things behind.`);
  return depthOnly(tile);
}

export class Executor {
  readonly #device: DrawDevice;
  readonly #outlet: ExecutorOutput;
  /** By frame, oldest first. */
  readonly #runs = new Map<number, Run>();
  /** Tiles that overtook their assignment. */
  #early: { stamp: FrameStamp; id: number; tile: Tile }[] = [];
  /** Compositing steps whose inputs are there. */
  #ready: Step[] = [];
  readonly #drawing = new Set<Step>();
  #collected?: Step;
  #epoch = 0;
  #latestFrame = 0;
  #turnIsDue = false;

  constructor(device: DrawDevice, outlet: ExecutorOutput) {
    this.#device = device;
    this.#outlet = outlet;
  }

  start(assignment: Assignment): void {
    const { frame, epoch } = assignment.stamp;
    this.enter(epoch);
    if (epoch < this.#epoch || frame <= this.#latestFrame) return;
    this.#latestFrame = frame;
    const run: Run = { assignment, isPipelined: this.#runs.size > 0, readers: new Map(), steps: new Set(), spans: [] };
    this.#runs.set(frame, run);
    const local = new Set(assignment.tasks.map(({ id }) => id));
    for (const task of assignment.tasks) {
      const awaited = task.inputs.map((input) => input.task).concat(task.after ?? []);
      const missingLocal = awaited.filter((id) => local.has(id)).length;
      const missingRemote = awaited.length - missingLocal;
      const step: Step = { run, task, inputs: [], missingLocal, missingRemote, waitingSinceMs: hostClockMs() };
      run.steps.add(step);
      for (const [index, id] of awaited.entries()) {
        run.readers.set(id, [...(run.readers.get(id) ?? []), { step, index }]);
      }
    }
    this.#attempt(run, () => run.steps.forEach((step) => this.#releaseIfFed(step)));
    for (const { stamp, id, tile } of this.#early.splice(0)) this.receive(stamp, id, tile);
  }

  receive(stamp: FrameStamp, id: number, tile: Tile): void {
    const run = stamp.epoch === this.#epoch ? this.#runs.get(stamp.frame) : undefined;
    const isAhead = stamp.epoch > this.#epoch || (stamp.epoch === this.#epoch && stamp.frame > this.#latestFrame);
    if (isAhead) this.#early.push({ stamp, id, tile });
    else if (run?.assignment.stamp.sceneVersion === stamp.sceneVersion) {
      this.#attempt(run, () => this.#feed(run, id, tile, 'missingRemote'));
    }
  }

  /** Gives up everything of earlier epochs. */
  enter(epoch: number): void {
    if (epoch <= this.#epoch) return;
    this.#epoch = epoch;
    this.#latestFrame = 0;
    this.#runs.clear();
    this.#drawing.clear();
    this.#ready = [];
    this.#collected = undefined;
    this.#early = this.#early.filter(({ stamp }) => stamp.epoch >= epoch);
    this.#device.cancel();
  }

  /** Does some work of a frame that is still wanted, and then sees that the work it has freed gets its turn. */
  #attempt(run: Run, work: () => void): void {
    const { stamp } = run.assignment;
    if (this.#runs.get(stamp.frame) === run) {
      try {
        work();
      } catch (error) {
        this.#runs.delete(stamp.frame);
        this.#outlet.failed(stamp, error);
      }
    }
    if (!this.#turnIsDue) setImmediate(() => this.#takeTurn());
    this.#turnIsDue = true;
  }

  /** One compositing task a turn, so that sockets and the GPU thread are served in between. */
  #takeTurn(): void {
    this.#turnIsDue = false;
    const step = this.#ready.sort(byUrgency).shift();
    if (step) this.#attempt(step.run, () => this.#assemble(step));
    else if (this.#drawing.size === 0 && !this.#collected) this.#collectAhead();
  }

  /**
   * A draw that knows its occluder does less work, so fragments are collected early only by a GPU that would idle. In a
   * film it does not: the opaque channels are a frame ahead, and the wait for them is shorter than the extra work.
   */
  #collectAhead(): void {
    for (const step of [...this.#runs.values()].flatMap(({ steps }) => [...steps])) {
      if (step.task.kind !== 'draw' || step.task.content !== 'transparent' || !isWaiting(step)) continue;
      if (step.task.after !== undefined || step.run.isPipelined) continue;
      this.#collected = step;
      return this.#device.collect(orderOf(step.run, step.task));
    }
  }

  #feed(run: Run, id: number, tile: Tile, origin: 'missingLocal' | 'missingRemote'): void {
    const readers = run.readers.get(id) ?? [];
    run.readers.delete(id);
    for (const { step, index } of readers) {
      if (index < step.task.inputs.length) step.inputs[index] = tile;
      step[origin]--;
      if (origin === 'missingLocal') step.waitingSinceMs = hostClockMs();
      else if (!isWaiting(step)) this.#record(step, 'wait', step.waitingSinceMs);
      this.#releaseIfFed(step);
    }
  }

  #releaseIfFed(step: Step): void {
    if (isWaiting(step)) return;
    if (step.task.kind === 'draw') this.#draw(step, step.task);
    else this.#ready.push(step);
  }

  #draw(step: Step, task: DrawTask): void {
    const { run } = step;
    const startMs = hostClockMs();
    const hiders = step.inputs.splice(0).map((tile, index) => crop(opaque(tile), task.inputs[index].rect));
    const occluder = hiders.length > 0 ? mergeOpaque(hiders, task.rect) : undefined;
    if (hiders.length > 1) this.#record(step, 'assemble', startMs);
    if (task.content !== 'opaque') this.#collected = undefined;
    this.#drawing.add(step);
    const drawn = this.#device.draw(orderOf(run, task), occluder).finally(() => this.#drawing.delete(step));
    drawn.then(
      (result) => this.#attempt(run, () => this.#takeDrawn(step, result)),
      (error: unknown) =>
        this.#attempt(run, () => {
          throw error;
        }),
    );
  }

  #takeDrawn(step: Step, { tile, spans }: DrawResult): void {
    const { assignment } = step.run;
    step.run.spans.push(...spans);
    if (assignment.keepTiles) this.#outlet.keepTile(assignment.stamp, step.task.id, tile);
    this.#finish(step, tile);
  }

  #assemble(step: Step): void {
    const { run, task } = step;
    const inputs = step.inputs.splice(0);
    const startMs = hostClockMs();
    const patch = task.kind === 'present' ? present(task, inputs) : undefined;
    if (task.kind === 'probe') run.hit ??= probe(task, inputs);
    const makesTile = task.kind !== 'present' && task.kind !== 'probe' && task.kind !== 'draw';
    const tile = makesTile ? composite(task, inputs) : undefined;
    const endMs = this.#record(step, 'assemble', startMs);
    if (patch) this.#record(step, 'send', endMs, this.#outlet.sendPresented(run.assignment.stamp, task.id, patch));
    this.#finish(step, tile ?? emptyTile('flat', task.rect));
  }

  #finish(step: Step, tile: Tile): void {
    const { run, task } = step;
    const { stamp, transfers } = run.assignment;
    for (const transfer of transfers.filter((one) => one.task === task.id)) {
      const startMs = hostClockMs();
      const part = crop(transfer.depthOnly ? opaque(tile) : tile, transfer.rect);
      this.#record(step, 'send', startMs, this.#outlet.sendTransfer(stamp, transfer, part));
    }
    this.#feed(run, task.id, tile, 'missingLocal');
    run.steps.delete(step);
    if (run.steps.size > 0) return;
    this.#runs.delete(stamp.frame);
    this.#outlet.done(stamp, run.spans, run.hit);
  }

  /** A span that ends now. Returns that time. */
  #record({ run, task }: Step, phase: Phase, startMs: number, bytes = 0): number {
    const endMs = hostClockMs();
    run.spans.push({ task: task.id, phase, startMs, endMs, bytes });
    return endMs;
  }
}
