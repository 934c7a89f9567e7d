// What each kind of job does. These run in whichever process was given the job; `source.ts` decides which jobs to run.
import { bytesOf } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import type { AssetSink, ReadOptions } from '../../formats/sink.ts';
import type { Asset, BlobRef } from '../asset.ts';
import { buildEdges } from '../edges/edge-job.ts';
import { FIELD_FILLS, FIELD_RECIPES } from '../fields/jobs.ts';
import { addCoarserBricks } from '../pages/coarsen.ts';
import { withProgressRange, withStoredPieces, type BuildContext } from '../pages/context.ts';
import { addCoarserPages } from '../pages/detail.ts';
import { buildModel } from '../pages/model.ts';
import { addRadii } from '../pages/radii.ts';
import { SpoolingSink } from '../pages/spooling-sink.ts';
import { buildVolume } from '../pages/volume.ts';
import type { RankPiece } from '../streams/step-queue.ts';
import { loadRecording, recordSurfaces, replayCalls, replaySurfaces, storeRecording } from './recording.ts';
import { buildSlab, fillFromSubvolumes, surveyVolume, type SlabPlan } from './slab-jobs.ts';
import { findHulls, measureRecording, removeWalls, sortedUnion, type SolidPiece } from './walls.ts';

/** The share of a job's time that reading takes, roughly. */
const READING_SHARE = 0.25;

type Fill = (input: never, sink: AssetSink, context: BuildContext) => Promise<void>;

/** The ways to give a sink the content of one piece. Each must give the same every time. */
const FILLS = {
  ...FIELD_FILLS,
  async file({ path, options }: { path: string; options: ReadOptions }, sink: AssetSink, context: BuildContext) {
    await (await import('../../formats/index.ts')).readModelFile(path, sink, withStoredPieces(options, context));
  },
  subvolumes: fillFromSubvolumes,
  /** A function cannot be sent, so this one runs only on the thread that asked for it. */
  async callback({ fill }: { fill: (sink: AssetSink) => unknown; uniqueId: string }, sink: AssetSink) {
    await fill(sink);
  },
} satisfies Record<string, Fill>;

export type PieceContent = {
  [Name in keyof typeof FILLS]: { fill: Name; input: Parameters<(typeof FILLS)[Name]>[0] };
}[keyof typeof FILLS];

const newSink = (context: BuildContext): SpoolingSink =>
  new SpoolingSink(context.scratch, withProgressRange(context, 0, READING_SHARE));

const fillSink = ({ fill, input }: PieceContent, sink: AssetSink, context: BuildContext): Promise<void> =>
  (FILLS[fill] as Fill)(input as never, sink, withProgressRange(context, 0, READING_SHARE));

const describeOrientation = ({ zUpFront, space }: SpoolingSink) => ({
  ...(zUpFront && { zUpFront }),
  ...(space && { patientSpace: space }),
});

async function buildAsset(sink: SpoolingSink, context: BuildContext): Promise<Asset> {
  const [id, rest] = [context.resultId(), withProgressRange(context, READING_SHARE, 1)];
  const { spooledVolume, allArrays } = sink;
  const asset = await (spooledVolume ? buildVolume(id, spooledVolume, allArrays, rest) : buildModel(id, sink, rest));
  if (asset.kind === 'volume') asset.array = sink.chosenArray;
  return { ...asset, ...describeOrientation(sink) };
}

const radiusArrayOf = ({ fill, input }: PieceContent) => (fill === 'file' ? input.options.radiusArray : undefined);

async function buildPiece(content: PieceContent, context: BuildContext): Promise<Asset> {
  const [sink, array] = [newSink(context), radiusArrayOf(content)];
  await fillSink(content, sink, context);
  if (content.fill === 'file' && array !== undefined) {
    const radii = newSink(context);
    await FILLS.file({ ...content.input, options: { ...content.input.options, array } }, radii, context);
    addRadii(sink, radii, context.scratch);
  }
  return buildAsset(sink, context);
}

export const RECIPES = {
  ...FIELD_RECIPES,

  /** Takes a piece of a stream from its rank into the cache. */
  receive: async (piece: RankPiece, context: BuildContext): Promise<BlobRef> =>
    context.write(await context.fetch(piece)),
  edges: buildEdges,

  /** Makes the pages or bricks of a piece. */
  piece: buildPiece,

  /** Stores the surfaces of a piece until its neighbours are known. If it can have no walls, it makes pages at once. */
  async solidPiece(
    { content, isAlone }: { content: PieceContent; isAlone: boolean },
    context: BuildContext,
  ): Promise<Asset | SolidPiece> {
    // A recording has no room for radii.
    if (radiusArrayOf(content) !== undefined) return buildPiece(content, context);
    const sink = newSink(context);
    const recording = await recordSurfaces(sink, (recorder) => fillSink(content, recorder, context));
    const hulls = findHulls(recording);
    if (hulls.filter(({ length }) => length > 0).length <= (isAlone ? 1 : 0)) {
      replaySurfaces(recording, sink);
      return buildAsset(sink, context);
    }
    const keys = context.write(bytesOf(hulls.length === 1 ? hulls[0] : sortedUnion(hulls)));
    return { kind: 'solid', recording: storeRecording(recording, context), keys, bounds: measureRecording(recording) };
  },

  /** Makes the pages of a solid piece, without the faces that lie against its neighbours. */
  async outerFaces(input: { recording: BlobRef; neighbourKeys: BlobRef[] }, context: BuildContext): Promise<Asset> {
    const [sink, recording] = [newSink(context), await loadRecording(input.recording, context)];
    await removeWalls(recording, input.neighbourKeys, context);
    replayCalls(recording, sink);
    replaySurfaces(recording, sink);
    return buildAsset(sink, context);
  },

  /** Reads a share of a volume, and says what it holds. It gives null for an empty one. */
  async surveyVolume(
    { content, storeSamples }: { content: PieceContent; storeSamples: boolean },
    context: BuildContext,
  ) {
    const sink = newSink(context);
    await fillSink(content, sink, context);
    if (!sink.spooledVolume) return null;
    const metadata = { arrays: sink.allArrays, array: sink.chosenArray, ...describeOrientation(sink) };
    const rest = withProgressRange(context, READING_SHARE, 1);
    return { ...(await surveyVolume(sink.spooledVolume, storeSamples, rest)), metadata };
  },

  /** Makes the bricks of a slab. */
  async slab({ content, plan }: { content: PieceContent; plan: SlabPlan }, context: BuildContext) {
    const sink = newSink(context);
    await fillSink(content, sink, context);
    return buildSlab(sink.spooledVolume, plan, withProgressRange(context, READING_SHARE, 1));
  },

  /** A model's coarser pages are made of its full ones. A volume's samples are quicker to read again than to unbrick. */
  async detail({ full, content }: { full: Asset; content?: PieceContent }, context: BuildContext): Promise<Asset> {
    if (full.kind === 'model') return addCoarserPages(context.resultId(), full, context);
    if ('chunks' in full) return full;
    const sink = newSink(context);
    if (content) await fillSink(content, sink, context);
    if (sink.spooledVolume?.dims.join() !== full.levels[0].dims.join()) {
      throw new InputError('the volume changed while its levels of detail were built');
    }
    return addCoarserBricks(context.resultId(), full, sink.spooledVolume, withProgressRange(context, READING_SHARE, 1));
  },
};

export type JobKind = keyof typeof RECIPES;
export type JobInput<Kind extends JobKind> = Parameters<(typeof RECIPES)[Kind]>[0];
export type JobOutput<Kind extends JobKind> = Awaited<ReturnType<(typeof RECIPES)[Kind]>>;
