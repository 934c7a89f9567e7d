// Cluster membership: starts, losses, restarts, joins and their deadlines. It has no socket, process or clock.
import { ClusterError, GpuError, GpuOutOfMemoryError } from '../common/errors.ts';
import type { FramePlanner } from '../common/plan.ts';
import type { ClusterEvent } from './contract.ts';

const LAUNCH_TIMEOUT_MS = 60_000;
/** How long a ready worker may leave pings unanswered. */
const SILENCE_MS = 20_000;
/** The pause before each restart of a slot, and so how many it gets. Later ones give a network time to recover. */
const RESTART_DELAYS_MS = [0, 5000, 30_000];
/** A worker that others cannot reach has usually died. That is noticed within this time, so blame waits as long. */
const BLAME_DELAY_MS = 1500;
/** A worker at a broken link that has also been silent towards the coordinator for this long is the one at fault. */
const SUSPECT_AFTER_MS = 5000;

/** None of these may call back into the membership before it returns. */
export interface MembershipEffects {
  /** Starts a worker for a slot. Returns false for one that has to be started by hand. */
  launch(worker: number): boolean;
  /** Ends a worker's process and link. Returns what else the user should know, such as its last words. */
  drop(worker: number): string;
  emit(event: ClusterEvent): void;
}

export interface Member {
  readonly number: number;
  name: string;
  /** A member in `backoff` is waiting to be launched again. One that is `lost` will not be. */
  state: 'starting' | 'ready' | 'backoff' | 'lost';
  /** When its launch times out, its silence has lasted too long, or its backoff ends. */
  deadlineMs: number;
  restarts: number;
  /** Whether frames wait for it, as they do for a slot's first start. */
  awaited: boolean;
  /** False if it has to be started by hand. */
  launched: boolean;
  /** It joined without a slot. */
  extra: boolean;
  wasReady: boolean;
  /** How many broken links between workers it has been one end of. */
  linkFailures: number;
  cause?: Error;
}

export class Membership {
  readonly entries = new Map<number, Member>();
  /** Why the run cannot go on. */
  failure?: Error;
  readonly #effects: MembershipEffects;
  readonly #onChange: (memberLost: boolean) => void;
  readonly #silenceMs: number;
  #planner: Pick<FramePlanner, 'slots' | 'robust'> = { slots: [], robust: true };
  #nowMs = 0;
  #brokenLinks: { sender: Member; receiver: Member; dueMs: number }[] = [];
  /** Losses are held back until some worker has been ready. If none ever is, one error reports the cause instead. */
  #heldEvents: ClusterEvent[] = [];

  constructor(effects: MembershipEffects, onChange: (memberLost: boolean) => void, silenceMs = SILENCE_MS) {
    this.#effects = effects;
    this.#onChange = onChange;
    this.#silenceMs = silenceMs;
  }

  /** The workers to plan for, or nothing while frames must wait. */
  members(): number[] | undefined {
    const needed = this.#needed();
    const ready = needed.filter(({ state }) => state === 'ready').map(({ number }) => number);
    if (this.failure || ready.length === 0 || needed.some(({ awaited }) => awaited)) return undefined;
    return ready.sort((a, b) => a - b);
  }

  setPlanner(planner: Pick<FramePlanner, 'slots' | 'robust'>): void {
    this.#planner = planner;
    for (const [number, { name, idle }] of planner.slots.entries()) {
      if (!idle && !this.entries.has(number)) this.#launch(this.#addMember(number, name, { awaited: true }));
    }
    this.#reconcile(false);
  }

