// The frames from request to delivery: sent out a few at a time, redrawn after a loss, and delivered in order.
import type { Rect } from '../common/geometry.ts';
import type { FramePlan, FramePlanner, FrameRequest, PickHit, CostModel, Span } from '../common/plan.ts';
import type { Canvas } from '../compositor/canvas.ts';
import type { FinalTile, Tile } from '../compositor/tile.ts';
import { createAssignments, type Assignment } from '../proto/assignment.ts';
import type { FrameStamp } from '../proto/fields.ts';
import { ProtocolError } from '../proto/message.ts';
import type { DrawnFrame } from './contract.ts';

export interface QueuedFrame {
  request: FrameRequest;
  canvas: Canvas;
  sceneVersion: number;
  costModel(): CostModel;
  resolve(frame: Omit<DrawnFrame, 'renderList'>): void;
  reject(error: unknown): void;
}

/** None of these may call back into the queue before it returns. */
export interface FrameEffects {
  assign(worker: number, assignment: Assignment): void;
  /** Tells every worker to give up what it has of earlier epochs. */
  cancel(epoch: number): void;
  nowMs(): number;
}

interface Attempt {
  planner: FramePlanner;
  plan: FramePlan;
  /** The workers that are not done. */
  unfinished: Set<number>;
  /** The present tasks whose tiles are on the canvas. */
  presented: Set<number>;
  tiles: Map<number, Tile>;
  spans: Span[];
  hit?: PickHit;
  startMs: number;
}

interface Entry {
  frame: number;
  queued: QueuedFrame;
  attempt?: Attempt;
  /** Present once the frame is drawn or has failed, while it waits for earlier ones. */
  settle?: () => void;
}

export class FrameQueue {
  planner: FramePlanner;
  /** Rises whenever the frames in flight are abandoned. Messages that carry an earlier one are ignored. */
  epoch = 0;
  readonly #effects: FrameEffects;
  readonly #members: () => readonly number[] | undefined;
  readonly #entries: Entry[] = [];
  #frameCount = 0;
  #failure?: { error: unknown };

  constructor(planner: FramePlanner, members: () => readonly number[] | undefined, effects: FrameEffects) {
    this.planner = planner;
    this.#members = members;
    this.#effects = effects;
  }

  /** The earliest version of the scene that a frame may still be drawn at. */
  get oldestSceneVersion(): number | undefined {
    return this.#entries.at(0)?.queued.sceneVersion;
  }

  add(queued: QueuedFrame): void {
    if (this.#failure) return queued.reject(this.#failure.error);
    this.#entries.push({ frame: ++this.#frameCount, queued });
    this.advance();
  }

  /** Delivers what is due, and sends out the next frames if there is room and someone to draw them. */
  advance(): void {
    for (;;) {
      while (this.#entries.at(0)?.settle) this.#entries.shift()?.settle?.();
      const next = this.#entries.slice(0, this.planner.framesInFlight).find((entry) => !entry.attempt && !entry.settle);
      const members = next && this.#members();
      if (!members) return;
      this.#sendOut(next, members.slice(0, next.queued.request.workers));
    }
  }

  /** Starts a new epoch, and sends out every unfinished frame again: any tile may have depended on a lost worker. */
  redraw(): void {
    this.#effects.cancel(++this.epoch);
    for (const entry of this.#entries) entry.attempt = undefined;
    this.advance();
  }

  /** Rejects the unfinished frames, and all later ones. */
  stop(error: unknown): void {
    this.#failure ??= { error };
    for (const { queued, settle } of this.#entries.splice(0)) {
      if (settle) settle();
      else queued.reject(error);
    }
  }

  /** `readBands` gives the tile in parts. It is not called for a tile that is no longer wanted. */
  onPresented(worker: number, stamp: FrameStamp, id: number, readBands: (rect: Rect) => Iterable<FinalTile>): void {
    const entry = this.#findEntry(worker, stamp);
    if (!entry?.attempt) return;
    const { plan, presented } = entry.attempt;
    const task = plan.tasks.at(id);
    if (task?.kind !== 'present' || task.worker !== worker) {
      throw new ProtocolError('a finished tile that was not asked for');
    }
    for (const band of readBands(task.rect)) entry.queued.canvas.paste(plan, task, band);
    presented.add(id);
  }

  onKeptTile(worker: number, stamp: FrameStamp, id: number, tile: Tile): void {
    const attempt = this.#findEntry(worker, stamp)?.attempt;
    if (!attempt) return;
    if (attempt.plan.tasks.at(id)?.worker !== worker) throw new ProtocolError('a tile that was not asked for');
    attempt.tiles.set(id, tile);
  }

  onDone(worker: number, stamp: FrameStamp, spans: Span[], hit?: PickHit): void {
    const entry = this.#findEntry(worker, stamp);
    if (!entry?.attempt) return;
    const { attempt } = entry;
    const { tasks } = attempt.plan;
    if (tasks.some((task) => task.worker === worker && task.kind === 'present' && !attempt.presented.has(task.id))) {
      throw new ProtocolError('"done" for a frame with a tile missing');
    }
    if (spans.some(({ task }) => tasks.at(task)?.worker !== worker))
      throw new ProtocolError("timings of another worker's tasks");
    attempt.spans = attempt.spans.concat(spans);
    attempt.hit ??= hit;
    attempt.unfinished.delete(worker);
    if (attempt.unfinished.size === 0) this.#finish(entry, attempt);
    this.advance();
  }

  /** The frame itself is at fault, so another worker would do no better. */
  onFailure(worker: number, stamp: FrameStamp, error: Error): void {
    const entry = this.#findEntry(worker, stamp);
    if (!entry) return;
    entry.settle = () => entry.queued.reject(error);
    this.redraw();
  }

  /** Returns nothing for a message about an attempt that has been abandoned or finished. */
  #findEntry(worker: number, { frame, sceneVersion, epoch }: FrameStamp): Entry | undefined {
    const entry = epoch === this.epoch ? this.#entries.find((candidate) => candidate.frame === frame) : undefined;
    return entry?.queued.sceneVersion === sceneVersion && entry.attempt?.unfinished.has(worker) ? entry : undefined;
  }

  #sendOut(entry: Entry, members: readonly number[]): void {
    const { frame, queued } = entry;
    const { planner } = this;
    try {
      const startMs = this.#effects.nowMs();
      const plan = planner.plan(frame, queued.request, queued.costModel(), members);
      const stamp = { frame, sceneVersion: queued.sceneVersion, epoch: this.epoch };
      const assignments = createAssignments(plan, queued.request, stamp, this.#entries[0].frame);
      const unfinished = new Set(assignments.keys());
      const nonMember = [...unfinished].find((worker) => !members.includes(worker));
      if (nonMember !== undefined) throw new Error(`The plan has tasks for worker ${nonMember}, which is no member.`);
      entry.attempt = {
        planner,
        plan,
        unfinished,
        presented: new Set(),
        tiles: new Map(),
        spans: [],
        startMs,
      };
      for (const [worker, assignment] of assignments) this.#effects.assign(worker, assignment);
      if (unfinished.size === 0) this.#finish(entry, entry.attempt);
    } catch (error) {
      entry.settle = () => queued.reject(error);
    }
  }

  #finish(entry: Entry, { planner, plan, tiles, spans, hit, startMs }: Attempt): void {
    const { frame, queued } = entry;
    const drawn = { frame, plan, canvas: queued.canvas, spans, hit, tiles, startMs, endMs: this.#effects.nowMs() };
    entry.settle = () => queued.resolve(drawn);
    planner.observe(plan, spans);
  }
}
