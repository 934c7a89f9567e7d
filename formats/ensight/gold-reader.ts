// The lines and numbers of EnSight Gold's geometry and variable files, as text, C binary or Fortran binary.
import type { InputError } from '../../common/errors.ts';
import { WINDOW_BYTES, type FilePosition } from '../io/byte-reader.ts';
import { decodeNumbers, type NumberArray } from '../io/numbers.ts';
import { TextReader } from '../io/text-reader.ts';
import type { StepFile } from './case-file.ts';

const LINE_BYTES = 80;
/** Fortran puts the length of each record before and after it. */
const MARKER_BYTES = 4;
const PART_NUMBER_MAX = 0xffff;
const STEP_START = /BEGIN TIME STEP/i;

export interface GoldEncoding {
  kind: 'text' | 'c' | 'fortran';
  /** Absent until the first part number has shown it. */
  littleEndian?: boolean;
}

export interface GoldPosition extends FilePosition {
  /** In a Fortran file, the bytes left of the record that this is in. */
  recordLeft?: number;
}

export class GoldReader {
  readonly encoding: GoldEncoding;
  readonly #reader: TextReader;
  #recordLeft: number;
  /** In text, whether numbers have been read from the current line. */
  #isMidLine = false;

  /** Without an encoding, the position must be the start of a geometry file, which says its own. */
  constructor(position: GoldPosition, encoding?: GoldEncoding) {
    this.#reader = new TextReader(position);
    this.#recordLeft = position.recordLeft ?? 0;
    this.encoding = encoding ?? this.#detectEncoding();
    if (this.encoding.kind !== 'text') this.#reader.line = 0;
  }

  get position(): GoldPosition {
    return { ...this.#reader.position, recordLeft: this.#recordLeft };
  }

  error(cause: string): InputError {
    return this.#reader.error(cause);
  }

  close(): void {
    this.#reader.close();
  }

  /** The next line, which may be blank. */
  line(): string {
    const reader = this.#reader;
    if (this.encoding.kind !== 'text') return this.#take(LINE_BYTES).toString().split('\0')[0].trim();
    reader.refuseUtf16();
    if (this.#isMidLine) reader.skipLine();
    this.#isMidLine = false;
    reader.need(1);
    const line = reader.restOfLine();
    reader.skipLine();
    return line;
  }

  /** The words of the next line of keywords, in lower case. None at the end of the file or the step. */
  keywords(): string[] {
    const reader = this.#reader;
    const isText = this.encoding.kind === 'text';
    // A binary file may end with a blank line, or with a line feed.
    const isAtEnd = isText
      ? !reader.more()
      : reader.remaining <= LINE_BYTES && !/[^\s\0]/.test(reader.peek(LINE_BYTES));
    this.#isMidLine = false;
    const line = isAtEnd ? 'end time step' : this.line().toLowerCase();
    return /^end\s+time\s+step/.test(line) ? [] : line.split(/\s+/);
  }

  /** Nothing states the byte order of a C binary file, but a part's number is small. */
  partNumber(): number {
    if (this.encoding.kind === 'text') return this.count('parts');
    const bytes = this.#take(4);
    this.encoding.littleEndian ??= bytes.readUInt32LE() <= PART_NUMBER_MAX;
    return this.encoding.littleEndian ? bytes.readInt32LE() : bytes.readInt32BE();
  }

  count(what: string): number {
    const [value] = this.numbers('int32', 1);
    if (value < 0) throw this.error(`${value} is not a number of ${what}`);
    return value;
  }

  numbers(type: 'int32' | 'float32', count: number): NumberArray {
    this.#expect(count);
    if (this.encoding.kind !== 'text')
      return decodeNumbers(this.#take(4 * count), type, this.encoding.littleEndian ?? true);
    const numbers = type === 'int32' ? new Int32Array(count) : new Float64Array(count);
    // Numbers have fixed widths, so a negative one may touch the one before it.
    for (let at = 0; at < count; at++) numbers[at] = this.#reader.number(true);
    this.#isMidLine ||= count > 0;
    return numbers;
  }

  /** Steps over numbers of either type, and returns where they start. */
  skip(count: number): GoldPosition {
    const { position } = this;
    this.#expect(count);
    if (this.encoding.kind !== 'text') this.#forEachRun(4 * count, (bytes) => this.#reader.skip(bytes));
    else for (let at = 0; at < count; at++) this.#reader.number(true);
    this.#isMidLine ||= count > 0;
    return position;
  }

  /** Moves past the line that opens a step, in a file that holds several. */
  seekStep({ section }: StepFile): void {
    if (section === undefined) return;
    const reader = this.#reader;
    for (let left = section; left >= 0;) {
      const text = reader.peek(WINDOW_BYTES);
      const at = text.search(STEP_START);
      if (at < 0 && text.length === reader.remaining)
        throw this.error(`the file is cut off: it has no step ${section}`);
      reader.skip(at < 0 ? text.length - LINE_BYTES : at + (left-- > 0 ? 1 : 0));
    }
    [reader.line, this.#recordLeft] = [0, LINE_BYTES];
    this.line();
  }

  #detectEncoding(): GoldEncoding {
    const head = this.#reader.peek(LINE_BYTES);
    if (/^c\s+binary/i.test(head)) {
      this.#reader.skip(LINE_BYTES);
      return { kind: 'c' };
    }
    if (!/^fortran\s+binary/i.test(head.slice(MARKER_BYTES))) return { kind: 'text' };
    this.#reader.skip(LINE_BYTES + 2 * MARKER_BYTES);
    return { kind: 'fortran', littleEndian: head.charCodeAt(0) === LINE_BYTES };
  }

  #expect(count: number): void {
    if (!Number.isSafeInteger(count) || count < 0) throw this.error(`there cannot be ${count} values`);
    this.#reader.expect(this.encoding.kind === 'text' ? 2 * count - 1 : 4 * count, `${count} values`);
  }

  #take(bytes: number): Buffer {
    const runs: Buffer[] = [];
    this.#forEachRun(bytes, (length) => runs.push(this.#reader.take(length)));
    return runs.length === 1 ? runs[0] : Buffer.concat(runs);
  }

  /** Calls `consume` for each run of the next bytes that lies between Fortran's markers. */
  #forEachRun(bytes: number, consume: (length: number) => unknown): void {
    if (this.encoding.kind !== 'fortran') return void consume(bytes);
    for (let left = bytes; left > 0;) {
      if (this.#recordLeft === 0) {
        const marker = this.#reader.take(MARKER_BYTES);
        this.#recordLeft = Math.abs(this.encoding.littleEndian ? marker.readInt32LE() : marker.readInt32BE());
        this.#reader.expect(this.#recordLeft + MARKER_BYTES, `a record of ${this.#recordLeft} bytes`);
      }
      const length = Math.min(left, this.#recordLeft);
      consume(length);
      left -= length;
      if ((this.#recordLeft -= length) === 0) this.#reader.skip(MARKER_BYTES);
    }
  }
}

export function withGoldReader<Result>(
  position: GoldPosition,
  encoding: GoldEncoding | undefined,
  use: (reader: GoldReader) => Result,
): Result {
  const reader = new GoldReader(position, encoding);
  try {
    return use(reader);
  } finally {
    reader.close();
  }
}
