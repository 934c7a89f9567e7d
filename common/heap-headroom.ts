// V8 counts a buffer that is new to a thread against that thread's heap limit, and lets a small, quiet heap grow by only
// 8 MB. Every frame brings such buffers: the picture that the user keeps, a range that the GPU has mapped, a tile from
// another thread. So V8 would run a full garbage collection every frame or two, which costs more than the frames do.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import type { Worker } from 'node:worker_threads';

/** It leaves a heap of 15 MB room for the buffers of a few frames, which minor collections then free. */
const GROWTH_PERCENT = 400;
/** A larger heap is left to V8, since that much growth would cost real memory. */
const SMALL_HEAP_BYTES = 48 * 2 ** 20;

let isRaised = false;

/** The setting is the whole process's, so call this from the thread with the largest heap, for each frame. */
export function keepHeapHeadroom(): void {
  const isSmall = getHeapStatistics().used_heap_size < SMALL_HEAP_BYTES;
  if (isSmall !== isRaised) setFlagsFromString(`--heap-growing-percent=${isSmall ? GROWTH_PERCENT : 0}`);
  isRaised = isSmall;
}

/**
 * Starts a thread whose heap is nearly always small. V8's memory reducer would take its drawing for idleness, and run
 * three full collections that free next to nothing. Threads that start later get the reducer again.
 */
export function startWithoutMemoryReducer(start: () => Worker): Worker {
  setFlagsFromString('--no-memory-reducer');
  return start().once('online', () => setFlagsFromString('--memory-reducer'));
}
