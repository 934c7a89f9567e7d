// The number types of binary formats, and runs of numbers that arrive a batch at a time.
import { endianness } from 'node:os';
import { errorAt, type FilePosition } from './byte-reader.ts';
import type { TextReader } from './text-reader.ts';

const ARRAYS = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  // 64-bit integers become doubles, which hold any index or count exactly.
  int64: Float64Array,
  uint64: Float64Array,
  float32: Float32Array,
  float64: Float64Array,
};
const TEXT_BATCH = 1 << 16;

export type NumberType = keyof typeof ARRAYS;
export type NumberArray = InstanceType<(typeof ARRAYS)[NumberType]>;
export type Batches<T> = Iterable<T> | AsyncIterable<T>;

export const byteSize = (type: NumberType): number => ARRAYS[type].BYTES_PER_ELEMENT;
export const isFloat = (type: NumberType): boolean => type === 'float32' || type === 'float64';
const allocate = (type: NumberType, count: number): NumberArray => new ARRAYS[type](count);
export const allocateLike = (model: NumberArray, count: number): NumberArray =>
  new (model.constructor as new (length: number) => NumberArray)(count);

/** Maps a format's own names of number types, given as comma-separated lists, to ours. */
export function typeNames(names: Partial<Record<NumberType, string>>): ReadonlyMap<string, NumberType> {
  const types = Object.keys(ARRAYS) as NumberType[];
  return new Map(types.flatMap((type) => [type, ...(names[type]?.split(',') ?? [])].map((name) => [name, type])));
}

export function numberAt(view: DataView, at: number, type: NumberType, littleEndian: boolean): number {
  switch (type) {
    case 'float32':
      return view.getFloat32(at, littleEndian);
    case 'uint8':
      return view.getUint8(at);
    case 'int32':
      return view.getInt32(at, littleEndian);
    case 'uint32':
      return view.getUint32(at, littleEndian);
    case 'float64':
      return view.getFloat64(at, littleEndian);
    case 'int8':
      return view.getInt8(at);
    case 'int16':
      return view.getInt16(at, littleEndian);
    case 'uint16':
      return view.getUint16(at, littleEndian);
    case 'int64':
    case 'uint64': {
      const [low, high] = littleEndian ? [at, at + 4] : [at + 4, at];
      const upper = type === 'int64' ? view.getInt32(high, littleEndian) : view.getUint32(high, littleEndian);
      return upper * 2 ** 32 + view.getUint32(low, littleEndian);
    }
  }
}

/** Decodes in place. `bytes` must be the whole of a buffer that nothing else uses. */
export function decodeOwnedNumbers(
  bytes: Uint8Array<ArrayBuffer>,
  type: NumberType,
  littleEndian: boolean,
): NumberArray {
  const size = byteSize(type);
  const numbers = new ARRAYS[type](bytes.buffer, 0, Math.floor(bytes.length / size));
  if (type === 'int64' || type === 'uint64') {
    const view = new DataView(bytes.buffer);
    for (let i = 0; i < numbers.length; i++) numbers[i] = numberAt(view, i * size, type, littleEndian);
  } else if (littleEndian !== (endianness() === 'LE')) {
    const stored = Buffer.from(bytes.buffer, 0, numbers.byteLength);
    if (size === 2) stored.swap16();
    if (size === 4) stored.swap32();
    if (size === 8) stored.swap64();
  }
  return numbers;
}

export const decodeNumbers = (bytes: Uint8Array, type: NumberType, littleEndian: boolean): NumberArray =>
  decodeOwnedNumbers(new Uint8Array(bytes), type, littleEndian);

export interface BinaryLayout {
  type: NumberType;
  littleEndian: boolean;
  count: number;
  /** Bytes to pass over before the first number. */
  skip?: number;
}

/** The numbers in chunks of bytes that may end anywhere. The chunks are read to their end only if they are needed. */
export async function* binaryNumbers(
  chunks: Batches<Uint8Array>,
  { type, littleEndian, count, skip = 0 }: BinaryLayout,
  place: FilePosition,
): AsyncGenerator<NumberArray> {
  const size = byteSize(type);
  let left = count;
  let carried: Uint8Array = new Uint8Array(0);
  for await (const chunk of chunks) {
    // One more chunk is asked for after the last number, so that a checksum at the end of the data is verified.
    if (left === 0) return;
    const bytes = carried.length > 0 ? Buffer.concat([carried, chunk]) : chunk.subarray(skip);
    skip = Math.max(0, skip - chunk.length);
    const whole = Math.min(left, Math.floor(bytes.length / size));
    carried = bytes.subarray(whole * size);
    left -= whole;
    if (whole > 0) yield decodeNumbers(bytes.subarray(0, whole * size), type, littleEndian);
  }
  if (left > 0) throw errorAt(place, `the data is cut off after ${count - left} of ${count} values`);
}

/** Decimals keep every digit that was written, whatever precision the file declares. */
export function* textNumbers(reader: TextReader, type: NumberType, count: number): Generator<NumberArray> {
  reader.expect(2 * count - 1, `${count} values`);
  for (let left = count; left > 0; left -= TEXT_BATCH) {
    const batch = allocate(isFloat(type) ? 'float64' : type, Math.min(left, TEXT_BATCH));
    for (let i = 0; i < batch.length; i++) batch[i] = reader.number();
    yield batch;
  }
}

/** The length of each tuple of `components` numbers; a lone number keeps its sign. */
export async function* magnitudes(batches: Batches<NumberArray>, components: number): AsyncGenerator<NumberArray> {
  if (components === 1) return yield* batches;
  let [sum, seen] = [0, 0];
  for await (const batch of batches) {
    const lengths = new Float32Array(Math.floor((seen + batch.length) / components));
    for (let i = 0, tuple = 0; i < batch.length; i++) {
      sum += batch[i] * batch[i];
      if (++seen < components) continue;
      lengths[tuple++] = Math.sqrt(sum);
      sum = seen = 0;
    }
    yield lengths;
  }
}

/** Joins batches that hold exactly `count` numbers. */
export async function collect(batches: Batches<NumberArray>, count: number): Promise<NumberArray> {
  let all: NumberArray | undefined;
  let filled = 0;
  for await (const batch of batches) {
    // Memory is taken only after the first batch, by when the count has been checked against the file's size.
    all ??= allocateLike(batch, count);
    all.set(batch, filled);
    filled += batch.length;
  }
  return all ?? new Float32Array(0);
}
