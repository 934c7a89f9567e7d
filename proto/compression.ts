import { createRequire } from 'node:module';
import type * as Lz4 from 'lz4-napi';

/** Below this, a part costs less to send than to look at. */
const PART_BYTES_MIN = 4096;
/** LZ4 runs at a few times the speed of CURVE, so it repays its time on both hosts once it saves about this much. */
const SAVING_MIN = 0.3;
/** How many parts of a sort go as they are after one that did not shrink enough. */
const REST_PARTS = 16;

let library: typeof Lz4 | undefined;
/** A run on one host never loads it. */
const lz4 = (): typeof Lz4 => (library ??= createRequire(import.meta.url)('lz4-napi') as typeof Lz4);

const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** Compresses the parts on one link that repay it. Flat colour does; the depth of a curved surface does not. */
export class Compressor {
  readonly #resting = new Map<string, number>();

  /** The smaller bytes, if they are worth it. Parts of one `sort` are expected to be alike. */
  compress(sort: string, part: Uint8Array): Uint8Array | undefined {
    if (part.length < PART_BYTES_MIN) return undefined;
    const resting = this.#resting.get(sort) ?? 0;
    const smaller = resting > 0 ? undefined : lz4().compressSync(bufferOf(part));
    if (smaller && smaller.length <= part.length * (1 - SAVING_MIN)) return smaller;
    this.#resting.set(sort, resting > 0 ? resting - 1 : REST_PARTS);
    return undefined;
  }
}

export function decompress(block: Uint8Array, bytesMax: number): Uint8Array {
  const bytes = bufferOf(block).readUInt32LE(0);
  if (bytes > bytesMax) throw new RangeError(`a part would expand to ${bytes} bytes`);
  return lz4().uncompressSync(block);
}
