// The numbers of a <DataArray>: as text, in base64 or raw, inline or appended, and compressed in blocks or not.
import { createRequire } from 'node:module';
import { inflateSync } from 'node:zlib';
import type * as Xz from 'xz-decompress';
import { messageOf } from '../../common/errors.ts';
import { binaryNumbers, byteSize, decodeNumbers, textNumbers, typeNames, type NumberArray } from '../io/numbers.ts';
import {
  withReader,
  quote,
  errorAt,
  ByteReader,
  streamFrom,
  WINDOW_BYTES,
  type FilePosition,
} from '../io/byte-reader.ts';
import { TextReader } from '../io/text-reader.ts';
import type { StoredArray } from '../grid/dataset.ts';
import { childNamed, countAttribute, type XmlElement } from '../io/xml-tree.ts';

const TYPES = typeNames({ int8: 'char', float32: 'float', float64: 'double' });
const LZ4_RATIO_MAX = 255;
/** Base64 is decoded in runs of this length, since a run with padding or white space in it takes far longer. */
const TEXT_BYTES = 1 << 16;

type Decompress = (block: Buffer, bytes: number) => Uint8Array | Promise<Uint8Array>;

async function decompressLz4(block: Buffer, bytes: number): Promise<Uint8Array> {
  if (bytes > block.length * LZ4_RATIO_MAX) throw new Error('a block is too short for its size');
  const size = Buffer.alloc(4);
  size.writeUInt32LE(bytes);
  return (await import('lz4-napi')).uncompressSync(Buffer.concat([size, block]));
}

