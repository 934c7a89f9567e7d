// Holds a frame rate by giving up detail, and then resolution. It has no clock: it is told what frames cost.

export interface Quality {
  /** The error in pixels that levels of detail may have; 0 is exact. */
  errorPixels: number;
  /** The share of the resolution that is drawn on each axis; 1 is exact. */
  resolution: number;
}

export const EXACT: Quality = { errorPixels: 0, resolution: 1 };

// One level is at best half the work, so a step of log2(cost / aim) levels does not overshoot.
// Detail alone goes until the error is two pixels. Coarser clusters hide each other so badly that they save nothing,
// so from there the resolution falls with it.
const DETAIL_LEVELS = 4;
const LEVEL_MAX = DETAIL_LEVELS + 6;
const LEVEL_STEP = 0.25;
const ERROR_PIXELS_LEAST = 0.5;

/** Shares of a frame's time. Between the two limits nothing changes; frames that come early are held back. */
const SHARE = { tooQuick: 0.62, aim: 0.8, tooSlow: 0.95 };
/** A decision rests on the median of this many frames, since the first at a new level also reads new pages. */
const SAMPLE_COUNT = 3;
/** How many quick frames it takes to try a level again that was too slow. It doubles with each try that fails. */
const PATIENCE_FRAMES = 24;

export function qualityAt(level: number): Quality {
  if (level === 0) return EXACT;
  return {
    errorPixels: ERROR_PIXELS_LEAST * Math.SQRT2 ** level,
    resolution: Math.SQRT1_2 ** Math.max(level - DETAIL_LEVELS, 0),
  };
}

const stepped = (level: number): number => Math.min(Math.max(Math.ceil(level / LEVEL_STEP) * LEVEL_STEP, 0), LEVEL_MAX);

export class FrameRateController {
  #level: number;
  readonly #frameMs: number;
  #costsMs: number[] = [];
  /** The last level that was too slow, and for how many more quick frames that is believed. */
  #slow = { level: -Infinity, frames: 0 };
  #patience = PATIENCE_FRAMES;
  #retrying = false;

  /** `primitives` is the size of the scene. A large one starts coarse, since one exact frame of it may take minutes. */
  constructor(fps: number, primitives: number) {
    this.#frameMs = 1000 / fps;
    this.#level = Math.min(stepped(Math.log2((primitives * fps) / 2e7)), DETAIL_LEVELS);
  }

  /** How much the next frame gives up; see `qualityAt`. */
  get level(): number {
    return this.#level;
  }

  /** Frames that were already in flight at the last change say nothing of the new level, and are passed over. */
  observe(level: number, costMs: number): void {
    if (level !== this.#level) return;
    this.#costsMs = [...this.#costsMs, costMs].slice(-SAMPLE_COUNT);
    const shares = this.#costsMs.map((ms) => ms / this.#frameMs).sort((a, b) => a - b);
    const plainlySlow = shares.length > 1 && shares[0] > 2;
    if (shares.length < SAMPLE_COUNT && !plainlySlow) return;
    const share = shares[(shares.length - 1) >> 1];
    const wanted = level + Math.log2(share / SHARE.aim);
    if (share > SHARE.tooSlow) return this.#coarsen(wanted);
    this.#retrying = false;
    if (share < SHARE.tooQuick) this.#refine(wanted);
  }

  #coarsen(wanted: number): void {
    if (this.#retrying) this.#patience *= 2;
    this.#slow = { level: this.#retrying ? this.#slow.level : this.#level, frames: this.#patience };
    this.#retrying = false;
    this.#change(wanted);
  }

  #refine(wanted: number): void {
    if (this.#slow.frames-- > 0) return this.#change(Math.max(wanted, this.#slow.level + LEVEL_STEP));
    this.#retrying = stepped(wanted) <= this.#slow.level;
    this.#change(wanted);
  }

  #change(wanted: number): void {
    if (stepped(wanted) !== this.#level) this.#costsMs = [];
    this.#level = stepped(wanted);
  }
}
