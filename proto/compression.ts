// LZ4 for the parts of messages that cross the network.
import { createRequire } from 'node:module';
import type * as Lz4 from 'lz4-napi';

/** Below this, a part costs less to send than to compress. */
const PART_BYTES_MIN = 4096;
/** A part must shrink by this much for the time that it saves on the network to outweigh LZ4's. */
const SAVING_MIN = 0.3;
/** After a part that did not shrink enough, this many of its kind are sent without trying. */
const SKIPPED_PARTS = 16;

let library: typeof Lz4 | undefined;
/** A run on one host never loads it. */
const lz4 = (): typeof Lz4 => (library ??= createRequire(import.meta.url)('lz4-napi') as typeof Lz4);

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** Compresses the parts on one link that shrink well. Flat colour does; the depth of a curved surface does not. */
export class Compressor {
  readonly #toSkip = new Map<string, number>();

  /** The compressed bytes, if they save enough. Parts of one `kind` are expected to be alike. */
  compress(kind: string, part: Uint8Array): Uint8Array | undefined {
    if (part.length < PART_BYTES_MIN) return undefined;
    const toSkip = this.#toSkip.get(kind) ?? 0;
    const smaller = toSkip > 0 ? undefined : lz4().compressSync(asBuffer(part));
    if (smaller && smaller.length <= part.length * (1 - SAVING_MIN)) return smaller;
    this.#toSkip.set(kind, toSkip > 0 ? toSkip - 1 : SKIPPED_PARTS);
    return undefined;
  }
}

export function decompress(block: Uint8Array, bytesMax: number): Uint8Array {
  const bytes = asBuffer(block).readUInt32LE(0);
  if (bytes > bytesMax) throw new RangeError(`a part would expand to ${bytes} bytes`);
  return lz4().uncompressSync(block);
}
