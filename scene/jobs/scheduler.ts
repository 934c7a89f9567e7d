// Decides which process runs each job, and tries another when one is lost or does not see the files.
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { InputError, StorageError } from '../../common/errors.ts';
import { groupBy, sum } from '../../common/collections.ts';
import { MISSING_STAMP, sizeInStamp, type FileStamp } from '../cache/identity.ts';
import { findChangedFile, findChangedSideFile } from './job.ts';
import type { Builder, BuildRequest, HeldResult, JobOrder, JobOutcome, JobPlacement } from './job.ts';
import type { LocalBuilder } from './local-builder.ts';

/** A job that has been running on this many workers when they were lost may be what kills them. */
const LOSSES_MAX = 2;
/** A job with less input is done before a thread would have started. */
export const SMALL_JOB_BYTES = 1 << 20;

interface QueuedJob extends JobPlacement, Omit<BuildRequest, 'threads'> {
  order: JobOrder;
  losses: number;
  /** The workers that have failed at it, and what each said. */
  failures: { state: BuilderState; warning: string }[];
  resolve(held: HeldResult): void;
  reject: (error: unknown) => void;
}

interface BuilderState {
  running: Set<QueuedJob>;
  /** The folders in which it has not seen a file as the coordinator does. */
  unseenFolders: Set<string>;
  /** It has failed at a job, as when its disk is full, and is given no more. */
  hasFailed: boolean;
}

const newState = (): BuilderState => ({ running: new Set(), unseenFolders: new Set(), hasFailed: false });

export class JobScheduler {
  readonly #local: LocalBuilder;
  readonly #localState = newState();
  readonly #workers = new Map<Builder, BuilderState>();
  readonly #queue = new Set<QueuedJob>();
  /** The jobs that no worker is going to take. */
  readonly #localQueue = new Set<QueuedJob>();
  readonly #attempts = new Set<Promise<void>>();
  readonly #warn: (message: string) => void;
  /** The clusters whose workers are starting, and whether each has other hosts. */
  readonly #starting = new Set<{ hasOtherHosts: boolean }>();
  #isDispatchDue = false;
  #turn = 0;

  constructor(local: LocalBuilder, warn: (message: string) => void) {
    this.#local = local;
    this.#warn = warn;
  }

