// The DFR equalizer: it zooms a compound until frames take the time that its frame rate allows.
import type { ResolutionEqualizer } from '../config/model.ts';
import { channelSize } from '../display/joined.ts';
import type { CompoundNode } from '../plan/compound-tree.ts';
import type { CostFeedback } from './frame-costs.ts';

const SIDE_MIN = 128;

export class DfrEqualizer {
  zoom = 1;
  readonly #settings: ResolutionEqualizer;
  /** The zoom at which the picture fills the compound's channel. */
  readonly #zoomMax: number;
  #isWarm = false;

  constructor({ channel, destination: top }: CompoundNode, settings: ResolutionEqualizer) {
    this.#settings = settings;
    const [room, picture] = [channel, top?.channel].map((each) => (each ? channelSize(each) : [1, 1]));
    this.#zoomMax = Math.min(room[0] / picture[0], room[1] / picture[1]);
  }

  /** For a frame that is planned now, whose rectangle has this shorter side. */
  feedbackFor(side: number): CostFeedback {
    const { zoom } = this;
    return ({ frameMs }) => {
      const { framerate, damping } = this.#settings;
      // The first frame compiles shaders and uploads the model.
      if (this.#isWarm && frameMs > 0 && framerate > 0) {
        const wanted = zoom * (1 + damping * (Math.sqrt(1000 / frameMs / framerate) - 1));
        this.zoom = Math.min(Math.max(wanted, SIDE_MIN / side), this.#zoomMax);
      }
      this.#isWarm = true;
    };
  }
}
