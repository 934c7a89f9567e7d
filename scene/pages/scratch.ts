// Room for data between the passes of a build: memory while there is little of it, and a temporary file after that.
import { bytesOf } from '../../common/collections.ts';
import { randomUUID } from 'node:crypto';
import { closeSync, mkdirSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { join } from 'node:path';

const MEMORY_BYTES_MAX = 24 << 20;
/** Up to here, a loop copies faster than a view can be made. */
const LOOP_WORDS_MAX = 48;

/** One write may take only some of the bytes, as when the disk fills up; the next then reports the cause. */
export function writeAll(descriptor: number, bytes: Uint8Array, position: number): void {
  for (let done = 0; done < bytes.length;) {
    done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
  }
}

/** Bytes that are kept in memory, or their position in the file. */
type Stored = Uint8Array | number;

export class Scratch {
  readonly #folder: string;
  readonly #guard: (write: () => void) => void;
  #descriptor: number | undefined;
  #fileBytes = 0;
  #memoryBytes = 0;

  /** `guard` runs every write, and explains its failure. */
  constructor(folder: string, guard: (write: () => void) => void) {
    this.#folder = folder;
    this.#guard = guard;
  }

  store(bytes: Uint8Array): Stored {
    if (this.#memoryBytes + bytes.length <= MEMORY_BYTES_MAX) {
      this.#memoryBytes += bytes.length;
      return bytes.slice();
    }
    const position = this.#fileBytes;
    this.#guard(() => writeAll(this.#file(), bytes, position));
    this.#fileBytes += bytes.length;
    return position;
  }

  load(stored: Stored, offset: number, into: Uint8Array): void {
    if (typeof stored === 'number') readSync(this.#file(), into, 0, into.length, stored + offset);
    else into.set(stored.subarray(offset, offset + into.length));
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
  }

  /** The file is unlinked at once, so that even a killed process leaves nothing behind. */
  #file(): number {
    if (this.#descriptor === undefined) {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      const path = join(this.#folder, `scratch-${randomUUID()}`);
      this.#descriptor = openSync(path, 'wx+', 0o600);
      unlinkSync(path);
    }
    return this.#descriptor;
  }
}

/** Bytes that are appended in chunks, and read back from any offset. */
export class Spool {
  readonly #scratch: Scratch;
  readonly #chunks: Stored[] = [];
  /** Where each chunk starts, and where the last one ends. */
  readonly #starts = [0];

  constructor(scratch: Scratch) {
    this.#scratch = scratch;
  }

  get bytes(): number {
    return this.#starts[this.#chunks.length];
  }

  append(data: ArrayBufferView): void {
    if (data.byteLength === 0) return;
    const end = this.bytes + data.byteLength;
    this.#chunks.push(this.#scratch.store(bytesOf(data)));
    this.#starts.push(end);
  }

  /** Fills `into` from a byte offset, and returns it. */
  read<View extends ArrayBufferView>(offset: number, into: View): View {
    const target = bytesOf(into);
    for (let chunk = this.#chunkAt(offset), done = 0; done < target.length; chunk++) {
      const end = Math.min(target.length, this.#starts[chunk + 1] - offset);
      this.#scratch.load(this.#chunks[chunk], offset + done - this.#starts[chunk], target.subarray(done, end));
      done = end;
    }
    return into;
  }

  #chunkAt(offset: number): number {
    let [low, high] = [0, this.#chunks.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.#starts[middle] <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

/** A spool of 32-bit words that are added a few at a time. */
export class WordSpool {
  readonly #spool: Spool;
  readonly #buffer: Int32Array;
  #filled = 0;

  constructor(scratch: Scratch, bufferWords: number) {
    this.#spool = new Spool(scratch);
    this.#buffer = new Int32Array(bufferWords);
  }

  get words(): number {
    return this.#spool.bytes / 4 + this.#filled;
  }

  push(word: number): void {
    if (this.#filled === this.#buffer.length) this.#flush();
    this.#buffer[this.#filled++] = word;
  }

  copy(source: Int32Array, from: number, to: number): void {
    const buffer = this.#buffer;
    if (this.#filled + to - from > buffer.length) this.#flush();
    if (to - from > buffer.length) return this.#spool.append(source.subarray(from, to));
    if (to - from > LOOP_WORDS_MAX) buffer.set(source.subarray(from, to), this.#filled);
    else for (let word = from, at = this.#filled; word < to; word++) buffer[at++] = source[word];
    this.#filled += to - from;
  }

  read(firstWord = 0, into: Int32Array = new Int32Array(this.words)): Int32Array {
    this.#flush();
    return this.#spool.read(firstWord * 4, into);
  }

  #flush(): void {
    this.#spool.append(this.#buffer.subarray(0, this.#filled));
    this.#filled = 0;
  }
}
