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

/** The place in an element of the first of these properties that it has, or -1. */
export function findProperty({ properties }: PlyElement, ...names: string[]): number {
  const places = names.map((name) => properties.findIndex((property) => property.name.toLowerCase() === name));
  return places.find((place) => place >= 0) ?? -1;
}

function readType(source: TextReader, word: string): NumberType {
  const type = TYPES.get(word.toLowerCase());
  if (type === undefined) throw source.error(`${quote(word)} is not a PLY type`);
  return type;
}

function readProperty(source: TextReader): PlyProperty {
  const word = source.word();
  const lengthType = word.toLowerCase() === 'list' ? readType(source, source.word()) : undefined;
  const type = readType(source, lengthType ? source.word() : word);
  return { lengthType, type, name: source.restOfLine() };
}

function readEncoding(source: TextReader): PlyEncoding {
  const word = source.word();
  const encoding = ENCODINGS.find((known) => known === word.toLowerCase());
  if (encoding === undefined) throw source.error(`the format ${quote(word)} is none of ${ENCODINGS.join(', ')}`);
  return encoding;
}

/** Leaves the source at the first record. */
export function readHeader(source: TextReader): PlyHeader {
  source.refuseUtf16();
  if (source.word().toLowerCase() !== 'ply') throw source.error('this is not a PLY file: it does not start with "ply"');
  const endsLinesWithCr = /^ *\r(?!\n)/.test(source.peek(8));
  let encoding: PlyEncoding | undefined;
  const elements: PlyElement[] = [];
  const textures: string[] = [];
  for (let keyword = ''; keyword !== 'end_header';) {
    source.skipLine();
    keyword = source.word().toLowerCase();
    if (keyword === '' || source.offset > HEADER_BYTES_MAX) {
      throw source.error('the header is cut off: it has no "end_header"');
    } else if (keyword === 'format') {
      encoding = readEncoding(source);
    } else if (keyword === 'element') {
      const name = source.word().toLowerCase();
      elements.push({ name, count: source.count(`${quote(name)} elements`), properties: [] });
    } else if (keyword === 'property') {
      if (elements.length === 0) throw source.error('a property comes before any element');
      elements[elements.length - 1].properties.push(readProperty(source));
    } else if (keyword === 'comment') {
      textures.push(...(/^TextureFile\s+(.+)/i.exec(source.restOfLine())?.slice(1) ?? []));
    } else if (/(element|property)\P{ASCII}/u.test(keyword)) {
      // Other lines are skipped, as some writers leave out "comment", but this one would be missed.
      throw source.error(`${quote(keyword)} holds a character that is not plain text, such as a no-break space`);
    }
  }
  if (encoding === undefined) throw source.error('the header has no "format" line');
  if (encoding === 'ascii') return { encoding, elements, textures };
  // Binary data may well start with a line feed, which must not be taken for the second half of a CRLF.
  source.restOfLine();
  if (endsLinesWithCr) source.skip(1);
  else source.skipLine();
  source.line = 0;
  return { encoding, elements, textures };
}
