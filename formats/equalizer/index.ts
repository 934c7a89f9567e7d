// The volumes of Equalizer's eVolve: bytes in NAME.raw, described by NAME.raw.vhf.
import { basename } from 'node:path';
import { InputError } from '../../common/errors.ts';
import { vec3Of, type Vec3 } from '../../common/geometry.ts';
import type { TransferPoint } from '../types.ts';
import { SideFiles } from '../io/side-files.ts';
import type { Piece } from '../pieces.ts';
import type { AssetSink, ReadListener, ReadOptions, VolumeHeader } from '../sink.ts';
import { listRawVolume, selectSlices } from '../writers/raw-volume.ts';
import { withReader, quote, ByteReader, fileStart } from '../io/byte-reader.ts';
import { notANumber, parseNumber, TextReader } from '../io/text-reader.ts';
import { axisSteps, gridMatrix, countSamples, writeVolume } from '../writers/volume-writer.ts';

/** Three bytes of gradient, and then the value. */
const GRADIENT_VOXEL_BYTES = 4;

/** Every value of each key, in order. */
function readKeys(reader: TextReader): Map<string, number[]> {
  const keys = new Map<string, number[]>();
  reader.refuseUtf16();
  for (; reader.more(); reader.skipLine()) {
    const line = reader.restOfLine();
    if (/^TF:?$/i.test(line)) continue;
    const [, key, text] = /^(\w+)\s*=\s*(\S+)/.exec(line.toLowerCase()) ?? [];
    if (key === undefined) throw reader.error(`expected "key=value", but found ${quote(line)}`);
    const value = parseNumber(text);
    if (value === undefined || !Number.isFinite(value)) throw reader.error(notANumber(text));
    if (!keys.has(key)) keys.set(key, []);
    keys.get(key)?.push(value);
  }
  return keys;
}

function readTransferPoints(path: string, keys: Map<string, number[]>): TransferPoint[] {
  const [size = 0] = keys.get('size') ?? [];
  const channels = ['r', 'g', 'b', 'a'].map((key) => keys.get(key) ?? []);
  if (channels.some((levels) => levels.length !== size || levels.some((value) => value < 0 || value > 255))) {
    throw new InputError(
      `${path}: the transfer function is cut off or wrong: it needs ${size} each of r, g, b and a, from 0 to 255`,
    );
  }
  // eVolve takes the table's alpha for the extinction in one slice.
  return channels[3].map((alpha, value) => ({
    value,
    color: vec3Of((k) => channels[k][value] / 255),
    opacity: 1 - Math.exp(-alpha / 255),
  }));
}

/** As in eVolve, the box is centred and its longest side runs from -1 to 1, which is what configs' walls expect. */
function readDescription(reader: TextReader): VolumeHeader {
  const keys = readKeys(reader);
  const sides = ['w', 'h', 'd'];
  const missing = sides.find((key) => !keys.has(key));
  if (missing) throw new InputError(`${reader.path}: it is cut off, or has no "${missing}=" line`);
  const dims = sides.map((key) => keys.get(key)?.[0]) as Vec3;
  const scales = vec3Of((k) => keys.get(`${sides[k]}scale`)?.[0] ?? 1);
  const longest = Math.max(...dims.map((side, k) => side * scales[k]));
  const spacing = vec3Of((k) => (2 * scales[k]) / longest);
  const origin = vec3Of((k) => (spacing[k] * (1 - dims[k])) / 2);
  const points = readTransferPoints(reader.path, keys);
  const transfer = points.length > 0 ? { points, unitDistance: 2 / Math.max(...dims) } : undefined;
  return { dims, matrix: gridMatrix(axisSteps(spacing), origin), transfer };
}

function* readSamples(reader: ByteReader, whole: Vec3, voxelBytes: number, options: ReadOptions) {
  const [voxels, { firstSlice, dims }] = [countSamples(whole), selectSlices(whole, options)];
  reader.expect(voxels * voxelBytes, `${voxels} voxels`);
  if (reader.size > voxels * voxelBytes) {
    const rule = 'a voxel has 4 bytes if the name ends in _d.raw, and otherwise 1';
    throw new InputError(`${reader.path}: it has ${reader.size} bytes, too many for ${voxels} voxels (${rule})`);
  }
  reader.skip(firstSlice * dims[0] * dims[1] * voxelBytes);
  for (const chunk of reader.chunks(countSamples(dims) * voxelBytes)) {
    const batch = new Uint8Array(chunk.length / voxelBytes);
    for (let i = 0; i < batch.length; i++) batch[i] = chunk[(i + 1) * voxelBytes - 1];
    yield batch;
  }
}

function openDescription(path: string, sideFiles: SideFiles): Promise<VolumeHeader> {
  const name = `${basename(path)}.vhf`;
  const description = sideFiles.find(name, 'description');
  if (description === undefined) {
    throw new InputError(
      `${path}: its description ${quote(name)} is missing; for other raw data, write a .nhdr header and open that`,
    );
  }
  return withReader(new TextReader(fileStart(description)), readDescription);
}

export const listPieces = (path: string, _listener: ReadListener, options: ReadOptions): Promise<Piece[]> =>
  listRawVolume(path, options, async (sideFiles) => ({
    dims: (await openDescription(path, sideFiles)).dims,
    stepCount: 1,
  }));

export async function read(path: string, sink: AssetSink, options: ReadOptions): Promise<void> {
  const header = await openDescription(path, new SideFiles(path, sink, options));
  const { dims } = selectSlices(header.dims, options);
  const voxelBytes = /_d\.raw$/i.test(path) ? GRADIENT_VOXEL_BYTES : 1;
  await withReader(new ByteReader({ path, offset: 0, line: 0 }), (reader) =>
    writeVolume(path, sink, { ...header, dims }, readSamples(reader, header.dims, voxelBytes, options)),
  );
}
