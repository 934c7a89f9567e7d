// A window that slides over a file, so that a reader's memory does not grow with what it reads.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { InputError, messageOf } from '../../common/errors.ts';
import type { AssetSink } from '../sink.ts';

export const WINDOW_BYTES = 1 << 20;
/** Reads start this small and double, so that looking at a header reads little of a large file. */
const FIRST_READ_BYTES = 1 << 12;
/** Node reads less than 2 GiB at a time. */
const READ_BYTES_MAX = 1 << 30;
const LFS_POINTER = 'version https://git-lfs.github.com/spec/';

/** Where something starts in a file. `line` counts from 1, and is 0 where lines mean nothing. */
export interface FilePosition {
  path: string;
  offset: number;
  line: number;
}

export const fileStart = (path: string): FilePosition => ({ path, offset: 0, line: 1 });

export const errorAt = ({ path, offset, line }: FilePosition, cause: string): InputError =>
  new InputError(line > 0 ? `${path}:${line}: ${cause}` : `${path}: at byte ${offset}: ${cause}`);

/** Quotes text from a file for a message: shortened, and without control characters that a terminal would act on. */
export const quote = (text: string): string =>
  `"${(text.length > 80 ? `${text.slice(0, 80)}…` : text).replace(/\p{Cc}/gu, '?')}"`;

function openRegularFile(path: string): { file: number; size: number } {
  try {
    // Opening a named pipe would wait for a writer, so the kind is checked first.
    const status = statSync(path);
    if (!status.isFile()) throw new Error(status.isDirectory() ? 'it is a folder' : 'it is not a regular file');
    return { file: openSync(path, 'r'), size: status.size };
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new InputError(`${path}: ${missing ? 'there is no such file' : `cannot be read: ${messageOf(error)}`}`);
  }
}

export class ByteReader {
  readonly path: string;
  readonly size: number;
  /** The unread bytes are those from `at` to `end`. A zero follows them, which ends any scan of text. */
  readonly bytes: Buffer;
  readonly view: DataView;
  at = 0;
  end = 0;
  line: number;
  readonly #file: number;
  #windowOffset: number;
  #readBytes = FIRST_READ_BYTES;

  constructor({ path, offset, line }: FilePosition) {
    const { file, size } = openRegularFile(path);
    this.path = path;
    this.size = size;
    this.line = line;
    this.#file = file;
    this.#windowOffset = offset;
    this.bytes = Buffer.alloc(Math.min(WINDOW_BYTES, size) + 1);
    this.view = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length);
    if (offset === 0 && this.peek(LFS_POINTER.length) === LFS_POINTER) {
      this.close();
      throw new InputError(`${path}: this is a Git LFS pointer, not the file itself; run "git lfs pull" to get it`);
    }
  }

  get offset(): number {
    return this.#windowOffset + this.at;
  }

  get remaining(): number {
    return this.size - this.offset;
  }

  get position(): FilePosition {
    return { path: this.path, offset: this.offset, line: this.line };
  }

  error(cause: string): InputError {
    return errorAt(this.position, cause);
  }

  /** Brings `count` bytes into the window, and says whether the file has that many. */
  has(count: number): boolean {
    if (this.end - this.at >= count) return true;
    if (this.#windowOffset + this.end >= this.size) return false;
    this.bytes.copyWithin(0, this.at, this.end);
    this.#windowOffset += this.at;
    this.end -= this.at;
    this.at = 0;
    while (this.end < count) {
      const room = Math.min(this.bytes.length - 1 - this.end, Math.max(count - this.end, this.#readBytes));
      this.#readBytes = Math.min(2 * this.#readBytes, WINDOW_BYTES);
      const got = readSync(this.#file, this.bytes, this.end, room, this.#windowOffset + this.end);
      if (got === 0) break;
      this.end += got;
    }
    this.bytes[this.end] = 0;
    return this.end >= count;
  }

  need(count: number): void {
    if (!this.has(count)) throw this.error('the file is cut off');
  }

  /** Refuses at once a header that claims more than the rest of the file can hold. */
  expect(bytes: number, what: string): void {
    if (bytes <= this.remaining) return;
    const left = Math.max(0, this.remaining);
    throw this.error(`the file is cut off, or its header is wrong: ${what} cannot fit in the ${left} bytes left`);
  }

  /** Up to `count` of the next bytes, one character each, which stay unread. */
  peek(count: number): string {
    this.has(count);
    return this.bytes.toString('latin1', this.at, Math.min(this.end, this.at + count));
  }

  skip(count: number): void {
    if (count <= this.end - this.at) {
      this.at += count;
      return;
    }
    this.#windowOffset = this.offset + count;
    this.#readBytes = FIRST_READ_BYTES;
    this.at = this.end = this.bytes[0] = 0;
  }

  /** A copy of the next bytes. */
  take(count: number): Buffer<ArrayBuffer> {
    this.expect(count, `${count} bytes of data`);
    const copy = Buffer.alloc(count);
    for (let filled = 0; filled < count;) {
      // What is left of a long run is read past the window.
      const isDirect = this.at === this.end && count - filled >= WINDOW_BYTES;
      const got = isDirect
        ? readSync(this.#file, copy, filled, Math.min(count - filled, READ_BYTES_MAX), this.offset)
        : 0;
      if (got === 0) this.need(1);
      const copied = got || this.bytes.copy(copy, filled, this.at, this.end);
      this.skip(copied);
      filled += copied;
    }
    return copy;
  }

  /** Copies of the next `count` bytes, a window at a time. */
  *chunks(count = this.remaining): Generator<Buffer> {
    for (let left = count; left > 0; left -= WINDOW_BYTES) yield this.take(Math.min(left, WINDOW_BYTES));
  }

  close(): void {
    closeSync(this.#file);
  }
}

/** Runs `use` and then closes the reader, whatever happens. */
export async function withReader<S extends ByteReader, T>(reader: S, use: (reader: S) => T | Promise<T>): Promise<T> {
  try {
    return await use(reader);
  } finally {
    reader.close();
  }
}

/** Yields what `use` makes of a reader, which is open only from the first item until the caller stops. */
export async function* streamFrom<S extends ByteReader, T>(
  open: () => S,
  use: (reader: S) => Iterable<T> | AsyncIterable<T>,
): AsyncGenerator<T> {
  const reader = open();
  try {
    yield* use(reader);
  } finally {
    reader.close();
  }
}

/** Reads are synchronous, which is fastest. So readers call this between batches, to let timers and cancellation run. */
export async function reportProgress(sink: Pick<AssetSink, 'progress'>, fraction: number): Promise<void> {
  await nextTurn();
  sink.progress(Math.min(1, fraction));
}