async function decompressLzma(block: Buffer, bytes: number): Promise<Uint8Array> {
  const { XzReadableStream } = createRequire(import.meta.url)('xz-decompress') as typeof Xz;
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of new XzReadableStream(new Blob([block]).stream())) {
    if ((length += chunk.length) > bytes) throw new Error('a block is longer than its header says');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

const DECOMPRESSORS = new Map<string, Decompress>([
  ['vtkZLibDataCompressor', (block, bytes) => inflateSync(block, { maxOutputLength: bytes, chunkSize: 1 << 16 })],
  ['vtkLZ4DataCompressor', decompressLz4],
  ['vtkLZMADataCompressor', decompressLzma],
]);

/** Gives the next bytes of an array. */
type TakeBytes = (count: number) => Buffer;

/** A header and its data may be encoded apart, so padding can come anywhere. No more text is read than is needed. */
function openBase64(reader: ByteReader): TakeBytes {
  let [spareBytes, spareText] = [Buffer.alloc(0), ''];
  return (count) => {
    reader.expect(count - spareBytes.length, `${count} bytes of data`);
    // The last group of four characters may give two bytes too many.
    const bytes = Buffer.allocUnsafe(count + 2);
    let length = spareBytes.copy(bytes);
    while (length < count) {
      const read = reader.peek(Math.min(TEXT_BYTES, 4 * Math.ceil((count - length) / 3) - spareText.length));
      reader.skip(read.length);
      // The decoder passes over white space, padding and junk, so bytes of the full length show that there was none.
      const mayBePlain = spareText === '' && read !== '' && !read.includes('-');
      if (mayBePlain && bytes.write(read, length, 'base64') === 0.75 * read.length) {
        length += 0.75 * read.length;
        continue;
      }
      const text = spareText + read.replace(/\s+/g, '');
      if (read === '' || /[^\w+/=]/.test(text)) throw reader.error('the base64 data is cut off or corrupt');
      spareText = text.slice(text.length & ~3);
      for (const run of text.slice(0, text.length & ~3).split('=')) length += bytes.write(run, length, 'base64');
    }
    spareBytes = bytes.subarray(count, length);
    return bytes.subarray(0, count);
  };
}

/** How one file stores its arrays. */
export class XmlStorage {
  readonly #littleEndian: boolean;
  readonly #lengthType: 'uint32' | 'uint64';
  readonly #decompress: Decompress | undefined;
  readonly #appended: XmlElement | undefined;
  #appendedOffset: number | undefined;

  constructor(root: XmlElement) {
    const { byte_order: byteOrder, header_type: lengthType, compressor } = root.attributes;
    this.#littleEndian = byteOrder !== 'BigEndian';
    this.#lengthType = lengthType === 'UInt64' ? 'uint64' : 'uint32';
    this.#decompress = DECOMPRESSORS.get(compressor ?? '');
    if (compressor && !this.#decompress)
      throw errorAt(root.position, `the compressor ${quote(compressor)} is not read`);
    this.#appended = childNamed(root, 'AppendedData');
  }

  /** Undefined for an array of strings or bits. */
  openArray(element: XmlElement): StoredArray | undefined {
    const type = TYPES.get(element.attributes.type?.toLowerCase() ?? '');
    return type && { type, read: (count) => this.#read(element, type, count) };
  }

  async *#read(element: XmlElement, type: StoredArray['type'], count: number): AsyncGenerator<NumberArray> {
    const { format = 'ascii', Name: name = '' } = element.attributes;
    const offset =
      format === 'appended'
        ? (await this.#appendedStart(element)) + countAttribute(element, 'offset', NaN)
        : element.textOffset;
    if (offset === undefined) throw errorAt(element.position, `the array ${quote(name)} is empty`);
    const position = { ...element.position, offset };
    if (format === 'ascii')
      return yield* streamFrom(
        () => new TextReader(position),
        (reader) => textNumbers(reader, type, count),
      );
    const isRaw = format === 'appended' && this.#appended?.attributes.encoding === 'raw';
    const chunks = (reader: ByteReader) =>
      this.#chunks(reader, isRaw ? (bytes) => reader.take(bytes) : openBase64(reader), count * byteSize(type));
    const layout = { type, count, littleEndian: this.#littleEndian };
    yield* binaryNumbers(
      streamFrom(() => new ByteReader(position), chunks),
      layout,
      position,
    );
  }

  async #appendedStart({ position }: XmlElement): Promise<number> {
    const offset = this.#appended?.textOffset;
    if (offset === undefined)
      throw errorAt(position, 'an array is said to be appended, but there is no <AppendedData>');
    return (this.#appendedOffset ??= await withReader(new TextReader({ ...position, offset }), (reader) => {
      if (reader.more() && reader.peek(1) === '_') return reader.offset + 1;
      throw reader.error('the appended data is cut off, or does not start with "_"');
    }));
  }

  async *#chunks(reader: ByteReader, take: TakeBytes, wanted: number): AsyncGenerator<Uint8Array> {
    const lengths = (count: number) =>
      decodeNumbers(take(count * byteSize(this.#lengthType)), this.#lengthType, this.#littleEndian);
    const tooShort = (bytes: number) =>
      reader.error(`an array has ${bytes} bytes, but the counts given call for ${wanted}`);
    if (this.#decompress === undefined) {
      const [bytes] = lengths(1);
      if (bytes < wanted) throw tooShort(bytes);
      reader.expect(wanted - 2, `${wanted} bytes of data`);
      for (let left = wanted; left > 0; left -= WINDOW_BYTES) yield take(Math.min(left, WINDOW_BYTES));
      return;
    }
    const [blocks, blockBytes, lastBytes] = lengths(3);
    const bytes = Math.max(0, (blocks - 1) * blockBytes + (lastBytes || blockBytes));
    if (bytes < wanted) throw tooShort(bytes);
    for (const [block, packedBytes] of lengths(blocks).entries()) {
      const { position } = reader;
      yield await decompressBlock(
        this.#decompress,
        take(packedBytes),
        (block === blocks - 1 && lastBytes) || blockBytes,
        position,
      );
    }
  }
}

async function decompressBlock(
  decompress: Decompress,
  block: Buffer,
  bytes: number,
  position: FilePosition,
): Promise<Uint8Array> {
  try {
    const expanded = await decompress(block, bytes);
    if (expanded.length !== bytes) throw new Error(`a block has ${expanded.length} bytes, not ${bytes}`);
    return expanded;
  } catch (error) {
    throw errorAt(position, `the compressed data is corrupt (${messageOf(error)})`);
  }
}
