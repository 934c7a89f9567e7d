// The asset of a derived source. This runs on the coordinator, which reads nothing but headers here.
import { InputError } from '../../common/errors.ts';
import { kindOfFile } from '../../formats/index.ts';
import type { Asset, ModelAsset } from '../asset.ts';
import type { JobRunner } from '../jobs/job.ts';
import { buildPieces, buildSource, type PiecePlan } from '../pieces/source.ts';
import { planCap } from './cap.ts';
import { buildCellVolume } from './cell-volume.ts';
import type { Derivation, GridInfo, SourceOptions } from './derivation.ts';
import { gridFileOfVolume, openGrids, type GridFile } from './grid-file.ts';
import type { Paint } from './paint.ts';
import { SurfacePlanner } from './planner.ts';

const NO_PAINT: Paint = { arrays: [], isMapped: false, extremes: [] };

/** With no plans, the asset is empty and still tells the file's arrays and the range. */
const buildPlans = (runner: JobRunner, plans: PiecePlan[], paint = NO_PAINT): Promise<Asset> =>
  buildPieces(runner, plans.length > 0 ? plans : [{ fill: 'contours', input: { patches: [], paint } }]);

/** What can be derived of a file that has no solid cells. */
async function deriveOfSurfaces(runner: JobRunner, path: string, options: SourceOptions, derivation: Derivation) {
  const { surface } = derivation;
  if (surface.kind === 'slice' || surface.kind === 'isosurface') {
    const advice = '"clip" cuts a surface open, and "cap" closes the cut';
    throw new InputError(`${path}: it has no solid cells, and so no interior for "${surface.kind}" to show; ${advice}`);
  }
  if (surface.kind !== 'cut') return buildSource(runner, path, options);
  if (!surface.cap) return buildPlans(runner, []);
  const derive = { ...derivation, surface: { kind: 'boundary' } } as const;
  const whole =
    options.base ??
    (await runner.share(['surfaces', path, options, derive], (shared) => deriveAsset(shared, path, options, derive)));
  return buildPlans(runner, whole.kind === 'model' ? planCap(path, whole, surface.plane) : []);
}

/** Undefined if there are no solid cells. `shown` is the array that the node names. */
function describeGrids(file: GridFile, shown: string | undefined): GridInfo | undefined {
  if (!file.grids.some(({ hasSolids }) => hasSolids)) return undefined;
  const byName = new Map(file.grids.flatMap(({ arrays }) => arrays).map((array) => [array.name, array]));
  const ranges = [...byName.values()].flatMap((array) => {
    const { range } = file.measure(array);
    return range ? [{ array: array.name, range }] : [];
  });
  return { bounds: file.bounds, array: file.findArray(shown)?.name, ranges };
}

async function deriveOfGrids(runner: JobRunner, file: GridFile, array: string | undefined, derivation: Derivation) {
  const { surface } = derivation;
  const planner = new SurfacePlanner(runner, file, derivation, array);
  const asset = await buildPlans(runner, await planner.plan(), planner.paint);
  // A clipping plane may well miss a node.
  if (surface.kind !== 'cut' && surface.kind !== 'none') {
    const isEmpty = asset.kind === 'model' && asset.parts.length === 0;
    const what = surface.kind === 'boundary' ? 'no cell is left to show' : `the ${surface.kind} is empty`;
    const remarks = planner.remarks.length === 0 && isEmpty ? [what] : planner.remarks;
    for (const remark of remarks) runner.warn(`${file.path}: ${remark}`);
  }
  const { isOverlay, paint } = planner;
  const grid = describeGrids(file, array);
  return { ...asset, ...file.orientation, grid, labelColors: paint.labelColors, isOverlay } as ModelAsset;
}

export async function deriveAsset(
  runner: JobRunner,
  path: string,
  options: SourceOptions,
  derivation: Derivation,
): Promise<Asset> {
  const [{ surface, threshold, displace }, { base }] = [derivation, options];
  const name = base ? 'the data' : path;
  if (surface.kind === 'volume' && !threshold && !displace && !base && (await kindOfFile(path)) === 'volume') {
    return buildSource(runner, path, options);
  }
  const file = base ? 'levels' in base && gridFileOfVolume(name, base) : await openGrids(runner, path, options);
  if (!file && (threshold || displace)) {
    const key = threshold ? 'threshold' : 'displace';
    throw new InputError(`${name}: "${key}" needs a grid with arrays, as in a VTK file, and this holds only surfaces`);
  }
  if (surface.kind === 'volume') {
    const hasCells = file && file.grids.some(({ hasSolids }) => hasSolids);
    if (hasCells) return (await buildCellVolume(runner, file, derivation, options.array)) ?? buildPlans(runner, []);
    if (file && file.grids.length === 0) return buildPlans(runner, []);
    throw new InputError(
      `${name}: it has no solid cells, and so no interior for "volume" to show; write "model" instead`,
    );
  }
  if (options.radiusArray !== undefined && (threshold || displace)) {
    throw new InputError(`${name}: with "threshold" or "displace", "radius" must be a number, not an array`);
  }
  if (!file) return deriveOfSurfaces(runner, name, options, derivation);
  // A step in which nothing exists yet has no arrays to check either.
  if (file.grids.length === 0) return buildPlans(runner, []);
  const isFiltered = surface.kind === 'boundary' && (threshold || displace || file.grids[0].isImage);
  return isFiltered || surface.kind === 'none' || file.grids.some(({ hasSolids }) => hasSolids)
    ? deriveOfGrids(runner, file, options.array, derivation)
    : deriveOfSurfaces(runner, name, options, derivation);
}
