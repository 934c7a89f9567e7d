// Holds a frame rate, for `--fps` and for the DFR equalizer. It has no clock: it is told what frames cost.
//
// It steers one number, the level. Each level up at best halves the work of a frame, so a step of log2(cost / aim)
// levels never overshoots. What a level gives up is for the caller to say.
import { clamp } from '../../common/math.ts';
import type { Pair } from '../config/model.ts';

const LEVEL_STEP = 0.25;
/** Shares of the time that a frame may take. Between the two limits, the level stays (a dead band). */
const SHARE = { tooQuick: 0.62, aim: 0.8, tooSlow: 0.95 };
/** A decision rests on the median of this many frames, since the first at a new level also reads new pages. */
const SAMPLE_COUNT = 3;
/** How many quick frames pass before a level that was too slow is tried again. It doubles with each try that fails. */
const BACKOFF_FRAMES = 24;

const roundUp = (level: number): number => Math.ceil(level / LEVEL_STEP) * LEVEL_STEP;

export class FrameRateController {
  readonly #frameMs: number;
  readonly #gain: number;
  #level: number;
  #costsMs: number[] = [];
  /** The last level that was too slow, and for how many more quick frames it is avoided. */
  #tooSlow = { level: -Infinity, frames: 0 };
  #backoffFrames = BACKOFF_FRAMES;
  #isRetrying = false;

  /** `gain` is the part of each correction that is made at once. */
  constructor(fps: number, firstLevel: number, gain = 1) {
    this.#frameMs = 1000 / fps;
    this.#level = roundUp(firstLevel);
    this.#gain = gain;
  }

  /** The level for the next frame. */
  get level(): number {
    return this.#level;
  }

  /** Takes the cost of a frame that was drawn at `level`. One that was in flight at the last change is ignored. */
  observe(level: number, costMs: number, [levelMin, levelMax]: Pair): void {
    if (level !== this.#level) return;
    this.#costsMs = [...this.#costsMs, costMs].slice(-SAMPLE_COUNT);
    const shares = this.#costsMs.map((ms) => ms / this.#frameMs).sort((a, b) => a - b);
    const isFarTooSlow = shares.length > 1 && shares[0] > 2;
    if (shares.length < SAMPLE_COUNT && !isFarTooSlow) return;
    const share = shares[(shares.length - 1) >> 1];
    const wanted = clamp(roundUp(level + this.#gain * Math.log2(share / SHARE.aim)), levelMin, levelMax);

    let next = level;
    if (share > SHARE.tooSlow) next = this.#coarsen(wanted);
    else if (share < SHARE.tooQuick) next = this.#refine(wanted);
    else this.#isRetrying = false;
    this.#level = clamp(next, levelMin, levelMax);
    if (this.#level !== level) this.#costsMs = [];
  }

  #coarsen(wanted: number): number {
    if (this.#isRetrying) this.#backoffFrames *= 2;
    this.#tooSlow = { level: this.#isRetrying ? this.#tooSlow.level : this.#level, frames: this.#backoffFrames };
    this.#isRetrying = false;
    return wanted;
  }

  #refine(wanted: number): number {
    const isAvoiding = this.#tooSlow.frames-- > 0;
    this.#isRetrying = !isAvoiding && wanted <= this.#tooSlow.level;
    return isAvoiding ? Math.max(wanted, this.#tooSlow.level + LEVEL_STEP) : wanted;
  }
}
