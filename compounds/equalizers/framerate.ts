// The framerate equalizer: time-multiplexed sources finish in bursts, and it spaces their frames evenly.
// It gives up no quality, and aims for no rate. `frame-rate-controller.ts` does that.
import { sum } from '../../common/collections.ts';
import { clamp } from '../../common/math.ts';
import { CONTENT_KINDS, type CompoundNode } from '../plan/compound-tree.ts';
import type { CostFeedback } from './frame-costs.ts';

const SAMPLES_MAX = 100;
/** A limit a little above the measured rate never becomes the bottleneck itself. */
const HEADROOM = 1.05;
/** Faster than this, nobody sees the bursts. */
const INTERVAL_MIN_MS = 1000 / 60;

export class FramerateEqualizer {
  readonly #sources: CompoundNode[];
  readonly #sampleCount: number;
  #timesMs: number[] = [];
  #frameCount = 0;

  constructor({ children }: CompoundNode) {
    this.#sources = children;
    this.#sampleCount = clamp(Math.max(...children.map(({ period }) => period)), 1, SAMPLES_MAX);
  }

  /** The least time between two frames, or 0 for no limit. */
  get intervalMs(): number {
    const intervalMs = sum(this.#timesMs) / this.#timesMs.length / HEADROOM;
    return intervalMs >= INTERVAL_MIN_MS ? intervalMs : 0;
  }

  readonly feedback: CostFeedback = (costs) => {
    // Each source's first frame compiles shaders and uploads the model.
    if (++this.#frameCount <= this.#sampleCount) return;
    const ms = Math.max(0, ...this.#sources.map((source) => costs.drawingMs(source, CONTENT_KINDS) / source.period));
    this.#timesMs = [...this.#timesMs, ms].slice(-this.#sampleCount);
  };
}
