// Which jobs make the asset of a source. This runs on the coordinator, which reads nothing but headers here.
import type { Piece } from '../../formats/pieces.ts';
import type { ReadOptions } from '../../formats/sink.ts';
import { findArray } from '../../formats/writers/arrays.ts';
import type { Asset } from '../asset.ts';
import type { SourceOptions } from '../fields/derivation.ts';
import type { JobRunner } from '../jobs/job.ts';
import { listSourcePieces } from '../streams/pieces.ts';
import { joinPieces } from './join.ts';
import type { PieceContent } from './recipes.ts';
import { buildJoinedVolume, buildRawVolume, hasSlabs } from './slabs.ts';
import { findNeighbours } from './walls.ts';

/** A piece's content, with the files that giving it reads. */
export type PiecePlan = PieceContent & Partial<Pick<Piece, 'files' | 'bytes' | 'solid'>>;

const contentOf = ({ fill, input }: PiecePlan) => ({ fill, input }) as PieceContent;

/** Solid pieces take two rounds of jobs, since each needs the outer faces of its neighbours. */
async function buildFullDetail(runner: JobRunner, plans: PiecePlan[]): Promise<Asset[]> {
  const read = await Promise.all(
    plans.map((plan) => {
      const [content, { files, bytes }] = [contentOf(plan), plan];
      if (!plan.solid) return runner.run({ kind: 'piece', input: content, files, bytes });
      return runner.run({ kind: 'solidPiece', input: { content, isAlone: plans.length === 1 }, files, bytes });
    }),
  );
  const solids = read.filter((piece) => piece.kind === 'solid');
  const neighbours = findNeighbours(solids.map(({ bounds }) => bounds));
  const built = await Promise.all(
    solids.map(({ recording }, at) => {
      const neighbourKeys = neighbours[at].map((other) => solids[other].keys);
      return runner.run({ kind: 'outerFaces', input: { recording, neighbourKeys } });
    }),
  );
  let solidCount = 0;
  return read.map((piece) => (piece.kind === 'solid' ? built[solidCount++] : piece));
}

function addDetail(runner: JobRunner, full: Asset, plan: PiecePlan): Promise<Asset> {
  if (full.kind === 'model') return runner.run({ kind: 'detail', input: { full } });
  const { files, bytes } = plan;
  return runner.run({ kind: 'detail', input: { full, content: contentOf(plan) }, files, bytes });
}

async function buildEach(runner: JobRunner, plans: PiecePlan[]): Promise<Asset[]> {
  const assets = await buildFullDetail(runner, plans);
  return runner.detail ? Promise.all(assets.map((full, at) => addDetail(runner, full, plans[at]))) : assets;
}

/** Builds pieces, without the walls between them, and joins them into one asset. */
export const buildPieces = async (runner: JobRunner, plans: PiecePlan[]): Promise<Asset> =>
  joinPieces(await buildEach(runner, plans));

/** Nothing, unless it is a volume that can be built in slabs. Its coarser levels are built of the whole. */
async function buildInSlabs(runner: JobRunner, path: string, options: ReadOptions, pieces: Piece[]) {
  let full: Asset | undefined;
  if (pieces.some(({ isSubvolume }) => isSubvolume)) full = await buildJoinedVolume(runner, path, options, pieces);
  else if (pieces.some(hasSlabs)) full = await buildRawVolume(runner, path, options, pieces[0]);
  if (!(full && 'levels' in full) || !runner.detail) return full;
  const files = [...new Set([path, ...pieces.flatMap((piece) => piece.files)])];
  return addDetail(runner, full, { fill: 'file', input: { path, options }, files });
}

async function buildFile(runner: JobRunner, path: string, given: SourceOptions): Promise<Asset> {
  const { siblings: _, ...options } = given;
  const pieces = await listSourcePieces(runner, path, given);
  const volume = await buildInSlabs(runner, path, options, pieces);
  if (volume) return volume;
  const planFor = (array: string | undefined) => (piece: Piece) => {
    const { files, bytes, solid } = piece;
    return { fill: 'file', input: { path, options: { ...options, array, piece } }, files, bytes, solid } as const;
  };
  let assets = await buildEach(runner, pieces.map(planFor(options.array)));
  // Each piece takes its own active array. Where they differ, the first one's counts for all.
  const active = new Set(assets.flatMap((asset) => (asset.kind === 'model' && asset.scalar?.name) || []));
  if (active.size > 1) assets = await buildEach(runner, pieces.map(planFor([...active][0])));
  const asset = joinPieces(assets);
  // One piece may lack the array that was asked for, but not all of them.
  if (asset.kind === 'model' && asset.parts.length > 0) {
    for (const name of [options.array, options.radiusArray]) findArray(path, asset.arrays, name);
  }
  return asset;
}

/** Only a file whose named parts are batched depends on `partKeys`. Any other is read once, whatever they are. */
export async function buildSource(runner: JobRunner, path: string, options: SourceOptions): Promise<Asset> {
  const asset = await buildFile(runner, path, { ...options, partKeys: undefined });
  const isBatched = asset.kind === 'model' && asset.placements.some(({ members }) => members);
  return isBatched && options.partKeys?.length ? buildFile(runner, path, options) : asset;
}
