// Gathers what the ranks of a simulation announce into whole steps, and bounds how many of those wait to be drawn.
// It holds no data: a rank keeps each of its pieces for as long as `publish` names that step.
import { EventEmitter, once } from 'node:events';
import { ClusterError, InputError } from '../../common/errors.ts';
import type { StepKind } from '../../formats/stream/names.ts';

const QUEUED_STEPS_MAX = 2;

/** Where a rank serves its pieces. `token` is the secret that it asks for. */
export interface RankAddress {
  rank: number;
  host: string;
  endpoint: string;
  serverKey: string;
  token: string;
}

export interface RankPiece extends RankAddress {
  step: number;
  bytes: number;
}

export interface StreamSettings {
  name: string;
  rankCount: number;
  whenBusy: 'wait' | 'drop';
}

export interface Publication {
  step: number;
  time: number;
  /** Absent if the rank has nothing at this step. */
  piece?: { kind: StepKind; bytes: number };
}

export interface StreamStep {
  stream: string;
  index: number;
  time: number;
  kind?: StepKind;
  pieces: RankPiece[];
  /** How many ranks have yet to publish it. */
  missing: number;
}

export class StepQueue {
  /** Why the stream has ended early. */
  failure?: Error;
  #settings?: StreamSettings;
  readonly #ranks = new Map<number, RankAddress>();
  readonly #queued: StreamStep[] = [];
  /** The queued steps, and those that have been taken and not yet released. */
  readonly #kept = new Set<number>();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  /** Every step before this has been queued or dropped. The first rank to publish a step decides that for all. */
  #decidedCount = 0;
  #closedCount = 0;
  #firstClosed?: number;
  #isFinished = false;

  get hasEnded(): boolean {
    return this.#isFinished || this.failure !== undefined;
  }

  open(settings: StreamSettings, address: RankAddress): void {
    const { name, rankCount, whenBusy } = this.#settings ?? settings;
    if (this.hasEnded) throw new InputError(`The stream "${name}" has ended, and opens only once.`);
    if (address.rank >= settings.rankCount) throw new InputError('"rank" must be less than the number of ranks.');
    if (rankCount !== settings.rankCount || whenBusy !== settings.whenBusy) {
      throw new InputError(`Another rank has opened the stream "${name}" with ${rankCount} ranks and "${whenBusy}".`);
    }
    if (this.#ranks.has(address.rank)) throw new InputError(`Rank ${address.rank} has opened "${name}" already.`);
    this.#settings = settings;
    this.#ranks.set(address.rank, address);
  }

  /** Gives the steps whose pieces the rank must still keep. */
  async publish(rank: number, { step: index, time, piece }: Publication): Promise<number[]> {
    const isNew = () => index >= this.#decidedCount;
    const isFull = () => this.#queued.length >= QUEUED_STEPS_MAX;
    await this.#until(() => !isNew() || !isFull() || this.#settings!.whenBusy === 'drop');
    if (isNew()) {
      if (this.#firstClosed !== undefined) throw this.#closedEarly(this.#firstClosed);
      this.#decidedCount = index + 1;
      // The oldest step gives way, unless ranks are still publishing it. Then the new one is dropped.
      if (isFull() && this.#queued[0].missing === 0) this.release(this.#queued.shift()!.index);
      if (!isFull()) {
        const { name, rankCount } = this.#settings!;
        this.#queued.push({ stream: name, index, time, pieces: [], missing: rankCount });
        this.#kept.add(index);
      }
      this.wake();
    }
    const step = this.#queued.find((queued) => queued.index === index);
    if (step && piece) {
      if ((step.kind ??= piece.kind) !== piece.kind) {
        throw this.fail(new InputError(`${this.describe(rank)} and another differ: only one has published an image.`));
      }
      step.pieces.push({ ...this.#ranks.get(rank)!, step: index, bytes: piece.bytes });
    }
    if (step && --step.missing === 0) this.wake();
    return [...this.#kept];
  }

  /** Resolves when every step has been drawn, and so the rank's pieces are no longer needed. */
  async close(rank: number, stepCount: number): Promise<void> {
    if (stepCount < this.#decidedCount) throw this.#closedEarly(rank);
    this.#firstClosed ??= rank;
    if (++this.#closedCount === this.#settings!.rankCount) this.wake();
    await this.#until(() => this.#isFinished);
  }

  /** Waits for a whole step, or for the end. `claim` is asked first, and again after each `wake`, until it is true. */
  async take(claim: () => boolean, signal?: AbortSignal): Promise<StreamStep | undefined> {
    const isOver = () => this.#queued.length === 0 && this.#closedCount === this.#settings?.rankCount;
    await this.#until(() => (this.#queued[0]?.missing === 0 || isOver()) && claim(), signal);
    const step = this.#queued.shift();
    step?.pieces.sort((a, b) => a.rank - b.rank);
    this.#isFinished = !step;
    this.wake();
    return step;
  }

  release(index: number): void {
    this.#kept.delete(index);
  }

  /** Ends the stream, unless it has ended already. Returns the first cause. */
  fail(error: Error): Error {
    if (!this.#isFinished) this.failure ??= error;
    this.wake();
    return this.failure ?? error;
  }

  wake(): void {
    this.#changes.emit('change');
  }

  describe(rank: number): string {
    return `Rank ${rank} of the stream "${this.#settings?.name}"`;
  }

  #closedEarly(rank: number): Error {
    return this.fail(new ClusterError(`${this.describe(rank)} has closed it, but other ranks have more steps.`));
  }

  async #until(condition: () => boolean, signal?: AbortSignal): Promise<void> {
    for (;;) {
      signal?.throwIfAborted();
      if (this.failure) throw this.failure;
      if (condition()) return;
      await once(this.#changes, 'change', { signal }).catch(() => {});
    }
  }
}
