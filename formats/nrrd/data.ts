// The numbers of a NRRD file, in its own order, from the file itself or from the data files that it names.
import { quote, streamFrom, type FilePosition } from '../io/byte-reader.ts';
import { DEFLATE_RATIO_MAX, gunzip } from '../io/gunzip.ts';
import { binaryNumbers, byteSize, textNumbers, typeNames } from '../io/numbers.ts';
import type { Batches, BinaryLayout, NumberArray } from '../io/numbers.ts';
import type { SideFiles } from '../io/side-files.ts';
import { TextReader } from '../io/text-reader.ts';
import type { NrrdHeader } from './header.ts';

const TYPES = typeNames({
  int8: 'signed char,char,int8_t',
  uint8: 'uchar,unsigned char,uint8_t',
  int16: 'short,short int,signed short,signed short int,int16_t',
  uint16: 'ushort,unsigned short,unsigned short int,uint16_t',
  int32: 'int,signed int,int32_t',
  uint32: 'uint,unsigned int,uint32_t',
  int64: 'longlong,long long,long long int,signed long long,signed long long int,int64_t',
  uint64: 'ulonglong,unsigned long long,unsigned long long int,uint64_t',
  float32: 'float',
  float64: 'double',
});
const ENCODINGS = new Map<string, DataLayout['encoding']>([
  ['raw', 'raw'],
  ['gzip', 'gzip'],
  ['gz', 'gzip'],
  ['hex', 'hex'],
  ['ascii', 'text'],
  ['text', 'text'],
  ['txt', 'text'],
]);
/** The `byte skip` which says that the samples are the last thing in their file. */
const AT_THE_END = -1;
const DATA_FILES_MAX = 1 << 20;

/** How each data file holds its `count` values. */
interface DataLayout extends BinaryLayout {
  encoding: 'raw' | 'gzip' | 'hex' | 'text';
  lineSkip: number;
  skip: number;
}

function readLayout(header: NrrdHeader, count: number): DataLayout {
  const [typeName, encodingName] = [header.required('type'), header.required('encoding')];
  const type = TYPES.get(typeName.toLowerCase().replace(/\s+/g, ' '));
  if (type === undefined) throw header.error('type', `${quote(typeName)} is not a type of number`);
  const encoding = ENCODINGS.get(encodingName.toLowerCase());
  if (encoding === undefined) {
    throw header.error('encoding', `${quote(encodingName)} is not read; save the file as raw, gzip, ascii or hex`);
  }
  const endian = encoding === 'text' || byteSize(type) === 1 ? 'little' : header.required('endian').toLowerCase();
  if (endian !== 'little' && endian !== 'big') throw header.error('endian', 'expected "little" or "big"');
  const [lineSkip, skip] = ['line skip', 'byte skip'].map((name) => {
    const [value = 0] = header.numbers(name);
    const least = name === 'byte skip' && encoding === 'raw' ? AT_THE_END : 0;
    if (!Number.isSafeInteger(value) || value < least) throw header.error(name, `${value} cannot be skipped`);
    return value;
  });
  return { type, littleEndian: endian === 'little', count, encoding, lineSkip, skip };
}

/** The names in a `data file` field: one name, a list, or a pattern with a range such as `slice%03d.raw 1 90 1`. */
function dataFileNames(header: NrrdHeader, field: string): string[] {
  if (/^LIST\b/.test(field)) return header.listedFiles;
  const match = /^(.*)%(0?)(\d{0,2})[diu](\S*)\s+(-?\d+)\s+(-?\d+)\s+(-?\d+)(\s+\d+)?$/.exec(field);
  if (match === null) return [field];
  const [, before, zero, width, after] = match;
  const [first, last, step] = match.slice(5, 8).map(Number);
  const length = Math.floor((last - first) / step) + 1;
  if (!(length >= 1 && length <= DATA_FILES_MAX)) {
    throw header.error('data file', `the range must give from 1 to ${DATA_FILES_MAX} files`);
  }
  return Array.from({ length }, (_, i) => before + `${first + i * step}`.padStart(Number(width), zero || ' ') + after);
}

function* hexChunks(reader: TextReader): Generator<Uint8Array> {
  let odd = '';
  for (const chunk of reader.chunks()) {
    const digits = odd + chunk.toString('latin1').replace(/\s/g, '');
    if (/[^\da-f]/i.test(digits)) throw reader.error('the data is not hexadecimal');
    odd = digits.slice(digits.length & ~1);
    yield Buffer.from(digits, 'hex');
  }
}

/** `wanted` of the values in one data file, from the one with the index `first`. */
function readDataFile(reader: TextReader, layout: DataLayout, first: number, wanted: number): Batches<NumberArray> {
  const { encoding, type, count, skip } = layout;
  const bytes = count * byteSize(type);
  for (let line = 0; line < layout.lineSkip && reader.has(1); line++) reader.skipLine();
  if (encoding !== 'gzip') reader.skip(skip === AT_THE_END ? Math.max(0, reader.remaining - bytes) : skip);
  if (encoding === 'text') {
    reader.expect(2 * count - 1, `${count} values`);
    for (let index = 0; index < first; index++) reader.number();
    return textNumbers(reader, type, wanted);
  }
  reader.line = 0;
  reader.expect(encoding === 'gzip' ? bytes / DEFLATE_RATIO_MAX : bytes, `${count} values`);
  const before = first * byteSize(type);
  if (encoding === 'raw') reader.skip(before);
  const chunks = encoding === 'gzip' ? gunzip(reader) : encoding === 'hex' ? hexChunks(reader) : reader.chunks();
  const decodedSkip = { raw: 0, hex: before, gzip: skip + before }[encoding];
  return binaryNumbers(chunks, { ...layout, count: wanted, skip: decodedSkip }, reader.position);
}

/** Yields `count` of the file's values, from the one with the index `first`. */
export type ValueReader = (first: number, count: number) => AsyncGenerator<NumberArray>;

/** `total` is the count of all values. */
export function openData(header: NrrdHeader, total: number, sideFiles: SideFiles): ValueReader {
  const field = header.text('data file');
  const locate = (name: string): FilePosition => ({ path: sideFiles.require(name, 'data file'), offset: 0, line: 0 });
  const starts = field === undefined ? [header.end] : dataFileNames(header, field).map(locate);
  const layout = readLayout(header, total / starts.length);
  if (!Number.isInteger(layout.count)) {
    throw header.error('data file', `${starts.length} files cannot hold equal shares of ${total} values`);
  }
  return async function* (first, count) {
    for (let at = first; at < first + count;) {
      const [start, offset] = [starts[Math.floor(at / layout.count)], at % layout.count];
      const wanted = Math.min(first + count - at, layout.count - offset);
      yield* streamFrom(
        () => new TextReader(start),
        (reader) => readDataFile(reader, layout, offset, wanted),
      );
      at += wanted;
    }
  };
}
