// V8 counts a new buffer against the limit of its old generation, which for a small heap is some 24 MB away. So a
// program that takes one picture after another gets a full collection every few frames, which costs more than the
// frames do. Collecting the young generation frees the last picture in time, and takes well under a millisecond.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** Small buffers are left to add up to this much. */
const BYTES_BETWEEN_COLLECTIONS = 6 * 2 ** 20;

let collect: ((options: { type: 'minor' }) => void) | undefined;
let bytesSinceCollection = 0;

/** Call it before allocating a large buffer that cannot be pooled, because a user gets to keep it. */
export function collectYoungGarbageBefore(byteCount: number): void {
  if (bytesSinceCollection >= BYTES_BETWEEN_COLLECTIONS) {
    (collect ??= exposeCollector())({ type: 'minor' });
    bytesSinceCollection = 0;
  }
  bytesSinceCollection += byteCount;
}

/** The flag only adds `gc` to contexts that are made while it is set, so the program's own are as they were. */
function exposeCollector(): NonNullable<typeof collect> {
  const wasExposed = 'gc' in globalThis;
  setFlagsFromString('--expose-gc');
  const exposed = runInNewContext('gc') as NonNullable<typeof collect>;
  if (!wasExposed) setFlagsFromString('--no-expose-gc');
  return exposed;
}
