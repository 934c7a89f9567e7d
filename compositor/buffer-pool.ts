// Memory for the planes of tiles. A fresh buffer for each plane of each frame costs page faults, and V8 answers
// every 64 MB of them with a full garbage collection.

/** Gives a buffer of at least this size, whose contents are arbitrary. */
export type Allocate = (byteCount: number) => ArrayBuffer;

export const allocateFresh: Allocate = (byteCount) => Buffer.allocUnsafeSlow(byteCount).buffer;

/** Smaller buffers are cheaper to allocate than to keep. */
const POOLED_BYTES_MIN = 16 * 1024;
/** A new buffer has this much room, so that it still fits when the tile grows a little. */
const HEADROOM = 1.25;
/** A buffer serves no request that is smaller by more than this factor. */
const WASTE_MAX = 4;
/** A buffer is dropped once this many others' returns have passed without its being used. */
const IDLE_RETURNS_MAX = 8;

export class BufferPool {
  /** Sorted by size. */
  #free: { buffer: ArrayBuffer; returnedAt: number }[] = [];
  #returnCount = 0;

  readonly allocate: Allocate = (byteCount) => {
    if (byteCount < POOLED_BYTES_MIN) return allocateFresh(byteCount);
    const index = this.#free.findIndex(({ buffer }) => buffer.byteLength >= byteCount);
    const fits = index >= 0 && this.#free[index].buffer.byteLength <= WASTE_MAX * byteCount;
    return fits ? this.#free.splice(index, 1)[0].buffer : allocateFresh(Math.ceil(byteCount * HEADROOM));
  };

  /** Takes back buffers that nothing reads or writes any more. */
  release(buffers: readonly ArrayBuffer[]): void {
    const returnedAt = ++this.#returnCount;
    this.#free = [
      ...this.#free.filter((entry) => returnedAt - entry.returnedAt <= IDLE_RETURNS_MAX),
      ...buffers.filter(({ byteLength }) => byteLength >= POOLED_BYTES_MIN).map((buffer) => ({ buffer, returnedAt })),
    ].sort((a, b) => a.buffer.byteLength - b.buffer.byteLength);
  }
}
