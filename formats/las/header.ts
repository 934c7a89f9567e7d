// The public header of a LAS or LAZ file, and the two kinds of variable-length record (VLR) that drawing needs.
import { InputError } from '../../common/errors.ts';
import type { Box, Vec3 } from '../../common/geometry.ts';
import type { ByteReader } from '../io/byte-reader.ts';

const HEADER_BYTES = { before14: 227, from14: 375 };
const VLR_HEADER_BYTES = 54;
/** The bits of the point format's byte that mark compression. */
const COMPRESSION_BITS = 0xc0;
/** The size of a record in each point format, without extra bytes. */
export const LAS_RECORD_BYTES = [20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67];

export interface LasHeader {
  path: string;
  pointFormat: number;
  recordBytes: number;
  pointCount: number;
  /** Where the points start in the file. */
  pointsOffset: number;
  /** A coordinate is its stored integer × scale + offset. */
  scale: Vec3;
  offset: Vec3;
  bounds: Box;
  /** The contents of the VLR that describes the compression. Set only for LAZ. */
  compression?: Buffer;
  /** The contents of the VLR that describes the bytes after a record's standard fields. */
  extraBytes?: Buffer;
}

/** The contents of each VLR, by its user id and record id. */
function readVlrs(reader: ByteReader, count: number, endOffset: number): Map<string, Buffer> {
  const vlrs = new Map<string, Buffer>();
  for (let index = 0; index < count && reader.offset + VLR_HEADER_BYTES <= endOffset; index++) {
    const head = reader.take(VLR_HEADER_BYTES);
    const [user] = head.toString('latin1', 2, 18).split('\0');
    vlrs.set(`${user} ${head.readUInt16LE(18)}`, reader.take(head.readUInt16LE(20)));
  }
  return vlrs;
}

export function readLasHeader(reader: ByteReader): LasHeader {
  const { path } = reader;
  const error = (cause: string) => new InputError(`${path}: ${cause}`);
  if (reader.peek(4) !== 'LASF') throw error('this is not a LAS or LAZ file: it does not start with "LASF"');
  const start = reader.take(HEADER_BYTES.before14);
  const [major, minor, headerBytes] = [start[24], start[25], start.readUInt16LE(94)];
  if (major !== 1 || minor > 5) throw error(`LAS version ${major}.${minor} is not read`);
  const pointsOffset = start.readUInt32LE(96);
  if (headerBytes < HEADER_BYTES.before14 || pointsOffset < headerBytes || pointsOffset > reader.size)
    throw error('the file is cut off, or its header is wrong about where the points start');
  const head = Buffer.concat([start, reader.take(headerBytes - start.length)]);

  const [pointFormat, recordBytes] = [head[104] & ~COMPRESSION_BITS, head.readUInt16LE(105)];
  if (pointFormat >= LAS_RECORD_BYTES.length) throw error(`point format ${pointFormat} is not read`);
  if (recordBytes < LAS_RECORD_BYTES[pointFormat])
    throw error(`a record of point format ${pointFormat} cannot fit in ${recordBytes} bytes`);
  const vector = (at: number, stride = 8) => [0, 1, 2].map((axis) => head.readDoubleLE(at + axis * stride)) as Vec3;
  const [scale, offset] = [vector(131), vector(155)];
  if (scale.includes(0) || ![...scale, ...offset].every(Number.isFinite))
    throw error("the header's scale or offset is zero or not finite");
  // Version 1.4 has a 64-bit count, and may leave the older one 0.
  const longCount = minor >= 4 && headerBytes >= HEADER_BYTES.from14 ? Number(head.readBigUInt64LE(247)) : 0;

  const vlrs = readVlrs(reader, head.readUInt32LE(100), pointsOffset);
  const isCompressed = (head[104] & COMPRESSION_BITS) !== 0;
  const compression = isCompressed ? vlrs.get('laszip encoded 22204') : undefined;
  if (isCompressed && !compression) throw error('the points are compressed, but the record that says how is missing');
  return {
    path,
    pointFormat,
    recordBytes,
    pointCount: longCount || head.readUInt32LE(107),
    pointsOffset,
    scale,
    offset,
    bounds: { min: vector(187, 16), max: vector(179, 16) },
    compression,
    extraBytes: vlrs.get('LASF_Spec 4'),
  };
}
