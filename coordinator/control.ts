// All of the coordinator's decisions, with no socket, process or clock: events go in by calls, and come out as effects.
import type { FramePlanner } from '../common/plan.ts';
import { FrameQueue, type FrameEffects } from './frames.ts';
import { Roster, type RosterEffects } from './roster.ts';

export interface Effects extends RosterEffects, FrameEffects {
  /** Frames can be drawn. It is called after every change of membership that leaves them so. */
  open(): void;
  /** The run cannot go on. */
  halt(error: Error): void;
}

export class Control {
  readonly roster: Roster;
  readonly frames: FrameQueue;
  readonly #effects: Effects;

  /** Nothing is launched before `use`. */
  constructor(planner: FramePlanner, effects: Effects, silenceMs?: number) {
    this.#effects = effects;
    this.roster = new Roster(effects, (memberLost) => this.#follow(memberLost), silenceMs);
    this.frames = new FrameQueue(planner, () => this.roster.members(), effects);
  }

  use(planner: FramePlanner): void {
    this.frames.planner = planner;
    this.roster.use(planner);
  }

  /** A link from an earlier epoch was closed on purpose, or led to a worker that is already known to be lost. */
  complain(accuser: number, accused: number, epoch: number): void {
    if (epoch === this.frames.epoch) this.roster.complain(accuser, accused);
  }

  #follow(memberLost: boolean): void {
    const { failure } = this.roster;
    if (failure) {
      this.frames.stop(failure);
      return this.#effects.halt(failure);
    }
    if (memberLost) this.frames.redraw();
    else this.frames.advance();
    if (this.roster.members()) this.#effects.open();
  }
}
