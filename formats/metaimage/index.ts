// MetaImage, the format of ITK, with the samples attached (.mha) or in other files (.mhd). A fourth axis is time.
import { scale, type Vec3 } from '../../common/geometry.ts';
import { fileStart, quote, withReader } from '../io/byte-reader.ts';
import { SideFiles } from '../io/side-files.ts';
import { TextReader } from '../io/text-reader.ts';
import type { Piece } from '../pieces.ts';
import type { AssetSink, ReadListener, ReadOptions } from '../sink.ts';
import { listRawVolume, selectSlices } from '../writers/raw-volume.ts';
import { countSamples, gridMatrix, listStepTimes, writeVolume } from '../writers/volume-writer.ts';
import { findRawData, readSamples } from './data.ts';
import { MetaImageHeader } from './header.ts';

/** The first three of a list, with a default for the third axis of a flat image. */
const spatial = ([x, y, z]: number[], flat: number): Vec3 => [x, y, z ?? flat];

async function openImage(path: string) {
  const header = await withReader(new TextReader(fileStart(path)), (reader) => new MetaImageHeader(reader));
  const kind = header.text('ObjectType') ?? 'Image';
  if (kind.toLowerCase() !== 'image') throw header.error('ObjectType', `only an Image is read, not ${quote(kind)}`);
  const [rank] = header.integers(1, 'NDims', 1) ?? [];
  if (![2, 3, 4].includes(rank)) throw header.error('NDims', 'an image must have 2, 3 or 4 dimensions');
  const sizes = header.integers(rank, 'DimSize', 1);
  if (!sizes) throw header.error('DimSize', 'it is missing');
  const spacing = header.numbers(rank, 'ElementSpacing', 'ElementSize') ?? sizes.map(() => 1);
  const origin = header.numbers(rank, 'Offset', 'Position', 'Origin') ?? sizes.map(() => 0);
  return { header, rank, sizes, spacing, origin };
}

export async function readTimes(path: string): Promise<number[]> {
  const { sizes, spacing, origin } = await openImage(path);
  return listStepTimes(path, sizes[3] ?? 1, (step) => origin[3] + step * (spacing[3] || 1));
}

export const listPieces = (path: string, _listener: ReadListener, options: ReadOptions): Promise<Piece[]> =>
  listRawVolume(path, options, async (sideFiles) => {
    const { header, rank, sizes } = await openImage(path);
    const isRaw = await findRawData(header, sideFiles, sizes[rank - 1]);
    return isRaw ? { dims: spatial(sizes, 1), stepCount: sizes[3] ?? 1 } : undefined;
  });

export async function read(path: string, sink: AssetSink, options: ReadOptions): Promise<void> {
  const { header, rank, sizes, spacing, origin } = await openImage(path);
  // Each run of `rank` numbers is the direction of one axis.
  const directions = header.numbers(rank * rank, 'TransformMatrix', 'Rotation', 'Orientation');
  const steps = spatial(spacing, 1).map((length, axis) => {
    const given = axis < rank ? directions?.slice(axis * rank, (axis + 1) * rank) : undefined;
    return scale(spatial(given ?? [0, 1, 2].map((k) => Number(k === axis)), 0), length);
  });
  const [components] = header.integers(1, 'ElementNumberOfChannels', 1) ?? [1];
  const { firstSlice, dims } = selectSlices(spatial(sizes, 1), options);
  const stepNumbers = countSamples(spatial(sizes, 1)) * components;
  const selection = {
    total: stepNumbers * (sizes[3] ?? 1),
    slices: sizes[rank - 1],
    first: stepNumbers * (options.step ?? 0) + firstSlice * dims[0] * dims[1] * components,
    count: countSamples(dims) * components,
  };
  const samples = readSamples(header, new SideFiles(path, sink, options), selection);
  // A flat image stays facing the default camera.
  if (rank > 2) sink.patientSpace('LPS');
  await writeVolume(
    path,
    sink,
    { dims, matrix: gridMatrix(steps, spatial(origin, 0)), components },
    samples,
    options.array,
  );
}
