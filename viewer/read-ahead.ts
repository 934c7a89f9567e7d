// While a browser plays a sequence, workers read the steps that it is about to ask for.
import type { Cluster } from '../library/index.ts';

const STEPS_AHEAD = 4;

export class ReadAhead {
  readonly #cluster: Pick<Cluster, 'scene' | 'readAhead'>;
  readonly #held = new Map<number, AbortController>();
  #step = NaN;

  constructor(cluster: Pick<Cluster, 'scene' | 'readAhead'>) {
    this.#cluster = cluster;
  }

  /** It reads ahead only while the steps come in order, as they do in play. Playing wraps round after the last step. */
  follow(step: number): void {
    if (step === this.#step) return;
    const count = this.#cluster.scene.stepCount;
    const isPlaying = step === (this.#step + 1) % count;
    this.#step = step;
    this.#hold(isPlaying ? Array.from({ length: STEPS_AHEAD + 1 }, (_, ahead) => (step + ahead) % count) : []);
  }

  close(): void {
    this.#hold([]);
  }

  #hold(steps: number[]): void {
    for (const [step, holder] of this.#held) {
      if (steps.includes(step)) continue;
      holder.abort();
      this.#held.delete(step);
    }
    for (const step of steps) {
      if (this.#held.has(step)) continue;
      const holder = new AbortController();
      this.#held.set(step, holder);
      this.#cluster.readAhead(step, holder.signal);
    }
  }
}
