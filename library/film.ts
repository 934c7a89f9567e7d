// Plays a film as a pipeline: later steps are read, and the next frames drawn, while the caller uses a frame.
import { setTimeout as sleep } from 'node:timers/promises';
import { abortable } from '../common/abort.ts';
import type { Frame } from './frame.ts';

export interface FilmSource {
  /** The frames to draw. */
  indices: Iterable<number>;
  framesInFlight(): number;
  /** Frames are given out no faster than this. */
  fps?: number;
  /** How many frames past those in flight to read ahead for. */
  readAhead: number;
  /** Starts to read a frame's step, and keeps it until `needed` settles. */
  prefetch(index: number, needed: Promise<void>): void;
  draw(index: number): Promise<Frame>;
  signal?: AbortSignal;
}

interface QueuedFrame {
  index: number;
  /** Ends the hold on its prefetched step. */
  release: () => void;
}

export function* frameIndices(count: number, skip?: (index: number) => boolean): Generator<number> {
  for (let index = 0; index < count; index++) if (!skip?.(index)) yield index;
}

export async function* playFilm(film: FilmSource): AsyncGenerator<Frame, void> {
  const indices = film.indices[Symbol.iterator]();
  const queued: QueuedFrame[] = [];
  const inFlight: Promise<Frame>[] = [];

  const fillQueue = (): void => {
    while (queued.length <= film.readAhead) {
      const { done, value: index } = indices.next();
      if (done) return;
      const entry = { index, release: () => {} };
      if (film.readAhead > 0) film.prefetch(index, new Promise((resolve) => (entry.release = resolve)));
      queued.push(entry);
    }
  };
  const startDraws = (): void => {
    while (inFlight.length < film.framesInFlight()) {
      fillQueue();
      const next = queued.shift();
      if (!next) return;
      const frame = film.draw(next.index);
      // This also keeps a failure from going unhandled while earlier frames are still awaited.
      frame.then(next.release, next.release);
      inFlight.push(frame);
    }
  };

  let dueMs = 0;
  try {
    for (startDraws(); inFlight.length > 0;) {
      const frame = await inFlight[0];
      if (dueMs > performance.now()) await abortable(sleep(dueMs - performance.now()), film.signal);
      dueMs = performance.now() + Math.max(film.fps ? 1000 / film.fps : 0, frame.plan.intervalMs ?? 0);
      void inFlight.shift();
      startDraws();
      yield frame;
    }
  } finally {
    for (const { release } of queued) release();
  }
}
