// All of the coordinator's decisions, with no socket, process or clock: events go in by calls, and come out as effects.
import type { FramePlanner } from '../common/plan.ts';
import { FrameQueue, type FrameEffects } from './frame-queue.ts';
import { Membership, type MembershipEffects } from './membership.ts';

export interface ClusterEffects extends MembershipEffects, FrameEffects {
  /** Frames can be drawn. It is called after every change of membership, as long as that holds. */
  onReady(): void;
  /** The run cannot go on. */
  onFatalError(error: Error): void;
}

export class ClusterState {
  readonly membership: Membership;
  readonly frames: FrameQueue;
  readonly #effects: ClusterEffects;

  /** Nothing is launched before `setPlanner`. */
  constructor(planner: FramePlanner, effects: ClusterEffects, silenceMs?: number) {
    this.#effects = effects;
    this.membership = new Membership(effects, (memberLost) => this.#onMembershipChange(memberLost), silenceMs);
    this.frames = new FrameQueue(planner, () => this.membership.members(), effects);
  }

  setPlanner(planner: FramePlanner): void {
    this.frames.planner = planner;
    this.membership.setPlanner(planner);
  }

  /** Reports from earlier epochs are ignored, since they concern a worker that is already known to be lost. */
  reportUnreachable(sender: number, receiver: number, epoch: number): void {
    if (epoch === this.frames.epoch) this.membership.reportUnreachable(sender, receiver);
  }

  #onMembershipChange(memberLost: boolean): void {
    const { failure } = this.membership;
    if (failure) {
      this.frames.stop(failure);
      return this.#effects.onFatalError(failure);
    }
    if (memberLost) this.frames.redraw();
    else this.frames.advance();
    if (this.membership.members()) this.#effects.onReady();
  }
}
