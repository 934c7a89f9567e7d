// How a volume's values are stored in 32-bit floats, where they cannot be stored as they are.
import type { ValueRange } from './value-range.ts';

/** A value is stored as (value - offset) × scale. */
export interface SampleEncoding {
  offset: number;
  scale: number;
}

export const PLAIN_ENCODING: SampleEncoding = { offset: 0, scale: 1 };

/** Values this many times larger than their differences, such as time stamps, are counted from the least of them. */
const OFFSET_RATIO = 256;
/** Magnitudes are kept within 2 to this power and its inverse, which leaves shaders room to compute with them. */
const EXPONENT_MAX = 60;

/** `core` is the range without outliers. */
export function chooseEncoding(range: ValueRange, [low, high]: ValueRange): SampleEncoding {
  const offset = high > low && Math.abs(low) > OFFSET_RATIO * (high - low) ? low : 0;
  const exponent = Math.ceil(Math.log2(Math.max(...range.map((value) => Math.abs(value - offset))) || 1));
  return { offset, scale: Math.abs(exponent) > EXPONENT_MAX ? 2 ** Math.min(EXPONENT_MAX - exponent, 1000) : 1 };
}

export const encodeSample = (value: number, { offset, scale }: SampleEncoding): number => (value - offset) * scale;
export const decodeSample = (stored: number, { offset, scale }: SampleEncoding): number => stored / scale + offset;

/** The value of a packed colour (see `VolumeHeader.colors`), for the transfer function, is its length as a vector. */
export const colorLengths = (packed: ArrayLike<number>): Float32Array<ArrayBuffer> =>
  new Float32Array(packed).map((color) =>
    color >= 0 ? Math.sqrt((color & 255) ** 2 + ((color >> 8) & 255) ** 2 + (color >> 16) ** 2) : NaN,
  );

/** Values outside the range become NaN. */
export function encodeFloats(values: ArrayLike<number>, [low, high]: number[], { offset, scale }: SampleEncoding) {
  const floats = new Float32Array(values.length);
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    floats[at] = value >= low && value <= high ? (value - offset) * scale : NaN;
  }
  return floats;
}
