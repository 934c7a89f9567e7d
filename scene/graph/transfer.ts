// The transfer function of a volume that came without one. Its commonest value is taken to be the background, and is
// left clear. Values grow denser with their distance from it, so that faint matter veils dense matter but does not hide
// it. Segmentations, and fields whose values are spread evenly, have rules of their own.
import { sum } from '../../common/collections.ts';
import type { Vec3 } from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import type { TransferPoint } from '../asset.ts';
import { binValue, foregroundLabels, HISTOGRAM_BINS, type ValueDistribution } from '../distribution.ts';
import type { ValueRange } from '../value-range.ts';
import { fractionOf, valueAt, type ColorScale } from './color-mapping.ts';
import { colorAt, DEFAULT_COLORMAP, labelColor } from './colormaps.ts';
import type { Category, Colormap } from './nodes.ts';

/** A relative density from 0 to 1 for each value, and the range over which it varies. */
interface DensityProfile extends ColorScale {
  densityAt: (value: number) => number;
}

/** The lengths of a volume, in the world, that decide how dense it must be to be seen. */
export interface VolumeSize {
  radius: number;
  thinnestSide: number;
  sampleSpacing: number;
}

export interface GeneratedTransfer {
  points: TransferPoint[];
  unitDistance: number;
}

/** What the user asked for. `range` gives the ends of one rising ramp, in place of what the histogram suggests. */
interface TransferWishes {
  colormap?: Colormap;
  range?: ValueRange;
  log?: boolean;
  /** Makes it two ramps that rise from zero. */
  symmetric?: boolean;
  /** Of a segmentation: the labels that show. Default: all but the background. */
  categories?: Required<Category>[];
}

/** The default `unitDistance`, as a share of the volume's radius. */
export const UNIT_DISTANCE_SHARE = 0.1;

const POINT_COUNT = 33;
/** The share of the samples on each side of the background that may lie past the end of the ramp. */
const TAIL_SHARE = 0.005;
/** The start of the ramp stays clear, since a background is noisy. */
const CLEAR_SHARE = 0.08;
const RAMP_EXPONENT = 3;
/** Features at most this many samples thick get a straight ramp, since interpolation leaves little of their peaks. */
const THIN_FEATURE_SAMPLES = 2;
/** In Hounsfield units. */
const AIR_MAX = -500;
/** A field is even if no eighth of its range has more than this share of its samples. */
const EVEN_SHARE = 0.18;
const SHELL_COUNT = 4;
const SHELL_SHARPNESS = 16;
/** The optical depth of a typical ray through all that is not background, and the least through one small feature. */
const OPTICAL_DEPTH = { volume: 3.5, feature: 2.5 };
/** The most optical depth in one `unitDistance`. More would round opacities to 1, so that distance shrinks instead. */
const UNIT_OPTICAL_DEPTH_MAX = 8;
/** The darkest colours of a map would be lost against the default background. */
const FIRST_COLOR = 0.12;

const evenlySpaced = (scale: ColorScale): number[] =>
  Array.from({ length: POINT_COUNT }, (_, index) => valueAt(scale, index / (POINT_COUNT - 1)));

function mapColor(colormap: Colormap, index: number, count: number): Vec3 {
  const first = typeof colormap === 'string' ? FIRST_COLOR : 0;
  return colorAt(colormap, count > 1 ? first + ((1 - first) * index) / (count - 1) : 1);
}

/** How many of these bins, from the first, hold all but the tail of their samples. */
function binsBeforeTail(counts: readonly number[]): number {
  let left = sum(counts) * (1 - TAIL_SHARE);
  return left > 0 ? counts.findIndex((count) => (left -= count) <= 0) + 1 : 0;
}

/** The first bin of real samples. CT scanners pad what lies outside their circle with one value far below air's. */
function firstMeasuredBin({ range, histogram }: ValueDistribution): number {
  const bin = HISTOGRAM_BINS - binsBeforeTail(histogram.slice(1).reverse());
  const isPadded = histogram[0] > sum(histogram) / 10 && bin > HISTOGRAM_BINS / 8 && binValue(range, bin) < AIR_MAX;
  return isPadded && bin < HISTOGRAM_BINS * (3 / 4) ? bin : 0;
}

