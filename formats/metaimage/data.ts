// The samples of a MetaImage: after the header or in other files, as text, raw or compressed.
import { quote, streamFrom, withReader, type FilePosition } from '../io/byte-reader.ts';
import { DEFLATE_RATIO_MAX, gunzip } from '../io/gunzip.ts';
import { binaryNumbers, byteSize, textNumbers, typeNames } from '../io/numbers.ts';
import type { Batches, NumberArray, NumberType } from '../io/numbers.ts';
import type { SideFiles } from '../io/side-files.ts';
import { TextReader } from '../io/text-reader.ts';
import type { MetaImageHeader } from './header.ts';

/** The format's `long` has 32 bits on every platform. */
const TYPES = typeNames({
  int8: 'CHAR',
  uint8: 'UCHAR',
  int16: 'SHORT',
  uint16: 'USHORT',
  int32: 'INT,LONG',
  uint32: 'UINT,ULONG',
  int64: 'LONG_LONG',
  uint64: 'ULONG_LONG',
  float32: 'FLOAT',
  float64: 'DOUBLE',
});
/** The `HeaderSize` which says that the samples are the last thing in their file. */
const AT_THE_END = -1;
const DATA_FILES_MAX = 1 << 20;

/** How each data file holds its `count` numbers. */
interface Storage {
  type: NumberType;
  encoding: 'text' | 'raw' | 'compressed';
  littleEndian: boolean;
  headerSize: number;
  count: number;
}

function readStorage(header: MetaImageHeader, count: number): Storage {
  const name = header.required('ElementType');
  const type = TYPES.get(name.toUpperCase().replace(/^MET_|_ARRAY$/g, ''));
  if (!type) throw header.error('ElementType', `${quote(name)} is not read`);
  const binary = header.flag('CompressedData') ? 'compressed' : 'raw';
  return {
    type,
    encoding: header.flag('BinaryData') === false ? 'text' : binary,
    littleEndian: !header.flag('BinaryDataByteOrderMSB', 'ElementByteOrderMSB'),
    headerSize: header.integers(1, 'HeaderSize', AT_THE_END)?.[0] ?? 0,
    count,
  };
}

function readListedNames(reader: TextReader): string[] {
  const names = [];
  while (reader.more() && names.length <= DATA_FILES_MAX) names.push(reader.restOfLine());
  return names;
}

/** `ElementDataFile` is a name, `LIST`, or a pattern with an optional range, such as `slice%03d.raw 1 90 1`. */
async function listDataFiles(header: MetaImageHeader, slices: number): Promise<string[]> {
  const value = header.required('ElementDataFile');
  if (/^LIST(\s+\dD?)?$/i.test(value)) return withReader(new TextReader(header.end), readListedNames);
  const match = /^(.*)%(0?)(\d{0,2})[di](\S*)((?:\s+-?\d+){0,3})$/i.exec(value);
  if (!match) return [value];
  const [, before, zero, width, after, range] = match;
  const [first = 1, last = first + slices - 1, step = 1] = range.split(/\s+/).filter(Boolean).map(Number);
  const length = Math.floor((last - first) / step) + 1;
  if (!(length >= 1 && length <= DATA_FILES_MAX))
    throw header.error('ElementDataFile', `the range must give from 1 to ${DATA_FILES_MAX} files`);
  return Array.from({ length }, (_, i) => before + `${first + i * step}`.padStart(Number(width), zero || ' ') + after);
}

/** Of one file's numbers, `wanted` from the `first` on. */
function readFromFile(reader: TextReader, storage: Storage, first: number, wanted: number): Batches<NumberArray> {
  const { type, encoding, littleEndian, headerSize, count } = storage;
  const bytes = count * byteSize(type);
  // The size counts from the start of the file, even if the header is in it.
  if (headerSize > 0) reader.skip(Math.max(headerSize - reader.offset, 0));
  if (encoding === 'text') {
    reader.expect(2 * count - 1, `${count} values`);
    for (let skipped = 0; skipped < first; skipped++) reader.number();
    return textNumbers(reader, type, wanted);
  }
  reader.line = 0;
  reader.expect(encoding === 'compressed' ? bytes / DEFLATE_RATIO_MAX : bytes, `${count} values`);
  const [layout, skip] = [{ type, littleEndian, count: wanted }, first * byteSize(type)];
  if (encoding === 'compressed') return binaryNumbers(gunzip(reader), { ...layout, skip }, reader.position);
  reader.skip(skip + (headerSize === AT_THE_END ? reader.remaining - bytes : 0));
  return binaryNumbers(reader.chunks(), layout, reader.position);
}

/** Which of a data set's `total` numbers to read. `slices` is the size of its last axis. */
interface Selection {
  total: number;
  slices: number;
  first: number;
  count: number;
}

/** Whether the samples are stored as they are. If so, it finds all their files. */
export async function findRawData(header: MetaImageHeader, sideFiles: SideFiles, slices: number): Promise<boolean> {
  if (['compressed', 'text'].includes(readStorage(header, 0).encoding)) return false;
  if (/^LOCAL$/i.test(header.required('ElementDataFile'))) return true;
  for (const name of await listDataFiles(header, slices)) sideFiles.require(name, 'data file');
  return true;
}

export async function* readSamples(
  header: MetaImageHeader,
  sideFiles: SideFiles,
  { total, slices, first, count }: Selection,
): AsyncGenerator<NumberArray> {
  const isLocal = /^LOCAL$/i.test(header.required('ElementDataFile'));
  const names = isLocal ? [header.path] : await listDataFiles(header, slices);
  const storage = readStorage(header, total / names.length);
  if (!Number.isSafeInteger(storage.count))
    throw header.error('ElementDataFile', `${names.length} files cannot hold equal shares of ${total} values`);
  for (let at = first; at < first + count;) {
    const [file, start] = [Math.floor(at / storage.count), at % storage.count];
    const wanted = Math.min(storage.count - start, first + count - at);
    const position: FilePosition = isLocal
      ? header.end
      : { path: sideFiles.require(names[file], 'data file'), offset: 0, line: storage.encoding === 'text' ? 1 : 0 };
    yield* streamFrom(
      () => new TextReader(position),
      (reader) => readFromFile(reader, storage, start, wanted),
    );
    at += wanted;
  }
}
