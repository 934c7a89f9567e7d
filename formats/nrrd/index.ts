// NRRD, with the data attached (.nrrd) or in other files (.nhdr).
import { DEFLATE_RATIO_MAX, gunzip } from '../io/gunzip.ts';
import { binaryNumbers, byteSize, magnitudes, textNumbers, typeNames } from '../io/numbers.ts';
import type { BinaryLayout, NumberArray, Batches } from '../io/numbers.ts';
import { SideFiles } from '../io/side-files.ts';
import type { AssetSink, ReadOptions } from '../sink.ts';
import { withReader, quote, fileStart, streamFrom, type FilePosition } from '../io/byte-reader.ts';
import { TextReader } from '../io/text-reader.ts';
import { countSamples, writeVolume } from '../writers/volume-writer.ts';
import { patientFront, readGrid } from './grid.ts';
import { NrrdHeader } from './header.ts';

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
const ENCODINGS = new Map<string, Storage['encoding']>([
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
interface Storage extends BinaryLayout {
  encoding: 'raw' | 'gzip' | 'hex' | 'text';
  lineSkip: number;
  skip: number;
}

function readStorage(header: NrrdHeader, count: number): Storage {
  const [typeName, encodingName] = [header.required('type'), header.required('encoding')];
  const type = TYPES.get(typeName.toLowerCase().replace(/\s+/g, ' '));
  if (type === undefined) throw header.refusal('type', `${quote(typeName)} is not a type of number`);
  const encoding = ENCODINGS.get(encodingName.toLowerCase());
  if (encoding === undefined) {
    throw header.refusal('encoding', `${quote(encodingName)} is not read; save the file as raw, gzip, ascii or hex`);
  }
  const endian = encoding === 'text' || byteSize(type) === 1 ? 'little' : header.required('endian').toLowerCase();
  if (endian !== 'little' && endian !== 'big') throw header.refusal('endian', 'expected "little" or "big"');
  const [lineSkip, skip] = ['line skip', 'byte skip'].map((name) => {
    const [value = 0] = header.numbers(name);
    const least = name === 'byte skip' && encoding === 'raw' ? AT_THE_END : 0;
    if (!Number.isSafeInteger(value) || value < least) throw header.refusal(name, `${value} cannot be skipped`);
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
    throw header.refusal('data file', `the range must give from 1 to ${DATA_FILES_MAX} files`);
  }
  return Array.from({ length }, (_, i) => before + `${first + i * step}`.padStart(Number(width), zero || ' ') + after);
}

function* hexChunks(source: TextReader): Generator<Uint8Array> {
  let odd = '';
  for (const chunk of source.chunks()) {
    const digits = odd + chunk.toString('latin1').replace(/\s/g, '');
    if (/[^\da-f]/i.test(digits)) throw source.error('the data is not hexadecimal');
    odd = digits.slice(digits.length & ~1);
    yield Buffer.from(digits, 'hex');
  }
}

function valuesIn(source: TextReader, storage: Storage, wanted: number): Batches<NumberArray> {
  const { encoding, type, count, skip } = storage;
  const bytes = count * byteSize(type);
  for (let line = 0; line < storage.lineSkip && source.has(1); line++) source.skipLine();
  if (encoding !== 'gzip') source.skip(skip === AT_THE_END ? Math.max(0, source.remaining - bytes) : skip);
  if (encoding === 'text') return textNumbers(source, type, wanted);
  source.line = 0;
  source.expect(encoding === 'gzip' ? bytes / DEFLATE_RATIO_MAX : bytes, `${count} values`);
  const layout = { ...storage, count: wanted, skip: encoding === 'gzip' ? skip : 0 };
  const chunks = encoding === 'gzip' ? gunzip(source) : encoding === 'hex' ? hexChunks(source) : source.chunks();
  return binaryNumbers(chunks, layout, source.position);
}

async function* valuesOf(starts: FilePosition[], storage: Storage, wanted: number): AsyncGenerator<NumberArray> {
  for (let file = 0, left = wanted; left > 0; file++, left -= storage.count) {
    const count = Math.min(left, storage.count);
    yield* streamFrom(
      () => new TextReader(starts[file]),
      (source) => valuesIn(source, storage, count),
    );
  }
}

export async function read(path: string, sink: AssetSink, options: ReadOptions): Promise<void> {
  const opened = (source: TextReader) => ({ header: new NrrdHeader(source), attached: source.position });
  const { header, attached } = await withReader(new TextReader(fileStart(path)), opened);
  const { components, volumes, ...grid } = readGrid(header);
  const front = patientFront(header);
  if (front) sink.zUp(front);
  const field = header.text('data file');
  const names = field === undefined ? undefined : dataFileNames(header, field);
  const sideFiles = new SideFiles(path, sink, options);
  const starts = names?.map((name) => ({ path: sideFiles.require(name, 'data file'), offset: 0, line: 0 }));
  const wanted = countSamples(grid.dims) * components;
  const storage = readStorage(header, (wanted * volumes) / (starts?.length ?? 1));
  if (!Number.isInteger(storage.count)) {
    throw header.refusal('data file', `${starts?.length} files cannot hold equal shares of ${wanted * volumes} values`);
  }
  if (volumes > 1) sink.warn(`${path}: only the first of its ${volumes} volumes is shown`);
  await writeVolume(path, sink, grid, magnitudes(valuesOf(starts ?? [attached], storage, wanted), components));
}
