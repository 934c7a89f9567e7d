// Divides a file's points into chunks that can be read apart. LAZ lists its own; for LAS they are ranges of records.
import { sum } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import { ByteReader, withReader } from '../io/byte-reader.ts';
import { IntegerDecoder } from './arithmetic-decoder.ts';
import type { LasHeader } from './header.ts';

export interface LasChunk {
  offset: number;
  bytes: number;
  points: number;
}

const PLAIN_CHUNK_BYTES = 1 << 21;
const COMPRESSED_CHUNK_BYTES_MAX = 2 ** 30;
/** Even equal points do not compress better than this. It bounds the work that a lying count can cause. */
const POINTS_PER_BYTE_MAX = 1000;
/** The chunk size which says that the table has each chunk's own. */
const VARIABLE_SIZE = 2 ** 32 - 1;
const WAVEFORM_FORMATS = [4, 5, 9, 10];
const ITEMS_OFFSET = 34;

export const readBytes = (path: string, offset: number, count: number): Promise<Buffer> =>
  withReader(new ByteReader({ path, offset, line: 0 }), (reader) => reader.take(count));

function listPlainChunks({ path, pointCount, pointsOffset, recordBytes }: LasHeader, fileBytes: number): LasChunk[] {
  if (pointsOffset + pointCount * recordBytes > fileBytes)
    throw new InputError(`${path}: the file is cut off, or its header is wrong: ${pointCount} points cannot fit in it`);
  const size = Math.floor(PLAIN_CHUNK_BYTES / recordBytes);
  return Array.from({ length: Math.ceil(pointCount / size) }, (_, index) => {
    const points = Math.min(size, pointCount - index * size);
    return { offset: pointsOffset + index * size * recordBytes, bytes: points * recordBytes, points };
  });
}

/** Formats 0 to 3 must use compressor 2 and version 2 of every item; the newer formats, 3 of both. */
function checkCompression({ path, pointFormat }: LasHeader, vlr: Buffer): void {
  if (WAVEFORM_FORMATS.includes(pointFormat))
    throw new InputError(
      `${path}: compressed point format ${pointFormat}, with waveforms, is not read; convert it to LAS`,
    );
  if (vlr.length < ITEMS_OFFSET + 6) throw new InputError(`${path}: the record of its compression is cut off`);
  const versions = [vlr.readUInt16LE(0)];
  for (let at = ITEMS_OFFSET; at + 6 <= vlr.length; at += 6) versions.push(vlr.readUInt16LE(at + 4));
  if (versions.some((version) => version !== (pointFormat < 6 ? 2 : 3)))
    throw new InputError(`${path}: this variant of LAZ is not read; compress it again with a current tool`);
}

async function listCompressedChunks(header: LasHeader, vlr: Buffer, fileBytes: number): Promise<LasChunk[]> {
  checkCompression(header, vlr);
  const { path, pointCount, pointsOffset, recordBytes } = header;
  const damaged = () => new InputError(`${path}: the file is cut off, or its table of chunks is damaged`);
  const readOffset = async (at: number) => Number((await readBytes(path, at, 8)).readBigInt64LE());
  // A writer that could not seek leaves -1 before the points, and puts the table's offset at the end of the file.
  const stated = await readOffset(pointsOffset);
  const tableOffset = stated === -1 ? await readOffset(fileBytes - 8) : stated;
  let offset = pointsOffset + 8;
  if (tableOffset < offset || tableOffset + 8 > fileBytes) throw damaged();
  const count = (await readBytes(path, tableOffset, 8)).readUInt32LE(4);
  // An entry takes less than 16 bytes, and a chunk at least one record.
  if (count > (tableOffset - offset) / recordBytes + 1) throw damaged();
  const tableBytes = Math.min(fileBytes - tableOffset - 8, 16 * (count + 1));
  const decoder = new IntegerDecoder(await readBytes(path, tableOffset + 8, tableBytes));

  const size = vlr.readUInt32LE(12);
  const chunks: LasChunk[] = [];
  for (let [points, bytes] = [0, 0]; chunks.length < count; offset += bytes) {
    points = size === VARIABLE_SIZE ? decoder.next(points, 0) : Math.min(size, pointCount - chunks.length * size);
    bytes = decoder.next(bytes, 1);
    const isSound = points >= 0 && points <= bytes * POINTS_PER_BYTE_MAX && (points === 0 || bytes >= recordBytes);
    if (!isSound || bytes > COMPRESSED_CHUNK_BYTES_MAX || offset + bytes > tableOffset) throw damaged();
    chunks.push({ offset, bytes, points });
  }
  if (sum(chunks.map(({ points }) => points)) !== pointCount)
    throw new InputError(`${path}: the header claims ${pointCount} points, but the chunks hold another number`);
  return chunks.filter(({ points }) => points > 0);
}

export async function listChunks(header: LasHeader, fileBytes: number): Promise<LasChunk[]> {
  if (header.pointCount === 0) return [];
  const { compression } = header;
  return compression ? listCompressedChunks(header, compression, fileBytes) : listPlainChunks(header, fileBytes);
}
