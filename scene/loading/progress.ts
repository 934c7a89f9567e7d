// One line of progress for all the sources that are opening, whichever processes read their pieces.
import { basename } from 'node:path';
import type { RoundProgress } from '../jobs/runner.ts';

export interface SourceProgress {
  update: (fraction: number, round: RoundProgress) => void;
  end: () => void;
}

/** Of one source's current round of jobs, or summed over sources. `finished` also counts the unfinished jobs' shares. */
const noPieces = () => ({ reading: 0, done: 0, total: 0, finished: 0 });

/** The sources that have been opened since the last time that none was opening. */
const newBatch = () => ({ paths: new Set<string>(), openingCount: 0, sums: noPieces(), isShown: false });

export class LoadProgress {
  readonly #report: (message: string, fraction: number) => void;
  #batch = newBatch();

  constructor(report: (message: string, fraction: number) => void) {
    this.#report = report;
  }

  /** How many files are being opened together. */
  get sourceCount(): number {
    return this.#batch.paths.size;
  }

  start(path: string): SourceProgress {
    const batch = this.#batch;
    const { paths, sums } = batch;
    let own = noPieces();
    const set = (next: typeof own): void => {
      for (const name of ['reading', 'done', 'total', 'finished'] as const) sums[name] += next[name] - own[name];
      own = next;
    };
    const report = (fraction: number): void => {
      const verb = sums.reading > 0 ? 'reading' : 'building';
      const count = sums.total > 1 ? ` (${sums.done} of ${sums.total} pieces)` : '';
      batch.isShown = fraction < 1;
      this.#report(`${verb} ${paths.size > 1 ? 'the scene' : basename(path)}${count}`, fraction);
    };
    // A file counts as one piece until its pieces are known. Further sources of that file share its reading.
    if (!paths.has(path)) set({ ...own, reading: 1, total: 1 });
    paths.add(path);
    batch.openingCount++;
    return {
      update: (fraction, { isReading, done, total }) => {
        set({ reading: Number(isReading), done, total, finished: fraction * total });
        report(sums.done === sums.total ? 1 : Math.min(1, sums.finished / sums.total));
      },
      end: () => {
        const isLast = --batch.openingCount === 0;
        set({ reading: isLast ? own.reading : 0, done: own.total, total: own.total, finished: own.total });
        if (isLast && batch.isShown) report(1);
        if (isLast) this.#batch = newBatch();
      },
    };
  }
}
