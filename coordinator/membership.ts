// Who is in the cluster: starts, losses, restarts, joins and their deadlines. It has no socket, process or clock.
import { ClusterError, GpuError } from '../common/errors.ts';
import type { FramePlanner } from '../common/plan.ts';
import type { ClusterEvent } from './contract.ts';

export const LAUNCH_TIMEOUT_MS = 60_000;
export const SILENCE_MS = 20_000;
/** The pause before each restart of a slot, and so how many it gets. Later ones give a network time to recover. */
export const RESTART_DELAYS_MS = [0, 5000, 30_000];
/** A worker that cannot be reached has usually died, which is noticed within this time and needs no judgement. */
const COMPLAINT_PATIENCE_MS = 1500;
const SUSPECT_AFTER_MS = 5000;

/** None of these may call back into the roster before it returns. */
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
  /** A `resting` seat will be launched again, and a `lost` one will not. */
  state: 'starting' | 'ready' | 'resting' | 'lost';
  /** When a start or a silence has lasted too long, or a rest is over. */
  deadlineMs: number;
  restarts: number;
  /** Whether frames wait for it, as they do for a slot's first start. */
  awaited: boolean;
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
  #complaints: { accuser: Member; accused: Member; dueMs: number }[] = [];
  /** Failed starts are told once the run is known to go on. If it cannot, one error says it all. */
  #untold: ClusterEvent[] = [];

  constructor(effects: MembershipEffects, onChange: (memberLost: boolean) => void, silenceMs = SILENCE_MS) {
    this.#effects = effects;
    this.#onChange = onChange;
    this.#silenceMs = silenceMs;
  }

  /** The workers to plan for, or nothing while frames must wait. */
  members(): number[] | undefined {
    const wanted = this.#wanted();
    const ready = wanted.filter(({ state }) => state === 'ready').map(({ number }) => number);
    if (this.failure || ready.length === 0 || wanted.some(({ awaited }) => awaited)) return undefined;
    return ready.sort((a, b) => a - b);
  }

  setPlanner(planner: Pick<FramePlanner, 'slots' | 'robust'>): void {
    this.#planner = planner;
    for (const [number, { name, idle }] of planner.slots.entries()) {
      if (!idle && !this.entries.has(number)) this.#launch(this.#seat(number, name, { awaited: true }));
    }
    this.#review(false);
  }

  /** Seats a worker that was started by hand: in a slot that waits for one, or else past the slots. */
  join(name: string, isTaken: (worker: number) => boolean): number {
    const vacant = this.#wanted().find(({ launched, number }) => !launched && !isTaken(number));
    const number =
      vacant?.number ?? Math.max(this.#planner.slots.length, ...[...this.entries.keys()].map((n) => n + 1));
    const seat = vacant ?? this.#seat(number, name, { extra: true });
    if (seat.extra) seat.name = name;
    seat.state = 'starting';
    seat.deadlineMs = this.#nowMs + LAUNCH_TIMEOUT_MS;
    return number;
  }

  markReady(worker: number): void {
    const seat = this.entries.get(worker);
    if (seat?.state !== 'starting') return;
    const again = seat.wasReady;
    Object.assign(seat, { state: 'ready', awaited: false, wasReady: true, deadlineMs: this.#nowMs + this.#silenceMs });
    const message = `Worker ${seat.name} ${again ? 'is back' : 'has joined'}.`;
    this.#effects.emit({ kind: 'joined', worker, again, message });
    this.#review(false);
  }

  markAlive(worker: number): void {
    const seat = this.entries.get(worker);
    if (seat?.state === 'ready') seat.deadlineMs = this.#nowMs + this.#silenceMs;
  }

  markLost(worker: number, cause: Error): void {
    const seat = this.entries.get(worker);
    if (this.failure || (seat?.state !== 'starting' && seat?.state !== 'ready')) return;
    const wasMember = seat.state === 'ready';
    const restarting =
      this.#planner.robust && seat.launched && seat.wasReady && seat.restarts < RESTART_DELAYS_MS.length;
    const summary = `Worker ${seat.name} ${wasMember ? 'was lost' : 'did not start'}: ${cause.message}`;
    const details = this.#effects.drop(worker);
    const fullCause = [summary, details].filter(Boolean).join('\n');
    seat.cause = cause instanceof GpuError ? new GpuError(fullCause) : new ClusterError(fullCause);
    seat.state = restarting ? 'resting' : 'lost';
    seat.awaited = false;
    if (restarting) seat.deadlineMs = this.#nowMs + RESTART_DELAYS_MS[seat.restarts];
    if (wasMember) this.#complaints = [];

    if (!this.#planner.robust && this.#wanted().includes(seat) && (wasMember || !seat.extra)) {
      this.failure = new ClusterError(`${fullCause}\nThe run stops, since its config has robustness OFF.`);
    }
    const outlook = restarting ? 'It is being started again.' : 'The run goes on without it.';
    const message = [summary, details, outlook].filter(Boolean).join('\n');
    this.#untold.push({ kind: 'lost', worker, restarting, message });
    this.#review(wasMember, seat.cause);
  }

  /** One worker cannot send to another, though both may still answer the coordinator. */
  reportUnreachable(accuser: number, accused: number): void {
    const [from, to] = [this.entries.get(accuser), this.entries.get(accused)];
    if (from?.state !== 'ready' || to?.state !== 'ready') return;
    this.#complaints.push({ accuser: from, accused: to, dueMs: this.#nowMs + COMPLAINT_PATIENCE_MS });
  }

  tick(elapsedMs: number): void {
    this.#nowMs += elapsedMs;
    for (const seat of this.entries.values()) {
      if (seat.deadlineMs > this.#nowMs || this.failure) continue;
      if (seat.state === 'resting') this.#restart(seat);
      else if (seat.state === 'starting') this.markLost(seat.number, new ClusterError('it was not ready in time.'));
      else this.markLost(seat.number, new ClusterError(`it has not answered for ${this.#silenceMs / 1000} s.`));
    }
    if (this.#complaints.some(({ dueMs }) => dueMs <= this.#nowMs)) this.#judge();
  }

  /**
   * Either end of a broken link may be at fault. One that is silent towards the coordinator too goes first; else the
   * one at the most broken links, and the receiver in a tie.
   */
  #judge(): void {
    const accused = this.#complaints.map((complaint) => complaint.accused);
    const silent = accused.find(({ deadlineMs: dueMs }) => this.#nowMs - (dueMs - this.#silenceMs) > SUSPECT_AFTER_MS);
    if (silent)
      return this.markLost(silent.number, new ClusterError('it answers neither the coordinator nor other workers.'));
    const ends = [...accused, ...this.#complaints.map(({ accuser }) => accuser)];
    for (const seat of ends) seat.linkFailures++;
    const culprit = ends.reduce((worst, seat) => (seat.linkFailures > worst.linkFailures ? seat : worst));
    this.markLost(culprit.number, new ClusterError('tiles cannot pass between it and other workers.'));
  }

  #wanted(): Member[] {
    const { slots } = this.#planner;
    return [...this.entries.values()].filter(
      ({ number, extra }) => extra || (number < slots.length && !slots[number].idle),
    );
  }

  #seat(number: number, name: string, traits: Partial<Member>): Member {
    const fresh = {
      deadlineMs: 0,
      restarts: 0,
      awaited: false,
      launched: false,
      extra: false,
      wasReady: false,
      linkFailures: 0,
    };
    const seat: Member = { number, name, state: 'starting', ...fresh, ...traits };
    this.entries.set(number, seat);
    return seat;
  }

  #launch(seat: Member): void {
    seat.state = 'starting';
    seat.deadlineMs = this.#nowMs + (this.#planner.slots[seat.number]?.launchTimeoutMs ?? LAUNCH_TIMEOUT_MS);
    seat.launched = this.#effects.launch(seat.number);
  }

  #restart(seat: Member): void {
    seat.restarts++;
    this.#launch(seat);
  }

  #review(memberLost: boolean, lastCause?: Error): void {
    const wanted = this.#wanted();
    if (wanted.every(({ state }) => state === 'lost')) {
      const cause = lastCause ?? wanted.at(-1)?.cause ?? new ClusterError('The config uses no GPU.');
      const everRan = wanted.some(({ wasReady }) => wasReady);
      this.failure ??= everRan ? new ClusterError(`No workers are left. ${cause.message}`) : cause;
    }
    if (!this.failure) {
      const nobodyDraws = !wanted.some(({ state }) => state === 'ready');
      for (const seat of wanted) {
        if (seat.state === 'resting' && (nobodyDraws || seat.deadlineMs <= this.#nowMs)) this.#restart(seat);
      }
      if (wanted.some(({ wasReady }) => wasReady))
        for (const event of this.#untold.splice(0)) this.#effects.emit(event);
    }
    this.#onChange(memberLost);
  }
}