  get hasOtherHosts(): boolean {
    const isStarting = [...this.#starting].some(({ hasOtherHosts }) => hasOtherHosts);
    return isStarting || [...this.#workers.keys()].some(({ host }) => host !== undefined);
  }

  /** Until `started` settles, jobs wait for workers that may yet come. */
  expectWorkers(started: Promise<unknown>, hasOtherHosts: boolean): void {
    const cluster = { hasOtherHosts };
    this.#starting.add(cluster);
    const forget = (): void => {
      this.#starting.delete(cluster);
      this.#dispatchSoon();
    };
    started.then(forget, forget);
  }

  addWorker(worker: Builder): void {
    this.#workers.set(worker, newState());
    this.#dispatchSoon();
  }

  /** Call it before the worker's unfinished calls are rejected. */
  removeWorker(worker: Builder): void {
    this.#workers.delete(worker);
    this.#dispatchSoon();
  }

  /** The workers of a host take turns. */
  nextWorkerOn(name: string): Builder | undefined {
    const workers = [...this.#workers.keys()].filter(({ host = hostname() }) => host === name);
    return workers[this.#turn++ % workers.length];
  }

  isAlive(builder: Builder): boolean {
    return builder === this.#local || this.#workers.has(builder);
  }

  run(order: JobOrder, placement: JobPlacement, request: Omit<BuildRequest, 'threads'>): Promise<HeldResult> {
    return new Promise((resolve, reject) => {
      const giveUp = (error: unknown): void => {
        // No one has done better, so the workers that failed at it were not to blame.
        for (const { state } of job.failures.splice(0)) state.hasFailed = false;
        reject(error);
      };
      const job: QueuedJob = { order, ...placement, ...request, losses: 0, failures: [], resolve, reject: giveUp };
      request.hold.addEventListener('abort', () => {
        for (const queue of [this.#queue, this.#localQueue]) queue.delete(job);
        giveUp(request.hold.reason);
      });
      this.#enqueue(job);
    });
  }

  /** Resolves when the jobs that run in this process have ended. */
  async idle(): Promise<void> {
    await Promise.all(this.#attempts);
  }

  #enqueue(job: QueuedJob): void {
    if (job.hold.aborted) return job.reject(job.hold.reason);
    (job.isSpread && job.losses < LOSSES_MAX ? this.#queue : this.#localQueue).add(job);
    this.#dispatchSoon();
  }

  /** Waiting a turn lets jobs that are asked for together share the cores evenly. */
  #dispatchSoon(): void {
    if (!this.#isDispatchDue) setImmediate(() => this.#dispatch());
    this.#isDispatchDue = true;
  }

  #dispatch(): void {
    this.#isDispatchDue = false;
    this.#dispatchToWorkers();
    let fullDepth = Infinity;
    for (const job of this.#localQueue) {
      if (job.depth >= fullDepth) continue;
      if (this.#hasRoom(this.#local, job.depth, job.order.bytes)) this.#start(job, this.#local, this.#localQueue, 1);
      else fullDepth = job.depth;
    }
  }

  #dispatchToWorkers(): void {
    const [workers, isStarting] = [[...this.#workers.keys()], this.#starting.size > 0];
    const byHost = groupBy(workers, ({ host }) => host);
    const freeByDepth: Builder[][] = [];
    for (const job of this.#queue) {
      const mayRun = (worker: Builder): boolean => this.#mayRun(job, worker);
      if (!isStarting && !workers.some(mayRun)) {
        this.#queue.delete(job);
        this.#localQueue.add(job);
        continue;
      }
      const free = (freeByDepth[job.depth] ??= workers.filter((worker) => this.#hasRoom(worker, job.depth, 0)));
      if (free.length === 0) continue;
      // A job waits for the worker that holds its input, or else for the host that built it before.
      const onHost = job.host === undefined ? undefined : (byHost.get(job.host) ?? []);
      const isHostAwaited = onHost && (isStarting || onHost.some(mayRun));
      const [worker] = (job.home && mayRun(job.home) ? [job.home] : isHostAwaited ? onHost : free)
        .filter((each) => mayRun(each) && this.#hasRoom(each, job.depth, job.order.bytes))
        .sort((a, b) => this.#stateOf(a).running.size - this.#stateOf(b).running.size);
      if (!worker) continue;
      this.#start(job, worker, this.#queue, workers.length);
      freeByDepth.length = 0;
    }
  }

  #stateOf(builder: Builder): BuilderState {
    return this.#workers.get(builder) ?? this.#localState;
  }

  #mayRun({ order }: QueuedJob, worker: Builder): boolean {
    const state = this.#workers.get(worker);
    if (!state || state.hasFailed) return false;
    const isUnseen = (path: string) => state.unseenFolders.has(dirname(path));
    return state.unseenFolders.size === 0 || !order.stamps.some(([path]) => isUnseen(path));
  }

  /**
   * Deeper jobs are not counted. One of them may be waiting for this very job, which rebuilds its input, and neither
   * would ever finish.
   */
  #hasRoom(builder: Builder, depth: number, bytes: number): boolean {
    const running = [...this.#stateOf(builder).running].filter((job) => job.depth <= depth);
    const runningBytes = sum(running.map(({ order }) => order.bytes));
    const { capacity } = builder;
    return running.length === 0 || (running.length < capacity.threads && runningBytes + bytes <= capacity.bytes);
  }

  #start(job: QueuedJob, builder: Builder, queue: Set<QueuedJob>, builderCount: number): void {
    const [state, { order, onProgress, hold }, { capacity }] = [this.#stateOf(builder), job, builder];
    // A job gets the cores that other jobs leave idle, because there are few of them or no memory for them.
    const share = Math.max(1 / (state.running.size + queue.size / builderCount), order.bytes / capacity.bytes);
    const request = { threads: Math.max(1, Math.floor(capacity.threads * Math.min(1, share))), onProgress, hold };
    const isLocal = builder === this.#local;
    const isInline = isLocal && (!job.isSpread || order.bytes < SMALL_JOB_BYTES);
    queue.delete(job);
    state.running.add(job);
    const attempt = (isInline ? this.#local.buildInline(order, request) : builder.build(order, request))
      .then(
        (outcome) => this.#settle(job, builder, outcome),
        (error: unknown) =>
          isLocal ? job.reject(error) : this.#enqueue(Object.assign(job, { losses: job.losses + 1 })),
      )
      .catch(job.reject)
      .finally(() => {
        state.running.delete(job);
        this.#attempts.delete(attempt);
        this.#dispatchSoon();
      });
    if (isLocal) this.#attempts.add(attempt);
  }

  #settle(job: QueuedJob, builder: Builder, outcome: JobOutcome): void {
    const [{ order }, isLocal] = [job, builder === this.#local];
    if (job.hold.aborted) return;
    if (outcome.kind === 'mismatch') return this.#passOver(job, builder, outcome.file);
    if (outcome.kind === 'failed') {
      if (isLocal) throw new StorageError(outcome.message);
      const state = this.#workers.get(builder);
      if (state?.hasFailed === false) {
        state.hasFailed = true;
        job.failures.push({ state, warning: `${builder.name} reads no more pieces: ${outcome.message}` });
      }
      return this.#enqueue(job);
    }
    // Side files are known only once the job has run, so here the coordinator compares them with its own.
    const { sideStamps } = outcome.kind === 'done' ? outcome.result : outcome;
    const changed = !isLocal && findChangedSideFile(order, sideStamps);
    if (changed) return this.#passOver(job, builder, changed);
    if (outcome.kind === 'refused') throw new InputError(outcome.message);
    if (order.stamps.length > 0 && !outcome.wasCached) {
      builder.readCount.piecesRead++;
      builder.readCount.bytesRead += order.bytes + sum(sideStamps.map(([, stamp]) => sizeInStamp(stamp)));
    }
    for (const { warning } of job.failures.splice(0)) this.#warn(warning);
    job.resolve({ result: outcome.result, holder: builder });
  }

  /** Gives a job to another builder, because a worker sees a file otherwise than the coordinator does. */
  #passOver(job: QueuedJob, worker: Builder, [path, stamp]: FileStamp): void {
    const state = this.#workers.get(worker);
    // A file that has changed here too, since the job was made, says nothing about the worker.
    if (job.order.stamps.length === 0 || findChangedFile(job.order)) job.losses = LOSSES_MAX;
    else if (state) {
      const before = state.unseenFolders.size;
      for (const [own] of job.order.stamps) state.unseenFolders.add(dirname(own));
      if (state.unseenFolders.size > before && !stamp.startsWith(MISSING_STAMP)) {
        this.#warn(
          `${path} is another file for ${worker.name} than for the coordinator: its size, times or first bytes ` +
            "differ. The coordinator's file is shown, and that worker reads nothing from this folder.",
        );
      }
    }
    this.#enqueue(job);
  }
}
