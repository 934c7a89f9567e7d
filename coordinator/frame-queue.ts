// The frames from request to delivery: sent out a few at a time, redrawn after a loss, and delivered in order.
import type { FramePlan, FramePlanner, FrameRequest, PickHit, CostModel, Span } from '../common/plan.ts';
import type { Tile } from '../compositor/tile.ts';
import { finalTileFromPlanes } from '../compositor/wire.ts';
import { createAssignments, type Assignment } from '../proto/assignment.ts';
import type { FrameStamp } from '../proto/fields.ts';
import { ProtocolError } from '../proto/message.ts';
import type { DrawnFrame, PresentedTile } from './contract.ts';

export interface QueuedFrame {
  request: FrameRequest;
  sceneVersion: number;
  space(): CostModel;
  resolve(frame: Omit<DrawnFrame, 'stage'>): void;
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
  pieces: Map<number, PresentedTile>;
  tiles: Map<number, Tile>;
  spans: Span[];
  hit?: PickHit;
  startMs: number;
}

interface Entry {
  frame: number;
  job: QueuedFrame;
  attempt?: Attempt;
  /** Present once the frame is drawn or has failed, while it waits for earlier ones. */
  settle?: () => void;
}

export class FrameQueue {
  planner: FramePlanner;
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
    return this.#entries.at(0)?.job.sceneVersion;
  }

  add(job: QueuedFrame): void {
    if (this.#failure) return job.reject(this.#failure.error);
    this.#entries.push({ frame: ++this.#frameCount, job });
    this.advance();
  }

  /** Delivers what is due, and sends out the next frames if there is room and someone to draw them. */
  advance(): void {
    for (;;) {
      while (this.#entries.at(0)?.settle) this.#entries.shift()?.settle?.();
      const next = this.#entries.slice(0, this.planner.framesInFlight).find((entry) => !entry.attempt && !entry.settle);
      const members = next && this.#members();
      if (!members) return;
      this.#sendOut(next, members.slice(0, next.job.request.workers));
    }
  }

  /** Gives up every unfinished attempt. Which tiles a lost worker had passed on is not known, so none is trusted. */
  redraw(): void {
    this.#effects.cancel(++this.epoch);
    for (const entry of this.#entries) entry.attempt = undefined;
    this.advance();
  }

  /** Rejects the unfinished frames, and all later ones. */
  stop(error: unknown): void {
    this.#failure ??= { error };
    for (const { job, settle } of this.#entries.splice(0)) {
      if (settle) settle();
      else job.reject(error);
    }
  }

  onPresented(worker: number, stamp: FrameStamp, id: number, planes: readonly Uint8Array[]): void {
    const attempt = this.#findEntry(worker, stamp)?.attempt;
    if (!attempt) return;
    const task = attempt.plan.tasks.at(id);
    if (task?.kind !== 'present' || task.worker !== worker) {
      throw new ProtocolError('a finished tile that was not asked for');
    }
    attempt.pieces.set(id, { task, patch: finalTileFromPlanes(task.rect, planes) });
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
    if (tasks.some((task) => task.worker === worker && task.kind === 'present' && !attempt.pieces.has(task.id))) {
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
    entry.settle = () => entry.job.reject(error);
    this.redraw();
  }

  /** Returns nothing for a message about an attempt that has been abandoned or finished. */
  #findEntry(worker: number, { frame, sceneVersion, epoch }: FrameStamp): Entry | undefined {
    const entry = epoch === this.epoch ? this.#entries.find((candidate) => candidate.frame === frame) : undefined;
    return entry?.job.sceneVersion === sceneVersion && entry.attempt?.unfinished.has(worker) ? entry : undefined;
  }

  #sendOut(entry: Entry, members: readonly number[]): void {
    const { frame, job } = entry;
    const { planner } = this;
    try {
      const startMs = this.#effects.nowMs();
      const plan = planner.plan(frame, job.request, job.space(), members);
      const stamp = { frame, sceneVersion: job.sceneVersion, epoch: this.epoch };
      const assignments = createAssignments(plan, job.request, stamp, this.#entries[0].frame);
      const unfinished = new Set(assignments.keys());
      const nonMember = [...unfinished].find((worker) => !members.includes(worker));
      if (nonMember !== undefined) throw new Error(`The plan has tasks for worker ${nonMember}, which is no member.`);
      entry.attempt = { planner, plan, unfinished, pieces: new Map(), tiles: new Map(), spans: [], startMs };
      for (const [worker, assignment] of assignments) this.#effects.assign(worker, assignment);
      if (unfinished.size === 0) this.#finish(entry, entry.attempt);
    } catch (error) {
      entry.settle = () => job.reject(error);
    }
  }

  #finish(entry: Entry, { planner, plan, pieces, tiles, spans, hit, startMs }: Attempt): void {
    const endMs = this.#effects.nowMs();
    const ordered = [...pieces.values()].sort((a, b) => a.task.id - b.task.id);
    entry.settle = () =>
      entry.job.resolve({ frame: entry.frame, plan, pieces: ordered, spans, hit, tiles, startMs, endMs });
    planner.observe(plan, spans);
  }
}
