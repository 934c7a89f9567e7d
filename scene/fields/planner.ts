// Which blocks and which jobs make a slice, an isosurface or a boundary of a file's grids.
import { AXES, scale, type Box } from '../../common/geometry.ts';
import { quote } from '../../formats/io/byte-reader.ts';
import { labelColor } from '../graph/colormaps.ts';
import type { JobRunner } from '../jobs/job.ts';
import type { PiecePlan } from '../pieces/source.ts';
import { findNeighbours } from '../pieces/walls.ts';
import type { ContourInput } from './contour-jobs.ts';
import type { CellFilter, Derivation, DerivedSurface, Isosurface, Plane } from './derivation.ts';
import { boundsOfGrid, type GridFile } from './grid-file.ts';
import { findLevels, spacingOf } from './levels.ts';
import type { Paint } from './paint.ts';
import type { ContourArray, MeanTables } from './point-means.ts';
import { keyBiasFor, type SeamTables } from './seams.ts';
import { distanceRange, findInnerSides, passingCells, rangeIn, shareOut, touchesPlane } from './select.ts';
import { arrayIndex, type GridArray, type StoredGrid, type StoredNumbers } from './stored-grid.ts';

/** How far rounding may have moved points that were meant to lie on a plane, as shares of three sizes. */
const ROUNDING = { ofOffset: 2 ** -23, ofWidthAtMost: 1e-6, ofReach: 1e-14 };

/** Images round their origins when they are written, so points of two of them match within this share of a cell. */
const IMAGE_MATCH_SHARE = 1 / 256;

const formatNumber = (value: number): string => `${Number(value.toPrecision(7))}`;
const formatRange = ([low, high]: number[]): string => `from ${formatNumber(low)} to ${formatNumber(high)}`;

/** For each job, its own table and those of all the jobs whose blocks touch its own. */
function gatherSeams(shares: StoredGrid[], tables: (StoredNumbers | undefined)[], keyBias: number): SeamTables[] {
  // Keys match within one step of their rounding, so boxes may too.
  const margin = keyBias * Number.EPSILON;
  const boxes = shares.map(boundsOfGrid).map(({ min, max }) => ({ min, max: max.map((x) => x + margin) }) as Box);
  return findNeighbours(boxes).map((others, own) => ({
    own: tables[own]!,
    all: [own, ...others].sort((a, b) => a - b).flatMap((job) => tables[job] ?? []),
  }));
}

export class SurfacePlanner {
  /** Why the surface may be empty. */
  readonly remarks: string[] = [];
  readonly paint: Paint;
  /** Whether it is the labels of a segmentation on a plane. */
  readonly isOverlay: boolean;
  readonly #surface: DerivedSurface;
  readonly #runner: JobRunner;
  readonly #file: GridFile;
  readonly #filter: CellFilter;
  readonly #keyBias: number;

  constructor(runner: JobRunner, file: GridFile, derivation: Derivation, array: string | undefined) {
    const { surface, interpolation, mapsLabels, colorsLabelsByValue } = derivation;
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
      voxels && !mapsLabels
        ? labels?.map((label, index) => [label, colorOf(colorsLabelsByValue ? Math.abs(label - 1) : index)])
        : undefined;

    const contoured =
      surface.kind === 'isosurface' ? file.requireArray(surface.array ?? array, 'isosurface') : undefined;
    // One value would give one colour of the map, and a legend that says nothing.
    const isPlain = array === undefined && contoured === painted && 'values' in surface && surface.values.length === 1;

    this.isOverlay = labels !== undefined && 'plane' in surface;
    this.#surface = contoured ? ({ ...surface, array: contoured.name || undefined } as DerivedSurface) : surface;
    this.#runner = runner;
    this.#file = file;
    this.#filter = { ...filter, voxels };
    const steps = file.grids.every(({ isImage }) => isImage) ? file.grids.flatMap(spacingOf) : [0];
    this.#keyBias = keyBiasFor(file.bounds, IMAGE_MATCH_SHARE * steps.reduce((a, b) => Math.min(a, b)));
    this.paint = {
      arrays: file.arrays,
      array: isPlain ? undefined : painted?.name,
      isMapped: painted !== undefined && !isPlain && !painted.holdsColors && !labelColors,
      extremes: painted ? file.measure(painted).extremes : [],
      labelColors,
    };
    if (tested) this.#checkReach(tested, threshold.range, `the threshold ${formatRange(threshold.range)}`);
  }

  async plan(): Promise<PiecePlan[]> {
    const surface = this.#surface;
    if (surface.kind === 'isosurface') return this.#isosurface(surface);
    if ('plane' in surface) return this.#slice(surface.plane, surface.kind === 'slice');
    return surface.kind === 'boundary' ? this.#boundary() : [];
  }

  #boundary(): PiecePlan[] {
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
  #slice(given: Plane, mayFlip: boolean): Promise<PiecePlan[]> {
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

  async #isosurface({ array: name, values: levels }: Isosurface): Promise<PiecePlan[]> {
    const filter = this.#filter;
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
    const means = await this.#exchangeMeans(shares, array);
    return this.#contour(shares, (job) => ({ array, levels, means: means[job] }));
  }

  async #exchangeMeans(shares: StoredGrid[], array: ContourArray): Promise<MeanTables[]> {
    const [runner, keyBias, filter] = [this.#runner, this.#keyBias, { displace: this.#filter.displace }];
    const inputs = findLevels(shares).map((level, job) => ({ grid: shares[job], filter, array, keyBias, level }));
    const tables = await Promise.all(inputs.map((input) => runner.run({ kind: 'borderSums', input })));
    const sums = gatherSeams(shares, tables, keyBias);
    const nodes = await Promise.all(
      inputs.map(
        async (input, job) =>
          input.level.ratio && runner.run({ kind: 'hangingNodes', input: { ...input, sums: sums[job] } }),
      ),
    );
    return gatherSeams(shares, nodes, keyBias).map(({ all }, job) => {
      const level = inputs[job].level.index;
      return { level, sums: sums[job], hanging: level > 0 ? { own: tables[job], all } : undefined };
    });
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
