// From a DICOM slice's stored bytes to its values, such as Hounsfield units.
import dicomParser from 'dicom-parser';
import { getOrInsert } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import { decodeNumbers, isFloat, type NumberArray, type NumberType } from '../io/numbers.ts';
import { CODECS, type PixelDecoder } from './codecs.ts';
import { IMPLICIT_SYNTAX, PIXEL_DATA, readDicomFile, type DicomFile } from './file.ts';
import type { GridSlice } from './series.ts';
import type { DicomSlice } from './slices.ts';

const BIG_ENDIAN_SYNTAX = `${IMPLICIT_SYNTAX}.2`;
const UNCOMPRESSED_SYNTAXES = ['', '.1', '.1.99', '.2'].map((suffix) => IMPLICIT_SYNTAX + suffix);
const UNSIGNED_TYPES: Partial<Record<number, NumberType>> = { 1: 'uint8', 2: 'uint16', 4: 'uint32' };
const SLICE_PIXELS_MAX = 2 ** 28;

type Decoders = Map<string, Promise<PixelDecoder>>;

/** A frame's compressed bytes, which may be split over several fragments. */
function joinFragments({ dataSet }: DicomFile, { frame, frameCount }: DicomSlice): Buffer {
  const element = dataSet.elements[PIXEL_DATA];
  const { fragments = [], basicOffsetTable = [] } = element;
  const table =
    frameCount === 1 || fragments.length === frameCount
      ? fragments.slice(0, frameCount).map(({ offset }) => offset)
      : basicOffsetTable.length > 0
        ? basicOffsetTable
        : dicomParser.createJPEGBasicOffsetTable(dataSet, element);
  return Buffer.from(dicomParser.readEncapsulatedImageFrame(dataSet, element, frame, table));
}

/** The unsigned words that hold a slice's pixels. */
async function readWords(file: DicomFile, slice: DicomSlice, decoders: Decoders): Promise<NumberArray> {
  const { path, dataSet, transferSyntax } = file;
  const pixels = slice.rows * slice.columns;
  if (pixels > SLICE_PIXELS_MAX) throw new InputError(`${path}: a slice may have at most ${SLICE_PIXELS_MAX} pixels`);
  const damaged = () => new InputError(`${path}: its pixels are cut off or damaged`);
  let bytes: Uint8Array;
  if (UNCOMPRESSED_SYNTAXES.includes(transferSyntax)) {
    const { dataOffset, length } = dataSet.elements[PIXEL_DATA];
    const size = (pixels * slice.bitsAllocated) / 8;
    if (size * slice.frameCount > Math.min(length, dataSet.byteArray.length - dataOffset)) throw damaged();
    bytes = dataSet.byteArray.subarray(dataOffset + slice.frame * size, dataOffset + (slice.frame + 1) * size);
  } else {
    const load = CODECS.get(transferSyntax);
    const name = /^[\d.]{1,64}$/.test(transferSyntax) ? ` ${transferSyntax}` : '';
    if (!load) throw new InputError(`${path}: its transfer syntax${name} is not read; decompress the series first`);
    const decode = await getOrInsert(decoders, transferSyntax, load);
    try {
      bytes = await decode(joinFragments(file, slice), slice);
    } catch {
      throw damaged();
    }
  }
  // A codec may give 8-bit pixels where the file allocates 16.
  const type = UNSIGNED_TYPES[bytes.length / pixels];
  if (!type) throw damaged();
  return decodeNumbers(bytes, type, transferSyntax !== BIG_ENDIAN_SYNTAX);
}

const VALUE_ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  float32: Float32Array,
  float64: Float64Array,
};
export type ValueType = keyof typeof VALUE_ARRAYS;

/** The narrowest type that holds every value that these slices can have. */
export function chooseValueType(slices: DicomSlice[]): ValueType {
  const fits = (min: number, max: number): boolean =>
    slices.every(({ bitsStored, isSigned, slope, intercept }) => {
      const lowest = (isSigned ? -(2 ** (bitsStored - 1)) : 0) + intercept;
      return slope === 1 && Number.isInteger(intercept) && lowest >= min && lowest + 2 ** bitsStored - 1 <= max;
    });
  if (fits(0, 255)) return 'uint8';
  if (fits(0, 65535)) return 'uint16';
  if (fits(-32768, 32767)) return 'int16';
  return slices.some(({ bitsStored }) => bitsStored > 24) ? 'float64' : 'float32';
}

function toValues(words: NumberArray, slice: DicomSlice, type: ValueType): NumberArray {
  const { highBit, bitsStored, isSigned, slope, intercept } = slice;
  // Shifting left and then right drops the unused bits, which may hold overlays, and extends the sign.
  const [left, right] = [31 - highBit, 32 - bitsStored];
  const values = new VALUE_ARRAYS[type](words.length);
  for (let at = 0; at < words.length; at++) {
    const aligned = words[at] << left;
    values[at] = (isSigned ? aligned >> right : aligned >>> right) * slope + intercept;
  }
  return values;
}

function interpolate(from: NumberArray, to: NumberArray, weight: number, type: ValueType): NumberArray {
  const [values, round] = [new VALUE_ARRAYS[type](from.length), isFloat(type) ? Number : Math.round];
  for (let at = 0; at < values.length; at++) values[at] = round(from[at] + weight * (to[at] - from[at]));
  return values;
}

/** The values of each slice in turn. */
export async function* readSliceValues(slices: GridSlice[], type: ValueType): AsyncGenerator<NumberArray> {
  const decoders: Decoders = new Map();
  let file: DicomFile | undefined;
  /** The last two slices, between which several may be interpolated. */
  const recent: { slice: DicomSlice; values: NumberArray }[] = [];
  const read = async (slice: DicomSlice): Promise<NumberArray> => {
    const known = recent.find(({ slice: { path, frame } }) => path === slice.path && frame === slice.frame);
    if (known) return known.values;
    if (file?.path !== slice.path) file = await readDicomFile(slice.path, true);
    if (!file?.dataSet.elements[PIXEL_DATA]) throw new InputError(`${slice.path}: it changed while it was read`);
    const values = toValues(await readWords(file, slice, decoders), slice, type);
    if (recent.push({ slice, values }) > 2) recent.shift();
    return values;
  };
  for (const { slice, next, weight = 0 } of slices) {
    const values = await read(slice);
    yield next ? interpolate(values, await read(next), weight, type) : values;
  }
}
