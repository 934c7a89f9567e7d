// Runs one worker's tasks: any whose inputs are there, the oldest frame and the lowest id first.
import { hostClockMs } from '../common/clock.ts';
import { getOrInsert } from '../common/collections.ts';
import type { DrawTask, PickHit, Span, TileSend } from '../common/plan.ts';
import { BufferPool, type Allocate } from '../compositor/buffer-pool.ts';
import { crop } from '../compositor/crop.ts';
import { composite, mergeOccluder, present, probe } from '../compositor/execute.ts';
import { emptyTile, selectPlanes } from '../compositor/planes.ts';
import type { FinalTile, OpaqueTile, Tile } from '../compositor/tile.ts';
import type { Assignment } from '../proto/assignment.ts';
import type { FrameStamp } from '../proto/fields.ts';
import type { SentTiles } from '../proto/tile.ts';
import { FrameRun, isWaiting, type PendingTask } from './frame-run.ts';
import type { GpuDraw, DrawResult } from './gpu-messages.ts';

export interface DrawDevice {
  /** Queues a draw. The promise of one that is cancelled never settles. */
  draw(request: GpuDraw, occluder?: OpaqueTile): PromiseLike<DrawResult>;
  /** Lets a transparent draw collect its fragments before its occluder is known. */
  collect(request: GpuDraw): void;
  cancel(): void;
  /** Gives back the memory of tiles that it drew. Nothing reads them any more. */
  recycle(tiles: Tile[]): void;
}

/** The two sends return the bytes that went onto the link. They may read their tiles until the frame is delivered. */
export interface ExecutorOutput {
  sendTiles(stamp: FrameStamp, send: TileSend, tiles: Tile[]): number;
  sendPresented(stamp: FrameStamp, task: number, tile: FinalTile): number;
  keepTile(stamp: FrameStamp, task: number, tile: Tile): void;
  done(stamp: FrameStamp, spans: Span[], hit?: PickHit): void;
  failed(stamp: FrameStamp, error: unknown): void;
}

/** What a frame has taken from this thread's pool, and from the device. */
interface FrameMemory {
  buffers: ArrayBuffer[];
  drawn: Tile[];
}

const byUrgency = (a: PendingTask, b: PendingTask): number =>
  a.run.assignment.stamp.frame - b.run.assignment.stamp.frame || a.task.id - b.task.id;

function createRequest({ assignment }: FrameRun, task: DrawTask): GpuDraw {
  const { stamp, camera, step, errorPixels, tint } = assignment;
  // When tasks run one at a time to be measured, the work that would have been done while waiting is timed apart.
  const hasOpaque = assignment.tasks.some((other) => other.kind === 'draw' && other.content !== 'transparent');
  const collectFirst = task.after !== undefined && task.inputs.length > 0 && !hasOpaque;
  return { stamp, camera, step, errorPixels, tint, task, collectFirst };
}

export class Executor {
  readonly #device: DrawDevice;
  readonly #output: ExecutorOutput;
  readonly #defer: (run: () => void) => unknown;
  /** By frame, oldest first. */
  readonly #runs = new Map<number, FrameRun>();
  readonly #pool = new BufferPool();
  /** ZeroMQ never tells when it has finished with a buffer, so a frame's are kept until the coordinator has the frame. */
  readonly #memory = new Map<number, FrameMemory>();
  /** Tiles that overtook their assignment. */
  #early: SentTiles[] = [];
  /** Compositing tasks whose inputs are there. */
  #ready: PendingTask[] = [];
  readonly #drawing = new Set<PendingTask>();
  /** The draw whose fragments the device has been told to collect. */
  #collecting?: PendingTask;
  #epoch = 0;
  #latestFrame = 0;
  #isTickScheduled = false;

  /** `defer` runs a function in a later turn of the event loop. */
  constructor(device: DrawDevice, output: ExecutorOutput, defer: (run: () => void) => unknown = setImmediate) {
    this.#defer = defer;
    this.#device = device;
    this.#output = output;
  }

