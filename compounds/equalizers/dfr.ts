// The DFR (dynamic frame resolution) equalizer: it zooms a compound so that frames keep to its frame rate.
import type { ResolutionEqualizer } from '../config/model.ts';
import { channelSize } from '../display/joined.ts';
import type { CompoundNode } from '../plan/compound-tree.ts';
import type { CostFeedback } from './frame-costs.ts';
import { FrameRateController } from './frame-rate-controller.ts';

/** It draws at least this many pixels on the shorter side. */
const SIDE_MIN = 128;

/** A level halves the number of pixels. */
const levelOf = (zoom: number): number => -2 * Math.log2(zoom);

export class DfrEqualizer {
  readonly #controller: FrameRateController;
  readonly #isOn: boolean;
  /** The level at which the picture fills the compound's channel. */
  readonly #levelMin: number;

  constructor({ channel, destination }: CompoundNode, { framerate, damping }: ResolutionEqualizer) {
    const [room, picture] = [channel, destination?.channel].map((each) => (each ? channelSize(each) : [1, 1]));
    this.#levelMin = levelOf(Math.min(room[0] / picture[0], room[1] / picture[1]));
    this.#controller = new FrameRateController(framerate, 0, damping);
    this.#isOn = framerate > 0;
  }

  get zoom(): number {
    return 2 ** (-this.#controller.level / 2);
  }

  /** For a frame that is planned now, whose rectangle has this shorter side. */
  feedbackFor(side: number): CostFeedback {
    const { level } = this.#controller;
    const levelMax = Math.max(this.#levelMin, levelOf(SIDE_MIN / side));
    return ({ frameMs }) => {
      if (this.#isOn && frameMs > 0) this.#controller.observe(level, frameMs, [this.#levelMin, levelMax]);
    };
  }
}