/** The first bin, unless a peak stands out from the mean and from the first bin. A peak of low values is preferred. */
function findBackgroundBin(histogram: readonly number[]): number {
  const [peak, total] = [Math.max(...histogram), sum(histogram)];
  const standsOut = peak > Math.min((8 * total) / histogram.filter(Boolean).length, total / 4);
  const lowPeak = Math.max(...histogram.slice(0, CLEAR_SHARE * HISTOGRAM_BINS));
  if (!standsOut || peak <= 4 * histogram[0]) return 0;
  return histogram.indexOf(peak > 4 * lowPeak ? peak : lowPeak);
}

/** Rises on both sides of the background, up to the ends of the range. */
function ramps(range: ValueRange, background: number, { featureSize = Infinity }: ValueDistribution): DensityProfile {
  const reach = Math.max(range[1] - background, background - range[0]);
  const exponent = featureSize <= THIN_FEATURE_SAMPLES ? 1 : RAMP_EXPONENT;
  const distanceAt = (value: number) => Math.abs(Math.max(value, range[0]) - background) / reach;
  return {
    range,
    densityAt: (value) => clamp((distanceAt(value) - CLEAR_SHARE) / (1 - CLEAR_SHARE), 0, 1) ** exponent,
  };
}

function rampsFromBackground(distribution: ValueDistribution): DensityProfile {
  const start = firstMeasuredBin(distribution);
  const counts = distribution.histogram.slice(start);
  const background = findBackgroundBin(counts);
  const [below, above] = [counts.slice(0, background).reverse(), counts.slice(background + 1)].map(binsBeforeTail);
  const binAt = (offset: number) => binValue(distribution.range, start + background + offset);
  return ramps([binAt(-below), binAt(Math.max(above, Number(below === 0)))], binAt(0), distribution);
}

function rampsAsWished(
  scale: ColorScale,
  symmetric: boolean | undefined,
  distribution: ValueDistribution,
): DensityProfile {
  if (!scale.log) return ramps(scale.range, symmetric ? 0 : scale.range[0], distribution);
  const { densityAt } = ramps([0, 1], 0, distribution);
  return { ...scale, densityAt: (value) => (value > 0 ? densityAt(fractionOf(scale, value)) : 0) };
}

/** A ramp would show only the side of an even field's greatest values. Between shells, one sees through to the rest. */
function shells([low, high]: ValueRange): DensityProfile {
  const densityAt = (value: number) =>
    Math.sin(Math.PI * SHELL_COUNT * ((value - low) / (high - low))) ** SHELL_SHARPNESS;
  return { range: [low, high], densityAt };
}

function chooseProfile(distribution: ValueDistribution): DensityProfile {
  const { range, histogram } = distribution;
  const eighth = HISTOGRAM_BINS / 8;
  const counts = Array.from({ length: 8 }, (_, index) => sum(histogram.slice(index * eighth, (index + 1) * eighth)));
  return Math.max(...counts) < EVEN_SHARE * sum(histogram) ? shells(range) : rampsFromBackground(distribution);
}

/** The length of a typical ray in the volume: its radius, unless it is a plate or a rod. */
const typicalPath = ({ radius, thinnestSide }: VolumeSize): number => Math.min(radius, 2 * thinnestSide);

/** The extinction coefficient that makes one feature of density 1 plain to see. */
const featureExtinction = ({ featureSize = Infinity }: ValueDistribution, size: VolumeSize): number =>
  OPTICAL_DEPTH.feature / (featureSize * size.sampleSpacing);