  /** Numbers a worker that was started by hand: it takes a slot that waits for one, or else a number past the slots. */
  join(name: string, isTaken: (worker: number) => boolean): number {
    const vacant = this.#needed().find(({ launched, number }) => !launched && !isTaken(number));
    const number =
      vacant?.number ?? Math.max(this.#planner.slots.length, ...[...this.entries.keys()].map((n) => n + 1));
    const member = vacant ?? this.#addMember(number, name, { extra: true });
    if (member.extra) member.name = name;
    member.state = 'starting';
    member.deadlineMs = this.#nowMs + LAUNCH_TIMEOUT_MS;
    return number;
  }

  markReady(worker: number): void {
    const member = this.entries.get(worker);
    if (member?.state !== 'starting') return;
    const again = member.wasReady;
    Object.assign(member, {
      state: 'ready',
      awaited: false,
      wasReady: true,
      deadlineMs: this.#nowMs + this.#silenceMs,
    });
    const message = `Worker ${member.name} ${again ? 'is back' : 'has joined'}.`;
    this.#effects.emit({ kind: 'joined', worker, again, message });
    this.#reconcile(false);
  }

  /** Gives a starting worker its whole launch timeout from now. */
  resetLaunchDeadline(worker: number): void {
    const member = this.entries.get(worker);
    if (member?.state !== 'starting') return;
    member.deadlineMs = this.#nowMs + (this.#planner.slots[worker]?.launchTimeoutMs ?? LAUNCH_TIMEOUT_MS);
  }

  markAlive(worker: number): void {
    const member = this.entries.get(worker);
    if (member?.state === 'ready') member.deadlineMs = this.#nowMs + this.#silenceMs;
  }

  markLost(worker: number, cause: Error): void {
    const member = this.entries.get(worker);
    if (this.failure || (member?.state !== 'starting' && member?.state !== 'ready')) return;
    const wasMember = member.state === 'ready';
    // A worker that is out of memory has already tried every budget.
    const mayRecover = member.launched && member.wasReady && !(cause instanceof GpuOutOfMemoryError);
    const restarting = this.#planner.robust && mayRecover && member.restarts < RESTART_DELAYS_MS.length;
    const summary = `Worker ${member.name} ${wasMember ? 'was lost' : 'did not start'}: ${cause.message}`;
    const details = this.#effects.drop(worker);
    const fullCause = [summary, details].filter(Boolean).join('\n');
    member.cause = cause instanceof GpuError ? new GpuError(fullCause) : new ClusterError(fullCause);
    member.state = restarting ? 'backoff' : 'lost';
    member.awaited = false;
    if (restarting) member.deadlineMs = this.#nowMs + RESTART_DELAYS_MS[member.restarts];
    if (wasMember) this.#brokenLinks = [];

    if (!this.#planner.robust && this.#needed().includes(member) && (wasMember || !member.extra)) {
      this.failure = new ClusterError(`${fullCause}\nThe run stops, since its config has robustness OFF.`);
    }
    const outlook = restarting ? 'It is being started again.' : 'The run goes on without it.';
    const message = [summary, details, outlook].filter(Boolean).join('\n');
    this.#heldEvents.push({ kind: 'lost', worker, restarting, message });
    this.#reconcile(wasMember, member.cause);
  }

  /** The link between two workers is broken, though both may still answer the coordinator. */
  reportUnreachable(sender: number, receiver: number): void {
    const [from, to] = [this.entries.get(sender), this.entries.get(receiver)];
    if (from?.state !== 'ready' || to?.state !== 'ready') return;
    this.#brokenLinks.push({ sender: from, receiver: to, dueMs: this.#nowMs + BLAME_DELAY_MS });
  }

  tick(elapsedMs: number): void {
    this.#nowMs += elapsedMs;
    for (const member of this.entries.values()) {
      if (member.deadlineMs > this.#nowMs || this.failure) continue;
      if (member.state === 'backoff') this.#restart(member);
      else if (member.state === 'starting') this.markLost(member.number, new ClusterError('it was not ready in time.'));
      else this.markLost(member.number, new ClusterError(`it has not answered for ${this.#silenceMs / 1000} s.`));
    }
    if (this.#brokenLinks.some(({ dueMs }) => dueMs <= this.#nowMs)) this.#blameBrokenLinks();
  }

  /**
   * Either end of a broken link may be at fault. This drops a receiver that does not answer the coordinator either;
   * failing that, the worker with the most broken links, and in a tie the receiver.
   */
  #blameBrokenLinks(): void {
    const receivers = this.#brokenLinks.map(({ receiver }) => receiver);
    const silentMs = ({ deadlineMs }: Member): number => this.#nowMs - (deadlineMs - this.#silenceMs);
    const silent = receivers.find((receiver) => silentMs(receiver) > SUSPECT_AFTER_MS);
    if (silent) {
      return this.markLost(silent.number, new ClusterError('it answers neither the coordinator nor other workers.'));
    }
    const ends = [...receivers, ...this.#brokenLinks.map(({ sender }) => sender)];
    for (const member of ends) member.linkFailures++;
    const culprit = ends.reduce((worst, member) => (member.linkFailures > worst.linkFailures ? member : worst));
    this.markLost(culprit.number, new ClusterError('tiles cannot pass between it and other workers.'));
  }

  /** The members that the current planner has a use for. */
  #needed(): Member[] {
    const { slots } = this.#planner;
    return [...this.entries.values()].filter(
      ({ number, extra }) => extra || (number < slots.length && !slots[number].idle),
    );
  }

  #addMember(number: number, name: string, overrides: Partial<Member>): Member {
    const defaults = {
      deadlineMs: 0,
      restarts: 0,
      awaited: false,
      launched: false,
      extra: false,
      wasReady: false,
      linkFailures: 0,
    };
    const member: Member = { number, name, state: 'starting', ...defaults, ...overrides };
    this.entries.set(number, member);
    return member;
  }

  #launch(member: Member): void {
    member.state = 'starting';
    this.resetLaunchDeadline(member.number);
    member.launched = this.#effects.launch(member.number);
  }

  #restart(member: Member): void {
    member.restarts++;
    this.#launch(member);
  }

  /** After any change: fails the run if no worker is left, restarts those that are due, and emits the held events. */
  #reconcile(memberLost: boolean, lastCause?: Error): void {
    const needed = this.#needed();
    if (needed.every(({ state }) => state === 'lost')) {
      const cause = lastCause ?? needed.at(-1)?.cause ?? new ClusterError('The config uses no GPU.');
      const everRan = needed.some(({ wasReady }) => wasReady);
      this.failure ??= everRan ? new ClusterError(`No workers are left. ${cause.message}`) : cause;
    }
    if (!this.failure) {
      const nobodyDraws = !needed.some(({ state }) => state === 'ready');
      for (const member of needed) {
        if (member.state === 'backoff' && (nobodyDraws || member.deadlineMs <= this.#nowMs)) this.#restart(member);
      }
      if (needed.some(({ wasReady }) => wasReady))
        for (const event of this.#heldEvents.splice(0)) this.#effects.emit(event);
    }
    this.#onChange(memberLost);
  }
}
