/**
 * Builds a volume in slabs: runs of whole layers of bricks along z. Fill values and the encoding of samples depend on
 * the whole volume, so a first round of jobs surveys the samples, and a second makes the bricks.
 *
 * A raw file is read in both rounds, a slab at a time. The pieces of a parallel image lie anywhere in the volume, so the
 * first round stores their samples in the cache, and each slab is put together from there.
 */
import { mat4n } from 'wgpu-matrix';
import { sum } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import { add, transformBox, transformPoint, vec3Of, type Vec3 } from '../../common/geometry.ts';
import type { Piece } from '../../formats/pieces.ts';
import type { ReadOptions, VolumeHeader } from '../../formats/sink.ts';
import { countSamples } from '../../formats/writers/volume-writer.ts';
import type { ImageVolume } from '../asset.ts';
import { BRICK_CELLS, countBricksAlong } from '../brick-format.ts';
import { digestOf } from '../cache/identity.ts';
import { LABELS_MAX } from '../distribution.ts';
import type { JobRunner } from '../jobs/job.ts';
import { describeCounts } from '../pages/volume-statistics.ts';
import { warnOfFillValues } from '../pages/volume.ts';
import { ValueRangeFinder } from '../value-range.ts';
import { volumeBox } from '../volume-layout.ts';
import type { JobOutput, PieceContent } from './recipes.ts';
import type { SlabPlan, StoredSubvolume } from './slab-jobs.ts';
import type { ArrayTypeName } from './typed-arrays.ts';

/** A slab has at least this many samples, and this many layers, since it also reads three slices of its neighbours. */
const SLAB_SAMPLES = 1 << 22;
const SLAB_LAYERS = 2;
/** The reader refuses a larger volume. */
const SIDE_MAX = 1 << 16;

type SlabExtent = Pick<SlabPlan, 'layers' | 'firstSlice' | 'ownSlices'> & { slices: [first: number, end: number] };
type Survey = NonNullable<JobOutput<'surveyVolume'>>;

function cutIntoSlabs([width, height, depth]: Vec3): SlabExtent[] {
  const layerCount = countBricksAlong(depth);
  const least = Math.max(SLAB_LAYERS, Math.ceil(SLAB_SAMPLES / (width * height * BRICK_CELLS)));
  const count = Math.max(1, Math.floor(layerCount / least));
  return Array.from({ length: count }, (_, slab) => {
    const [first, end] = [slab, slab + 1].map((at) => Math.floor((at * layerCount) / count));
    const [low, high] = [first * BRICK_CELLS, end * BRICK_CELLS];
    // A brick holds one sample before its first cell, and one past the far corner of its last.
    const slices: SlabExtent['slices'] = [Math.max(0, low - 1), Math.min(depth, high + 2)];
    return { layers: [first, end], firstSlice: slices[0], slices, ownSlices: [low, end < layerCount ? high : depth] };
  });
}

export const hasSlabs = ({ dims }: Piece): boolean =>
  dims !== undefined && dims.every((side) => side >= 1 && side <= SIDE_MAX) && cutIntoSlabs(dims).length > 1;

function uniteLabels(surveys: Survey[], [low, high]: [number, number]): number[] | undefined {
  if (low === high || !surveys.every(({ labels }) => labels)) return undefined;
  const all = new Set(surveys.flatMap(({ labels = [] }) => labels).filter((label) => label >= low && label <= high));
  return all.size <= LABELS_MAX ? [...all].sort((a, b) => a - b) : undefined;
}

/** The second round. `jobFor` says where a slab's samples come from. */
async function buildFromSurveys(
  runner: JobRunner,
  { header, type, surveys }: { header: VolumeHeader; type: ArrayTypeName; surveys: Survey[] },
  jobFor: (slices: SlabExtent['slices']) => { content: PieceContent; files?: string[]; bytes?: number },
): Promise<ImageVolume> {
  const values = new ValueRangeFinder();
  for (const { extremes } of surveys) values.add(extremes);
  const { range = [0, 0], extremes, fillValues } = values;
  warnOfFillValues(fillValues, runner);
  const whole = { extremes, labels: uniteLabels(surveys, range), totalSamples: countSamples(header.dims) };
  const slabs = await Promise.all(
    cutIntoSlabs(header.dims).map(({ slices, ...extent }) => {
      const { content, ...reading } = jobFor(slices);
      return runner.run({
        kind: 'slab',
        input: { content, plan: { ...extent, ...whole } },
        ...reading,
        runsAnywhere: true,
      });
    }),
  );
  const { dims, matrix, cellCentred, cellValues, transfer } = header;
  const [{ samples, encoding, colors }] = slabs;
  const levels = [{ dims, bricks: slabs.flatMap(({ bricks }) => bricks) }];
  const facts = { header, values, labels: whole.labels, isFloat: type.startsWith('Float') };
  return {
    ...surveys[0].metadata,
    samples,
    encoding,
    colors,
    matrix,
    cellCentred,
    cellValues,
    transfer,
    levels,
    range,
    kind: 'volume',
    id: digestOf(slabs.map(({ bricks }) => bricks[0].blob.file)),
    bounds: transformBox(matrix, volumeBox({ levels, cellCentred })),
    distribution: describeCounts(
      slabs.map(({ counts }) => counts),
      facts,
    ),
  };
}

