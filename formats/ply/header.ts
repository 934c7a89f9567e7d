// The header of a PLY file: its encoding, and the properties of each element.
import { byteSize, typeNames, type NumberType } from '../io/numbers.ts';
import { quote } from '../io/byte-reader.ts';
import type { TextReader } from '../io/text-reader.ts';

const TYPES = typeNames({
  int8: 'char',
  uint8: 'uchar',
  int16: 'short',
  uint16: 'ushort',
  int32: 'int',
  uint32: 'uint',
  float32: 'float',
  float64: 'double',
});
const ENCODINGS = ['ascii', 'binary_little_endian', 'binary_big_endian'] as const;
const HEADER_BYTES_MAX = 1 << 20;

export type PlyEncoding = (typeof ENCODINGS)[number];

export interface PlyProperty {
  name: string;
  type: NumberType;
  /** The type of a list's length; absent on a single value. */
  lengthType?: NumberType;
}

export interface PlyElement {
  name: string;
  count: number;
  properties: PlyProperty[];
}

export interface PlyHeader {
  encoding: PlyEncoding;
  elements: PlyElement[];
  textures: string[];
}

/** The bytes that these properties take in a binary record when every list is empty. */
export const minRecordBytes = (properties: PlyProperty[]): number =>
  properties.reduce((sum, { type, lengthType }) => sum + byteSize(lengthType ?? type), 0);

/** The index of the first of these properties that the element has, or -1. */
export function findProperty({ properties }: PlyElement, ...names: string[]): number {
  const propertyIndices = names.map((name) => properties.findIndex((property) => property.name.toLowerCase() === name));
  return propertyIndices.find((propertyIndex) => propertyIndex >= 0) ?? -1;
}

function readType(reader: TextReader, word: string): NumberType {
  const type = TYPES.get(word.toLowerCase());
  if (type === undefined) throw reader.error(`${quote(word)} is not a PLY type`);
  return type;
}

function readProperty(reader: TextReader): PlyProperty {
  const word = reader.word();
  const lengthType = word.toLowerCase() === 'list' ? readType(reader, reader.word()) : undefined;
  const type = readType(reader, lengthType ? reader.word() : word);
  return { lengthType, type, name: reader.restOfLine() };
}

function readEncoding(reader: TextReader): PlyEncoding {
  const word = reader.word();
  const encoding = ENCODINGS.find((known) => known === word.toLowerCase());
  if (encoding === undefined) throw reader.error(`the format ${quote(word)} is none of ${ENCODINGS.join(', ')}`);
  return encoding;
}

/** Leaves the reader at the first record. */
export function readHeader(reader: TextReader): PlyHeader {
  reader.refuseUtf16();
  if (reader.word().toLowerCase() !== 'ply') throw reader.error('this is not a PLY file: it does not start with "ply"');
  const endsLinesWithCr = /^ *\r(?!\n)/.test(reader.peek(8));
  let encoding: PlyEncoding | undefined;
  const elements: PlyElement[] = [];
  const textures: string[] = [];
  for (let keyword = ''; keyword !== 'end_header';) {
    reader.skipLine();
    keyword = reader.word().toLowerCase();
    if (keyword === '' || reader.offset > HEADER_BYTES_MAX) {
      throw reader.error('the header is cut off: it has no "end_header"');
    } else if (keyword === 'format') {
      encoding = readEncoding(reader);
    } else if (keyword === 'element') {
      const name = reader.word().toLowerCase();
      elements.push({ name, count: reader.count(`${quote(name)} elements`), properties: [] });
    } else if (keyword === 'property') {
      if (elements.length === 0) throw reader.error('a property comes before any element');
      elements[elements.length - 1].properties.push(readProperty(reader));
    } else if (keyword === 'comment') {
      textures.push(...(/^TextureFile\s+(.+)/i.exec(reader.restOfLine())?.slice(1) ?? []));
    } else if (/(element|property)\P{ASCII}/u.test(keyword)) {
      // Unknown lines are skipped, since some writers leave out "comment". Skipping this one would misread the data.
      throw reader.error(`${quote(keyword)} holds a character that is not plain text, such as a no-break space`);
    }
  }
  if (encoding === undefined) throw reader.error('the header has no "format" line');
  if (encoding === 'ascii') return { encoding, elements, textures };
  // Binary data may well start with a line feed, which must not be taken for the second half of a CRLF.
  reader.restOfLine();
  if (endsLinesWithCr) reader.skip(1);
  else reader.skipLine();
  reader.line = 0;
  return { encoding, elements, textures };
}
