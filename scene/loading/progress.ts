// One line of progress for all the sources that are opening, whichever processes read their pieces.
import { basename } from 'node:path';
import type { RoundProgress } from '../jobs/runner.ts';

export interface SourceProgress {
  update: (fraction: number, round: RoundProgress) => void;
  end: () => void;
}

export class LoadProgress {
  readonly #report: (message: string, fraction: number) => void;
  /** Sums over the sources since the last time that none was opening. */
  #sums = { sources: 0, opening: 0, reading: 0, done: 0, total: 0, finished: 0 };
  #isShown = false;

  constructor(report: (message: string, fraction: number) => void) {
    this.#report = report;
  }

  /** How many sources are opening, or were while one of those was. */
  get sourceCount(): number {
    return this.#sums.sources;
  }

  start(path: string): SourceProgress {
    const sums = this.#sums;
    let own = { reading: 0, done: 0, total: 0, finished: 0 };
    const set = (next: typeof own): void => {
      for (const name of ['reading', 'done', 'total', 'finished'] as const) sums[name] += next[name] - own[name];
      own = next;
    };
    const report = (fraction: number): void => {
      const verb = sums.reading > 0 ? 'reading' : 'building';
      const count = sums.total > 1 ? ` (${sums.done} of ${sums.total} pieces)` : '';
      this.#isShown = fraction < 1;
      this.#report(`${verb} ${sums.sources > 1 ? 'the scene' : basename(path)}${count}`, fraction);
    };
    sums.sources++;
    sums.opening++;
    set({ reading: 1, done: 0, total: 1, finished: 0 });
    return {
      update: (fraction, { isReading, done, total }) => {
        set({ reading: Number(isReading), done, total, finished: fraction * total });
        report(sums.done === sums.total ? 1 : Math.min(1, sums.finished / sums.total));
      },
      end: () => {
        const isLast = --sums.opening === 0;
        set({ reading: isLast ? own.reading : 0, done: own.total, total: own.total, finished: own.total });
        if (isLast && this.#isShown) report(1);
        if (isLast) this.#sums = { sources: 0, opening: 0, reading: 0, done: 0, total: 0, finished: 0 };
      },
    };
  }
}