/** The extinction coefficient of density 1. */
function chooseExtinction(distribution: ValueDistribution, { densityAt }: DensityProfile, size: VolumeSize): number {
  const { range, histogram } = distribution;
  const densities = histogram.map((_, bin) => densityAt(binValue(range, bin)));
  const filledCount = sum(histogram.filter((_, bin) => densities[bin] > 0));
  const meanDensity = sum(histogram.map((count, bin) => count * densities[bin])) / filledCount;
  // What fills a share of the volume is taken to be one lump, whose size is the cube root of that share.
  const lump = Math.cbrt(filledCount / sum(histogram)) * typicalPath(size);
  const extinction = Math.max(OPTICAL_DEPTH.volume / lump, featureExtinction(distribution, size)) / meanDensity;
  return extinction || 1 / (UNIT_DISTANCE_SHARE * typicalPath(size));
}

/** Turns relative densities into opacities. */
function withExtinction(extinction: number, size: VolumeSize, points: TransferPoint[]): GeneratedTransfer {
  const unitDistance = Math.min(UNIT_DISTANCE_SHARE * typicalPath(size), UNIT_OPTICAL_DEPTH_MAX / extinction);
  const opacityOf = (density: number) => 1 - Math.exp(-extinction * unitDistance * density);
  return { unitDistance, points: points.map((point) => ({ ...point, opacity: opacityOf(point.opacity) })) };
}

/** All labels of a segmentation but its background. */
export const labelCategories = (distribution: ValueDistribution, colormap?: Colormap): Required<Category>[] =>
  foregroundLabels(distribution).map((value, index, { length }) => {
    return { value, name: `${value}`, color: colormap ? mapColor(colormap, index, length) : labelColor(index) };
  });

/** A point for each label. A label's number says nothing of its weight, so all but the background are opaque. */
function labelPoints({ labels = [] }: ValueDistribution, categories: Required<Category>[]): TransferPoint[] {
  const colors = new Map(categories.map(({ value, color }) => [value, color]));
  return labels.map((value) => ({
    value,
    color: colors.get(value) ?? categories[0]?.color ?? [0, 0, 0],
    opacity: Number(colors.has(value)),
  }));
}

export function generateTransfer(
  distribution: ValueDistribution,
  size: VolumeSize,
  { colormap, range, log, symmetric, categories }: TransferWishes = {},
): GeneratedTransfer {
  if (distribution.labels && !range) {
    const extinction = Math.max(featureExtinction(distribution, size), OPTICAL_DEPTH.volume / typicalPath(size));
    return withExtinction(
      extinction,
      size,
      labelPoints(distribution, categories ?? labelCategories(distribution, colormap)),
    );
  }
  colormap ??= DEFAULT_COLORMAP;
  const [low, high] = distribution.range;
  if (!(high > low) && !range) {
    const points = [{ value: low, color: colorAt(colormap, 0.5), opacity: 0.1 }];
    return { points, unitDistance: UNIT_DISTANCE_SHARE * typicalPath(size) };
  }
  const profile = range ? rampsAsWished({ range, log }, symmetric, distribution) : chooseProfile(distribution);
  const points = evenlySpaced(profile).map((value, index) => ({
    value,
    // With a range, a value has the colour that it has on a surface, and the middle of a diverging map stays at zero.
    color: range ? colorAt(colormap, index / (POINT_COUNT - 1)) : mapColor(colormap, index, POINT_COUNT),
    opacity: profile.densityAt(value),
  }));
  return withExtinction(chooseExtinction(distribution, profile, size), size, points);
}

/**
 * A single slice has nothing behind it to see, so it shows as an opaque picture. Labels stop just short of infinite
 * extinction, which lets a scan's slice in the same place show through them.
 */
export function sliceTransfer(
  distribution: ValueDistribution,
  size: VolumeSize,
  { colormap, range, log, categories }: TransferWishes,
): GeneratedTransfer {
  if (distribution.labels && !range) {
    return withExtinction(
      UNIT_OPTICAL_DEPTH_MAX / size.thinnestSide,
      size,
      labelPoints(distribution, categories ?? labelCategories(distribution, colormap)),
    );
  }
  const points = evenlySpaced({ range: range ?? distribution.range, log }).map((value, index) => ({
    value,
    color: colorAt(colormap ?? DEFAULT_COLORMAP, index / (POINT_COUNT - 1)),
    opacity: 1,
  }));
  return { points, unitDistance: UNIT_DISTANCE_SHARE * size.radius };
}