  start(assignment: Assignment): void {
    const { frame, epoch } = assignment.stamp;
    this.enter(epoch);
    if (epoch < this.#epoch || frame <= this.#latestFrame) return;
    this.#latestFrame = frame;
    this.#releaseMemoryBefore(assignment.oldestFrame);
    const run = new FrameRun(assignment, this.#runs.size > 0, this.allocatorFor(frame));
    this.#runs.set(frame, run);
    this.#attempt(run, () => this.#schedule([...run.pending].filter((pending) => !isWaiting(pending))));
    for (const sent of this.#early.splice(0)) this.receive(sent);
  }

  receive(sent: SentTiles): void {
    const { epoch, frame, sceneVersion } = sent.stamp;
    const run = epoch === this.#epoch ? this.#runs.get(frame) : undefined;
    if (epoch > this.#epoch || (epoch === this.#epoch && frame > this.#latestFrame)) this.#early.push(sent);
    else if (run?.assignment.stamp.sceneVersion === sceneVersion)
      this.#attempt(run, () => this.#schedule(run.receive(sent.send, sent.firstTask, sent.tiles)));
  }

  /** Gives up everything of earlier epochs. */
  enter(epoch: number): void {
    if (epoch <= this.#epoch) return;
    this.#epoch = epoch;
    this.#latestFrame = 0;
    this.#runs.clear();
    // A link may still be reading this memory, so it is left to the garbage collector.
    this.#memory.clear();
    this.#drawing.clear();
    this.#ready = [];
    this.#collecting = undefined;
    this.#early = this.#early.filter(({ stamp }) => stamp.epoch >= epoch);
    this.#device.cancel();
  }

  /** Gives memory that lasts until the coordinator has the frame. */
  allocatorFor(frame: number): Allocate {
    return (byteCount) => {
      const buffer = this.#pool.allocate(byteCount);
      this.#memoryOf(frame).buffers.push(buffer);
      return buffer;
    };
  }

  #memoryOf(frame: number): FrameMemory {
    return getOrInsert(this.#memory, frame, () => ({ buffers: [], drawn: [] }));
  }

  #releaseMemoryBefore(oldestFrame: number): void {
    for (const [frame, { buffers, drawn }] of this.#memory) {
      if (frame >= oldestFrame) continue;
      this.#memory.delete(frame);
      this.#pool.release(buffers);
      this.#device.recycle(drawn);
    }
  }

  /** Does some work of a frame if that is still wanted. An error fails the frame. */
  #attempt(run: FrameRun, work: () => void): void {
    const { stamp } = run.assignment;
    if (this.#runs.get(stamp.frame) === run) {
      try {
        work();
      } catch (error) {
        this.#runs.delete(stamp.frame);
        this.#output.failed(stamp, error);
      }
    }
    if (!this.#isTickScheduled) this.#defer(() => this.#tick());
    this.#isTickScheduled = true;
  }

  /** One compositing task for each turn of the event loop, so that sockets and the GPU thread are served in between. */
  #tick(): void {
    this.#isTickScheduled = false;
    const next = this.#ready.sort(byUrgency).shift();
    if (next) this.#attempt(next.run, () => this.#composite(next));
    else if (this.#drawing.size === 0 && !this.#collecting) this.#collectAhead();
  }

  /**
   * A draw that knows its occluder does less work, so fragments are collected early only by a GPU that would idle. In a
   * film it does not: the opaque channels are a frame ahead, and the wait for them is shorter than the extra work.
   */
  #collectAhead(): void {
    for (const pending of [...this.#runs.values()].flatMap((run) => [...run.pending])) {
      const { run, task } = pending;
      if (task.kind !== 'draw' || task.content !== 'transparent' || !isWaiting(pending)) continue;
      if (task.after !== undefined || run.isPipelined) continue;
      this.#collecting = pending;
      return this.#device.collect(createRequest(run, task));
    }
  }

  #schedule(ready: PendingTask[]): void {
    for (const pending of ready) {
      if (pending.task.kind === 'draw') this.#draw(pending, pending.task);
      else this.#ready.push(pending);
    }
  }

  #draw(pending: PendingTask, task: DrawTask): void {
    const { run } = pending;
    const startMs = hostClockMs();
    const occluder = mergeOccluder(task, pending.inputs.splice(0), run.allocate);
    if (task.inputs.length > 1) run.record(task, 'assemble', startMs);
    if (task.content !== 'opaque') this.#collecting = undefined;
    this.#drawing.add(pending);
    const settle = (work: () => void): void => {
      this.#drawing.delete(pending);
      this.#attempt(run, work);
    };
    this.#device.draw(createRequest(run, task), occluder).then(
      (result) => settle(() => this.#onDrawn(pending, result)),
      (error: unknown) =>
        settle(() => {
          throw error;
        }),
    );
  }

  #onDrawn(pending: PendingTask, { tile, spans }: DrawResult): void {
    const { stamp, keepTiles } = pending.run.assignment;
    pending.run.spans.push(...spans);
    this.#memoryOf(stamp.frame).drawn.push(tile);
    if (keepTiles) this.#output.keepTile(stamp, pending.task.id, tile);
    this.#finish(pending, tile);
  }

  #composite(pending: PendingTask): void {
    const { run, task } = pending;
    const inputs = pending.inputs.splice(0);
    const startMs = hostClockMs();
    let tile: Tile = emptyTile('flat', task.rect);
    let final: FinalTile | undefined;
    if (task.kind === 'present') final = present(task, inputs, run.allocate);
    else if (task.kind === 'probe') run.hit ??= probe(task, inputs);
    else if (task.kind !== 'draw') tile = composite(task, inputs, run.allocate);
    const endMs = run.record(task, 'assemble', startMs);
    if (final) run.record(task, 'send', endMs, this.#output.sendPresented(run.assignment.stamp, task.id, final));
    this.#finish(pending, tile);
  }

  #finish(pending: PendingTask, tile: Tile): void {
    const { run, task } = pending;
    const { stamp } = run.assignment;
    const { sends, ready } = run.finish(pending, tile);
    for (const { send, tiles } of sends) {
      const startMs = hostClockMs();
      const parts = tiles.map((each) => crop(selectPlanes(each, send.planes), send.rect, run.allocate));
      run.record(task, 'send', startMs, this.#output.sendTiles(stamp, send, parts));
    }
    this.#schedule(ready);
    if (run.pending.size > 0) return;
    this.#runs.delete(stamp.frame);
    this.#output.done(stamp, run.spans, run.hit);
  }
}
