// Each frame allocates one buffer that cannot be pooled: the picture, which the user keeps. V8 counts such buffers
// against its heap's limit, and lets a small, quiet heap grow by only 8 MB. So it would run a full garbage collection
// every few frames, which costs more than those frames do. With more headroom, minor collections free the pictures.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

/** The most that V8 would choose by itself. */
const GROWTH_PERCENT = 300;
/** A larger heap is left to V8, since that much growth would cost real memory. */
const SMALL_HEAP_BYTES = 64 * 2 ** 20;

let isRaised = false;

/** Call it for each frame. */
export function keepHeapHeadroom(): void {
  const isSmall = getHeapStatistics().used_heap_size < SMALL_HEAP_BYTES;
  if (isSmall !== isRaised) setFlagsFromString(`--heap-growing-percent=${isSmall ? GROWTH_PERCENT : 0}`);
  isRaised = isSmall;
}
