// Arrays of which any range can be read from a file, and views that pick from them or combine them.
import { InputError } from '../../common/errors.ts';
import { ByteReader } from './byte-reader.ts';
import { allocateLike, byteSize, decodeOwnedNumbers, type NumberArray, type NumberType } from './numbers.ts';

/** An array of any shape, taken as one run of numbers with the last axis fastest. */
export interface FileArray {
  /** The file and the array's name in it, for messages. */
  label: string;
  type: NumberType;
  length: number;
  /** How many numbers are best read at once, if not `BATCH_LENGTH`. */
  batchLength?: number;
  /** Returns a new array. The range must lie within `length`; `sliceArray` checks one that a file gives. */
  read(start: number, count: number): NumberArray;
}

export interface ShapedArray extends FileArray {
  shape: number[];
}

export const BATCH_LENGTH = 1 << 20;
/** Reading this many numbers that are not needed takes about as long as starting another read. */
const GAP_LENGTH_MAX = 1 << 15;

export const product = (factors: readonly number[]): number => factors.reduce((a, b) => a * b, 1);

export const readWhole = (array: FileArray): NumberArray => array.read(0, array.length);

export function* readBatches(array: FileArray): Generator<NumberArray> {
  const { length, batchLength = BATCH_LENGTH } = array;
  for (let start = 0; start < length; start += batchLength)
    yield array.read(start, Math.min(batchLength, length - start));
}

/** A range of an array. One that does not fit is refused. */
export function sliceArray(array: FileArray, start: number, length: number): FileArray {
  if (![start, length].every((value) => Number.isSafeInteger(value) && value >= 0) || start + length > array.length) {
    throw new InputError(
      `${array.label} has ${array.length} values, but ${length} from number ${start} on are called for`,
    );
  }
  return { ...array, length, read: (from, count) => array.read(start + from, count) };
}

export const valueAt = (array: FileArray, index: number): number => sliceArray(array, index, 1).read(0, 1)[0];

/** The tuples at `count` rising indices. They are read in batches that pass over large gaps. */
export function gatherTuples(array: FileArray, width: number, count: number, indexAt: (at: number) => number) {
  const span = (array.batchLength ?? BATCH_LENGTH) / width;
  let result: NumberArray | undefined;
  for (let at = 0; at < count;) {
    const first = indexAt(at);
    let end = at + 1;
    while (end < count && indexAt(end) - first < span && (indexAt(end) - indexAt(end - 1)) * width < GAP_LENGTH_MAX)
      end++;
    const batch = readWhole(sliceArray(array, first * width, (indexAt(end - 1) + 1 - first) * width));
    result ??= allocateLike(batch, count * width);
    for (; at < end; at++) {
      const from = (indexAt(at) - first) * width;
      for (let k = 0; k < width; k++) result[at * width + k] = batch[from + k];
    }
  }
  return result ?? new Float32Array();
}

/** Makes tuples of `width` numbers from arrays that hold `columnWidth` of them each. Numbers left over are 0. */
export function interleave(columns: FileArray[], width: number, columnWidth = 1): FileArray {
  const tuples = Math.floor(columns[0].length / columnWidth);
  const type = columns.every((column) => column.type === 'float32') ? 'float32' : 'float64';
  const read = (start: number, count: number): NumberArray => {
    const [first, end] = [Math.floor(start / width), Math.ceil((start + count) / width)];
    const result = new (type === 'float32' ? Float32Array : Float64Array)((end - first) * width);
    for (const [number, column] of columns.entries()) {
      const values = readWhole(sliceArray(column, first * columnWidth, (end - first) * columnWidth));
      for (let k = 0; k < columnWidth; k++) {
        for (let at = k, to = number * columnWidth + k; at < values.length; at += columnWidth, to += width) {
          result[to] = values[at];
        }
      }
    }
    return result.subarray(start - first * width).subarray(0, count);
  };
  return { label: columns[0].label, type, length: tuples * width, read };
}

export interface RawLayout {
  path: string;
  offset: number;
  type: NumberType;
  littleEndian: boolean;
}

export function readBytes(path: string, offset: number, count: number): Buffer<ArrayBuffer> {
  const reader = new ByteReader({ path, offset, line: 0 });
  try {
    return reader.take(count);
  } finally {
    reader.close();
  }
}

/** Numbers that lie end to end in a binary file. */
export const rawArray = (
  label: string,
  length: number,
  { path, offset, type, littleEndian }: RawLayout,
): FileArray => ({
  label,
  type,
  length,
  read: (start, count) =>
    decodeOwnedNumbers(readBytes(path, offset + start * byteSize(type), count * byteSize(type)), type, littleEndian),
});
