// The DFR equalizer: it zooms a compound until frames take the time that its frame rate allows.
import type { ResolutionEqualizer } from '../config/model.ts';
import { sizeOfChannel } from '../display/joined.ts';
import type { Branch } from '../plan/tree.ts';
import type { Lesson } from './costs.ts';

const SIDE_MIN = 128;

export class ResolutionBalancer {
  zoom = 1;
  readonly #settings: ResolutionEqualizer;
  /** The zoom at which the picture fills the compound's channel. */
  readonly #zoomMax: number;
  #isWarm = false;

  constructor({ channel, top }: Branch, settings: ResolutionEqualizer) {
    this.#settings = settings;
    const [room, picture] = [channel, top?.channel].map((each) => (each ? sizeOfChannel(each) : [1, 1]));
    this.#zoomMax = Math.min(room[0] / picture[0], room[1] / picture[1]);
  }

  /** For a frame that is planned now, whose rectangle has this shorter side. */
  lessonFor(side: number): Lesson {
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
