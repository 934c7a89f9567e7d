// Which jobs make a slice, an isosurface, a cut or a filtered boundary. This runs on the coordinator.
import { InputError } from '../../common/errors.ts';
import { AXES, scale, type Box } from '../../common/geometry.ts';
import { quote } from '../../formats/io/byte-reader.ts';
import type { ReadOptions } from '../../formats/sink.ts';
import type { Asset } from '../asset.ts';
import { labelColor } from '../graph/transfer.ts';
import type { JobRunner } from '../jobs/job.ts';
import { buildPieces, buildSource, type PiecePlan } from '../pieces/source.ts';
import { findNeighbours } from '../pieces/walls.ts';
import { planCap } from './cap.ts';
import type { ContourArray, ContourInput } from './contour-jobs.ts';
import type { CellFilter, Derivation, Isosurface, Plane } from './derivation.ts';
import { boundsOfGrid, openGrids, type GridFile } from './grid-file.ts';
import type { Paint } from './paint.ts';
import { keyBiasFor, type SeamTables } from './seams.ts';
import { distanceRange, findInnerSides, passingCells, rangeIn, shareOut, touchesPlane } from './select.ts';
import { arrayIndex, type GridArray, type StoredGrid, type StoredNumbers } from './stored-grid.ts';

/** How far rounding may have moved points that were meant to lie on a plane, as shares of three sizes. */
const ROUNDING = { ofOffset: 2 ** -23, ofWidthAtMost: 1e-6, ofReach: 1e-14 };

const NO_PAINT: Paint = { arrays: [], isMapped: false, extremes: [] };

const formatNumber = (value: number): string => `${Number(value.toPrecision(7))}`;
const formatRange = ([low, high]: number[]): string => `from ${formatNumber(low)} to ${formatNumber(high)}`;

/** For each job, its own table and those of all the jobs whose blocks touch its own. */
function gatherSeams(shares: StoredGrid[], tables: StoredNumbers[], keyBias: number): SeamTables[] {
  // Keys match within one step of their rounding, so boxes may too.
  const margin = keyBias * Number.EPSILON;
  const boxes = shares.map(boundsOfGrid).map(({ min, max }) => ({ min, max: max.map((x) => x + margin) }) as Box);
  return findNeighbours(boxes).map((others, own) => ({
    own: tables[own],
    all: [own, ...others].sort((a, b) => a - b).map((job) => tables[job]),
  }));
}

class SurfacePlanner {
  /** Why the surface may be empty. */
  readonly remarks: string[] = [];
  readonly paint: Paint;
  readonly #runner: JobRunner;
  readonly #file: GridFile;
  readonly #filter: CellFilter;
  readonly #keyBias: number;

  constructor(runner: JobRunner, file: GridFile, derivation: Derivation, array: string | undefined) {
    const { surface, interpolation, mapsLabels } = derivation;
    const [painted, filter] = [file.findArray(array), file.resolveFilter(derivation, array)];
    const { threshold } = filter;
    const tested = threshold && file.findArray(threshold.array || undefined);
    const labels = file.grids[0].bricks?.labels;
    const voxels =
      (interpolation ?? (labels ? 'nearest' : 'linear')) === 'nearest' &&
      surface.kind !== 'isosurface' &&
      !filter.displace &&
      [painted, tested].every((used) => used?.on !== 'cells') &&
      file.grids.every(({ axes, blocks }) => axes && !blocks.some(({ flags }) => flags));
    const colorOf = (index: number) => labelColor(index).map((level) => Math.round(255 * level));
    const labelColors: Paint['labelColors'] =
      voxels && !mapsLabels ? labels?.map((label, index) => [label, colorOf(index)]) : undefined;

    this.#runner = runner;
    this.#file = file;
    this.#filter = { ...filter, voxels };
    this.#keyBias = keyBiasFor(file.bounds);
    this.paint = {
      arrays: file.arrays,
      array: painted?.name,
      isMapped: painted !== undefined && !painted.holdsColors && !labelColors,
      extremes: painted ? file.measure(painted).extremes : [],
      labelColors,
    };
    if (tested) this.#checkReach(tested, threshold.range, `the threshold ${formatRange(threshold.range)}`);
  }

