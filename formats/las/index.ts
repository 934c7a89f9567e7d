// LAS point clouds and their compressed form, LAZ. A piece is a run of chunks.
import { resolve } from 'node:path';
import { groupBy, sum } from '../../common/collections.ts';
import { ByteReader, reportProgress, withReader } from '../io/byte-reader.ts';
import type { Piece } from '../pieces.ts';
import type { AssetSink, ReadOptions } from '../sink.ts';
import type { CloudSummary } from '../types.ts';
import { findArray, listArrays } from '../writers/arrays.ts';
import { plainMaterial } from '../writers/mesh-writer.ts';
import { COLOR_OFFSETS, listAttributes, type LasAttribute } from './attributes.ts';
import { listChunks, type LasChunk } from './chunks.ts';
import { readLasHeader, type LasHeader } from './header.ts';
import { readRecords } from './records.ts';

const PIECE_POINTS = 2_000_000;
/** How many chunks, and how many points in all, are looked at to learn what the header does not say, or may say wrongly. */
const SAMPLE = { chunks: 16, points: 32_768 };

interface Selection {
  chunks: LasChunk[];
  /** The stored value of a full colour channel, or 0 if the file has no colours. */
  colorMax: number;
}

const openFile = (path: string) =>
  withReader(new ByteReader({ path, offset: 0, line: 0 }), (reader) => ({
    header: readLasHeader(reader),
    fileBytes: reader.size,
  }));

function readSample(header: LasHeader, chunks: LasChunk[]): AsyncGenerator<DataView> {
  const spread = chunks.filter((_, index) => index % Math.ceil(chunks.length / SAMPLE.chunks) === 0);
  const pointsEach = Math.ceil(SAMPLE.points / spread.length);
  return readRecords(
    header,
    spread.map((chunk) => ({ ...chunk, points: Math.min(chunk.points, pointsEach) })),
  );
}

/** Colours should use all 16 bits, but many writers stop at 255, and many leave them all 0. */
async function findColorMax(header: LasHeader, chunks: LasChunk[]): Promise<number> {
  const colorOffset = COLOR_OFFSETS[header.pointFormat];
  if (colorOffset === undefined) return 0;
  let colorMax = 0;
  for await (const records of readSample(header, chunks)) {
    for (let at = colorOffset; at < records.byteLength; at += header.recordBytes) {
      const anyBits = records.getUint32(at, true) | records.getUint16(at + 4, true);
      if (anyBits & 0xff00ff00) return 65535;
      if (anyBits) colorMax = 255;
    }
  }
  return colorMax;
}

async function selectAll(header: LasHeader, fileBytes: number): Promise<Selection> {
  const chunks = await listChunks(header, fileBytes);
  return { chunks, colorMax: await findColorMax(header, chunks) };
}

function groupIntoPieces(chunks: LasChunk[]): LasChunk[][] {
  let pointsSoFar = 0;
  return [...groupBy(chunks, ({ points }) => Math.ceil((pointsSoFar += points) / PIECE_POINTS)).values()];
}

/** Undefined if the header's bounds miss a point of the sample, or if the sample is the whole file anyway. */
export async function summarize(path: string): Promise<CloudSummary | undefined> {
  const { header, fileBytes } = await openFile(path);
  const { pointCount: points, bounds, scale } = header;
  if (points <= SAMPLE.points || ![...bounds.min, ...bounds.max].every(Number.isFinite)) return undefined;
  const { chunks, colorMax } = await selectAll(header, fileBytes);
  // Some writers take the bounds before they round the points.
  const isInside = (value: number, axis: number) =>
    Math.max(bounds.min[axis] - value, value - bounds.max[axis]) <= Math.abs(scale[axis]);
  for await (const records of readSample(header, chunks)) {
    if (!readPositions(records, header).every((value, at) => isInside(value, at % 3))) return undefined;
  }
  return {
    points,
    pieces: groupIntoPieces(chunks).length,
    bounds,
    arrays: listArrays(listAttributes(header)),
    scalar: colorMax === 0 ? { name: 'height', range: [bounds.min[2], bounds.max[2]] } : undefined,
  };
}

export async function listPieces(path: string): Promise<Piece[]> {
  const { header, fileBytes } = await openFile(path);
  const all = await selectAll(header, fileBytes);
  const runs = groupIntoPieces(all.chunks);
  return (runs.length > 0 ? runs : [[]]).map((chunks) => ({
    files: [resolve(path)],
    bytes: sum(chunks.map(({ bytes }) => bytes)),
    select: { ...all, chunks } satisfies Selection,
  }));
}

/** In doubles, since survey coordinates are far from the origin. */
function readPositions(records: DataView, { recordBytes, scale, offset }: LasHeader): Float64Array {
  const positions = new Float64Array((3 * records.byteLength) / recordBytes);
  for (let at = 0, to = 0; to < positions.length; at += recordBytes) {
    for (let axis = 0; axis < 3; axis++)
      positions[to++] = records.getInt32(at + 4 * axis, true) * scale[axis] + offset[axis];
  }
  return positions;
}

function readColors(records: DataView, { recordBytes, pointFormat }: LasHeader, colorMax: number): Uint8Array {
  const colors = new Uint8Array((4 * records.byteLength) / recordBytes).fill(255);
  const shift = colorMax > 255 ? 8 : 0;
  for (let at = COLOR_OFFSETS[pointFormat] ?? 0, to = 0; to < colors.length; at += recordBytes, to += 4) {
    for (let k = 0; k < 3; k++) colors[to + k] = Math.min(records.getUint16(at + 2 * k, true) >> shift, 255);
  }
  return colors;
}

function readValues(records: DataView, { recordBytes }: LasHeader, attribute: LasAttribute): Float64Array {
  const coords = new Float64Array((2 * records.byteLength) / recordBytes);
  for (let at = 0, to = 0; to < coords.length; at += recordBytes, to += 2) coords[to] = attribute.read(records, at);
  return coords;
}

export async function read(path: string, sink: AssetSink, options: ReadOptions): Promise<void> {
  const { header, fileBytes } = await openFile(path);
  const { chunks, colorMax } = (options.piece?.select as Selection | undefined) ?? (await selectAll(header, fileBytes));
  const attributes = listAttributes(header);
  // A cloud of one colour would be only a silhouette, so it is coloured by height.
  const chosen = findArray(path, attributes, options.array ?? (colorMax === 0 ? 'height' : undefined));
  sink.arrays(listArrays(attributes), chosen?.name);
  sink.zUp([0, -1, 0]);
  const total = sum(chunks.map(({ points }) => points));
  if (total === 0) return;

  const pool = sink.pool();
  const part = sink.part({ pool, primitive: 'points', material: plainMaterial(), coords: chosen ? 'scalar' : 'none' });
  let done = 0;
  for await (const records of readRecords(header, chunks)) {
    const look = chosen
      ? { coords: readValues(records, header, chosen) }
      : { colors: readColors(records, header, colorMax) };
    pool.append(readPositions(records, header), look);
    const indices = new Uint32Array(records.byteLength / header.recordBytes);
    for (let at = 0; at < indices.length; at++) indices[at] = done++;
    part.append(indices);
    await reportProgress(sink, done / total);
  }
  part.place();
}
