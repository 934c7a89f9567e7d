// Frames in order, with several on their way at once.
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
  prefetch(index: number, needed: Promise<void>): void;
  draw(index: number): Promise<Frame>;
  signal?: AbortSignal;
}

interface Coming {
  index: number;
  letGo: () => void;
}

export function* frameIndices(count: number, skip?: (index: number) => boolean): Generator<number> {
  for (let index = 0; index < count; index++) if (!skip?.(index)) yield index;
}

export async function* playFilm(film: FilmSource): AsyncGenerator<Frame, void> {
  const indices = film.indices[Symbol.iterator]();
  const coming: Coming[] = [];
  const flying: Promise<Frame>[] = [];

  const lookAhead = (): void => {
    while (coming.length <= film.readAhead) {
      const { done, value: index } = indices.next();
      if (done) return;
      const entry = { index, letGo: () => {} };
      if (film.readAhead > 0) film.prefetch(index, new Promise((resolve) => (entry.letGo = resolve)));
      coming.push(entry);
    }
  };
  const launch = (): void => {
    while (flying.length < film.framesInFlight()) {
      lookAhead();
      const next = coming.shift();
      if (!next) return;
      const frame = film.draw(next.index);
      // This also keeps a failure from going unhandled while earlier frames are still awaited.
      frame.then(next.letGo, next.letGo);
      flying.push(frame);
    }
  };

  let dueMs = 0;
  try {
    for (launch(); flying.length > 0;) {
      const frame = await flying[0];
      if (dueMs > performance.now()) await abortable(sleep(dueMs - performance.now()), film.signal);
      dueMs = performance.now() + Math.max(film.fps ? 1000 / film.fps : 0, frame.plan.intervalMs ?? 0);
      void flying.shift();
      launch();
      yield frame;
    }
  } finally {
    for (const { letGo } of coming) letGo();
  }
}