/** For a piece with `dims`, whose reader can seek to any slice. */
export async function buildRawVolume(runner: JobRunner, path: string, options: ReadOptions, piece: Piece) {
  const { files, dims = [1, 1, 1], bytes = 0 } = piece;
  const jobFor = (slices: [number, number]) => {
    const content: PieceContent = { fill: 'file', input: { path, options: { ...options, slices } } };
    return { content, files, bytes: Math.round((bytes * (slices[1] - slices[0])) / dims[2]) };
  };
  const surveyed = await Promise.all(
    cutIntoSlabs(dims).map(({ ownSlices }) => {
      const { content, ...reading } = jobFor(ownSlices);
      return runner.run({ kind: 'surveyVolume', input: { content, storeSamples: false }, ...reading });
    }),
  );
  const surveys = surveyed.filter((survey) => survey !== null);
  return buildFromSurveys(runner, { header: { ...surveys[0].header, dims }, type: surveys[0].type, surveys }, jobFor);
}

/** A type that holds the samples of every piece. Only the pieces that have ghosts give floats. */
function commonType(surveys: Survey[]): ArrayTypeName {
  const types = [...new Set(surveys.map(({ type }) => type))];
  return types.length === 1 ? types[0] : types.some((type) => /64|nt32/.test(type)) ? 'Float64Array' : 'Float32Array';
}

/** Finds where each piece lies in the whole volume, from their matrices, which differ only by whole steps. */
function placeSubvolumes(path: string, surveys: Survey[]): { header: VolumeHeader; subvolumes: StoredSubvolume[] } {
  const [{ header }] = surveys;
  const toIndices = mat4n.inverse(header.matrix);
  const corners = surveys.map(({ header: { matrix } }) => transformPoint(toIndices, transformPoint(matrix, [0, 0, 0])));
  const least = vec3Of((axis) => corners.reduce((low, corner) => Math.min(low, Math.round(corner[axis])), 0));
  const subvolumes = surveys.map(({ header: { dims }, type, runs }, at) => {
    return { dims, type, runs, offset: vec3Of((axis) => Math.round(corners[at][axis]) - least[axis]) };
  });
  const ends = subvolumes.map(({ offset, dims }) => add(offset, dims));
  const dims = vec3Of((axis) => ends.reduce((high, end) => Math.max(high, end[axis]), 0));
  if (sum(subvolumes.map((each) => countSamples(each.dims))) < countSamples(dims)) {
    throw new InputError(`${path}: the pieces do not cover the image's ${dims.join(' x ')} samples`);
  }
  return { header: { ...header, dims, matrix: mat4n.translate(header.matrix, least) }, subvolumes };
}

/** For pieces that are each a box of one image. Nothing, if all of them are empty. */
export async function buildJoinedVolume(runner: JobRunner, path: string, options: ReadOptions, pieces: Piece[]) {
  const surveyAll = async (array: string | undefined): Promise<Survey[]> => {
    const surveyed = pieces.map((piece) => {
      const content: PieceContent = { fill: 'file', input: { path, options: { ...options, array, piece } } };
      const { files, bytes } = piece;
      return runner.run({ kind: 'surveyVolume', input: { content, storeSamples: true }, files, bytes });
    });
    return (await Promise.all(surveyed)).filter((survey) => survey !== null);
  };
  let surveys = await surveyAll(options.array);
  if (surveys.length === 0) return undefined;
  // Each piece takes its own active array. Where they differ, the first one's counts for all.
  const { array } = surveys[0].metadata;
  if (surveys.some(({ metadata }) => metadata.array !== array)) surveys = await surveyAll(array);
  const [{ header, subvolumes }, type] = [placeSubvolumes(path, surveys), commonType(surveys)];
  return buildFromSurveys(runner, { header, type, surveys }, (slices) => {
    const reaching = subvolumes.flatMap(({ runs, ...piece }) => {
      const inside = runs.filter(
        ({ first, end }) => piece.offset[2] + first < slices[1] && piece.offset[2] + end > slices[0],
      );
      return inside.length > 0 ? [{ ...piece, runs: inside }] : [];
    });
    return { content: { fill: 'subvolumes', input: { header, type, slices, subvolumes: reaching } } };
  });
}