  boundary(): PiecePlan[] {
    const [filter, { paint }] = [this.#filter, this];
    return this.#file.grids.flatMap((whole) => {
      const sides = whole.dims && whole.hasSolids ? findInnerSides(whole, filter) : undefined;
      const shares = shareOut(whole, (block) => {
        const passing = passingCells(whole, block, filter);
        return passing !== 'none' && !(passing === 'all' && !block.flags && sides?.get(block)?.every(Boolean));
      });
      return shares.map((grid) => {
        const innerSides = sides && grid.blocks.map((block) => sides.get(block)!);
        return { fill: 'boundary', input: { grid, innerSides, filter, paint }, solid: grid.hasSolids } as const;
      });
    });
  }

  /** Faces that lie in the plane show as part of the cells below it. With `mayFlip`, also if there are none below. */
  slice(given: Plane, mayFlip: boolean): Promise<PiecePlan[]> {
    const { bounds } = this.#file;
    const [low, high] = distanceRange(bounds, given);
    const tolerance = Math.max(
      Math.min(ROUNDING.ofOffset * Math.abs(given.offset), ROUNDING.ofWidthAtMost * (high - low)),
      ROUNDING.ofReach * Math.max(Math.abs(low + given.offset), Math.abs(high + given.offset)),
    );
    const isFlipped = mayFlip && Math.abs(low) <= tolerance;
    const field = { plane: isFlipped ? { normal: scale(given.normal, -1), offset: -given.offset } : given, tolerance };
    if (!this.#filter.displace && (low > tolerance || high < -tolerance)) {
      const spans = AXES.map((k) => `${'xyz'[k]} ${formatRange([bounds.min[k], bounds.max[k]])}`);
      this.remarks.push(`the slice misses the grid, which has ${spans.join(', ')}`);
    }
    const shares = this.#solidGrids.flatMap((grid) =>
      shareOut(
        grid,
        (block) => touchesPlane(grid, block, this.#filter, field) && passingCells(grid, block, this.#filter) !== 'none',
      ),
    );
    return this.#contour(shares, () => field);
  }

  async isosurface({ array: name, values: levels }: Isosurface): Promise<PiecePlan[]> {
    const [filter, keyBias] = [this.#filter, this.#keyBias];
    const found = this.#file.requireArray(name, 'isosurface');
    for (const level of levels) this.#checkReach(found, [level, level], `the isosurface value ${formatNumber(level)}`);
    const array: ContourArray = { name: found.name, range: this.#file.measure(found).range ?? [0, 0] };
    const grids = this.#solidGrids.filter((grid) => grid.arrays[arrayIndex(grid, array.name)]?.on === found.on);

    if (found.on === 'points') {
      const isCrossed = ([low, high]: number[]) => levels.some((level) => low < level && level <= high);
      const shares = grids.flatMap((grid) =>
        shareOut(
          grid,
          (block) => isCrossed(rangeIn(grid, block, array.name)!) && passingCells(grid, block, filter) !== 'none',
        ),
      );
      return this.#contour(shares, () => ({ array, levels }));
    }
    // The means at a block's border take in its neighbours' values, so its own range rules nothing out.
    const shares = grids.flatMap((grid) => shareOut(grid, () => true));
    const inputs = shares.map((grid) => ({ grid, filter: { displace: filter.displace }, array, keyBias }));
    const sums = await Promise.all(inputs.map((input) => this.#runner.run({ kind: 'borderSums', input })));
    const means = gatherSeams(shares, sums, keyBias);
    return this.#contour(shares, (job) => ({ array, levels, means: means[job] }));
  }

  get #solidGrids(): StoredGrid[] {
    return this.#file.grids.filter(({ hasSolids }) => hasSolids);
  }

  #checkReach(array: GridArray, [from, to]: number[], what: string): void {
    const range = this.#file.measure(array).range;
    if (!range || (to >= range[0] && from <= range[1])) return;
    const name = array.name ? quote(array.name) : 'the samples';
    this.remarks.push(`${what} lies outside the range of ${name}, which is ${formatRange(range)}`);
  }

  async #contour(shares: StoredGrid[], fieldOf: (job: number) => ContourInput['field']): Promise<PiecePlan[]> {
    const [filter, keyBias, { paint }] = [this.#filter, this.#keyBias, this];
    const inputs = shares.map((grid, job) => ({ grid, filter, field: fieldOf(job), paint, keyBias }));
    const contours = await Promise.all(inputs.map((input) => this.#runner.run({ kind: 'contours', input })));
    const tables = contours.map(({ seams }) => seams);
    const seams = inputs.some(({ field }) => 'levels' in field) ? gatherSeams(shares, tables, keyBias) : [];
    return contours.flatMap(({ patches, paintShape }, job) => {
      const input = { patches, paintShape, seams: seams[job], part: shares[job].part, paint };
      return patches.length > 0 ? [{ fill: 'contours', input } as const] : [];
    });
  }
}

/** With no plans, the asset is empty and still lists the file's arrays. */
const buildPlans = (runner: JobRunner, plans: PiecePlan[], paint = NO_PAINT): Promise<Asset> =>
  buildPieces(runner, plans.length > 0 ? plans : [{ fill: 'contours', input: { patches: [], paint } }]);

/** What can be derived of a file that has no solid cells. */
async function deriveOfSurfaces(runner: JobRunner, path: string, options: ReadOptions, derivation: Derivation) {
  const { surface } = derivation;
  if (surface.kind === 'boundary') return buildSource(runner, path, options);
  if (surface.kind !== 'cut') {
    const advice = '"clip" cuts a surface open, and "cap" closes the cut';
    throw new InputError(`${path}: it has no solid cells, and so no interior for "${surface.kind}" to show; ${advice}`);
  }
  if (!surface.cap) return buildPlans(runner, []);
  const derive = { ...derivation, surface: { kind: 'boundary' } } as const;
  const whole = await runner.share(['surfaces', path, options, derive], (shared) =>
    deriveAsset(shared, path, options, derive),
  );
  return buildPlans(runner, whole.kind === 'model' ? planCap(whole, surface.plane) : []);
}

export async function deriveAsset(
  runner: JobRunner,
  path: string,
  options: ReadOptions,
  derivation: Derivation,
): Promise<Asset> {
  const { surface, threshold, displace } = derivation;
  const file = await openGrids(runner, path, options);
  if (!file && (threshold || displace)) {
    const key = threshold ? 'threshold' : 'displace';
    throw new InputError(`${path}: "${key}" needs a grid with arrays, such as a VTK file, and this format has none`);
  }
  // A step in which nothing exists yet has no arrays to check either.
  if (file?.grids.length === 0) return buildPlans(runner, []);
  const needsNoInterior = surface.kind === 'boundary' && (threshold || displace || file?.grids[0].isImage);
  if (!file || !(needsNoInterior || file.grids.some(({ hasSolids }) => hasSolids))) {
    return deriveOfSurfaces(runner, path, options, derivation);
  }

  const planner = new SurfacePlanner(runner, file, derivation, options.array);
  const plans =
    surface.kind === 'boundary'
      ? planner.boundary()
      : surface.kind === 'isosurface'
        ? await planner.isosurface({ values: surface.values, array: surface.array ?? options.array })
        : await planner.slice(surface.plane, surface.kind === 'slice');
  const asset = await buildPlans(runner, plans, planner.paint);
  // A clipping plane may well miss a node.
  if (surface.kind !== 'cut') {
    const isEmpty = asset.kind === 'model' && asset.parts.length === 0;
    const what = surface.kind === 'boundary' ? 'no cell passes the threshold' : `the ${surface.kind} is empty`;
    const remarks = planner.remarks.length === 0 && isEmpty ? [what] : planner.remarks;
    for (const remark of remarks) runner.warn(`${path}: ${remark}`);
  }
  return { ...asset, ...file.orientation };
}
