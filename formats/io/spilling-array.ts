// An array of records, such as vertices, in bounded memory: a direct-mapped cache over a temporary file.
import { randomUUID } from 'node:crypto';
import { closeSync, mkdirSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from '../../common/cache-folder.ts';
import { messageOf, StorageError } from '../../common/errors.ts';

/** Blocks are small, so that a file whose faces jump about costs one short read a corner. */
const BLOCK_BITS = 8;
const BLOCK_RECORDS = 1 << BLOCK_BITS;
const RESIDENT_BLOCKS = 1 << 13;

/** Enough resident blocks for so many records, up to the limit. A scene may have thousands of small files. */
export const residentBlocksFor = (records: number): number =>
  Math.min(RESIDENT_BLOCKS, 2 ** Math.ceil(Math.log2(1 + records / BLOCK_RECORDS)));

export class SpillingArray {
  length = 0;
  /** The resident blocks. Block b can only be in slot b modulo the number of slots. */
  readonly values: Float64Array;
  readonly #width: number;
  readonly #blockInSlot: Int32Array;
  readonly #isUnsaved: Uint8Array;
  #file: number | undefined;

  /** `width` is the numbers in a record. `residentBlocks` is a power of two. */
  constructor(width: number, residentBlocks: number) {
    this.#width = width;
    this.values = new Float64Array(residentBlocks * BLOCK_RECORDS * width);
    this.#blockInSlot = Int32Array.from({ length: residentBlocks }, (_, slot) => slot);
    this.#isUnsaved = new Uint8Array(residentBlocks);
  }

  /** Adds a record, and says where in `values` to write it. */
  add(): number {
    const at = this.locate(this.length);
    this.#isUnsaved[(this.length++ >>> BLOCK_BITS) & (this.#isUnsaved.length - 1)] = 1;
    return at;
  }

  /** Where in `values` a record is, until the next call. */
  locate(index: number): number {
    const block = index >>> BLOCK_BITS;
    const slot = block & (this.#blockInSlot.length - 1);
    if (this.#blockInSlot[slot] !== block) this.#swapIn(block, slot);
    return (slot * BLOCK_RECORDS + (index & (BLOCK_RECORDS - 1))) * this.#width;
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
  }

  #swapIn(block: number, slot: number): void {
    const bytes = BLOCK_RECORDS * this.#width * Float64Array.BYTES_PER_ELEMENT;
    try {
      const file = (this.#file ??= openScratchFile());
      if (this.#isUnsaved[slot]) {
        const written = writeSync(file, this.values, slot * bytes, bytes, this.#blockInSlot[slot] * bytes);
        if (written < bytes) throw new Error('the disk is full');
      }
      if (block * BLOCK_RECORDS < this.length) readSync(file, this.values, slot * bytes, bytes, block * bytes);
    } catch (error) {
      throw new StorageError(`cannot keep a temporary file in ${cacheFolder()}: ${messageOf(error)}`);
    }
    this.#blockInSlot[slot] = block;
    this.#isUnsaved[slot] = 0;
  }
}

/** The file is in the cache folder, since the system's temporary folder is often RAM. It is unlinked at once. */
function openScratchFile(): number {
  mkdirSync(cacheFolder(), { recursive: true, mode: 0o700 });
  const path = join(cacheFolder(), `vertices-${randomUUID()}`);
  const file = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return file;
}
