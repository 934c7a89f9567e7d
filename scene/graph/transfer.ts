// A transfer function for volumes that came without one. What a volume holds most of is taken to be its background
// and is left clear. Values grow denser the further they are from it, so that faint matter veils the dense but does
// not hide it. Segmentations and even fields, which that would not suit, have profiles of their own.
import type { TransferPoint, VolumeAsset } from '../asset.ts';
import { colorAt } from './colormaps.ts';

type Range = [number, number];
type Distribution = Pick<VolumeAsset, 'range' | 'histogram'>;

/** Density from 0 to 1 by value, and the rising values at which the transfer function has its points. */
interface Profile {
  values: number[];
  densityOf: (value: number) => number;
}

const BIN_COUNT = 256;
const POINT_COUNT = 33;
/** The share of the samples on each side of the background that may lie past the end of the ramp. */
const OUTLIER_SHARE = 0.005;
/** The start of the ramp stays clear, since a background is noisy. */
const CLEAR_SHARE = 0.08;
const STEEPNESS = 3;
/** In Hounsfield units. */
const AIR_MAX = -500;
const LABELS_MAX = 16;
/** A field is even if no eighth of its range has more than this share of its samples. */
const EVEN_SHARE = 0.18;
const SHELL_COUNT = 4;
const SHELL_SHARPNESS = 16;
/** The optical depth of a typical ray through what is not background. */
const OPTICAL_DEPTH = 3.5;
/** The darkest colours of a map would be lost against the default background. */
const FIRST_COLOR = 0.12;

/** The default `unitDistance`, as a share of the volume's radius. */
export const UNIT_DISTANCE_SHARE = 0.1;

const sumOf = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0);
const clamp = (value: number): number => Math.min(Math.max(value, 0), 1);
const valueOf = ([low, high]: Range, bin: number): number => low + ((high - low) * (bin + 0.5)) / BIN_COUNT;
const evenlySpaced = ([first, last]: Range): number[] =>
  Array.from({ length: POINT_COUNT }, (_, index) => first + ((last - first) * index) / (POINT_COUNT - 1));

export const uniteRanges = (ranges: readonly Range[]): Range => [
  Math.min(...ranges.map(([low]) => low)),
  Math.max(...ranges.map(([, high]) => high)),
];

/** One histogram of several volumes. */
export function uniteDistributions(volumes: readonly Distribution[]): Distribution {
  const [low, high] = uniteRanges(volumes.map(({ range }) => range));
  const histogram = Array.from({ length: BIN_COUNT }, () => 0);
  for (const { range, histogram: counts } of volumes) {
    for (const [bin, count] of counts.entries()) {
      const place = (valueOf(range, bin) - low) / (high - low || 1);
      histogram[Math.min(Math.floor(place * BIN_COUNT), BIN_COUNT - 1)] += count;
    }
  }
  return { range: [low, high], histogram };
}

/** How many bins it takes, from the background outwards, to pass all but the outliers. */
function reachOf(counts: readonly number[]): number {
  let left = sumOf(counts) * (1 - OUTLIER_SHARE);
  return left > 0 ? counts.findIndex((count) => (left -= count) <= 0) + 1 : 0;
}

/** The first bin of real samples. CT scanners fill what lies outside their circle with one value far below air's. */
function firstMeasuredBin({ range, histogram }: Distribution): number {
  const bin = BIN_COUNT - reachOf(histogram.slice(1).reverse());
  const isPadded = histogram[0] > sumOf(histogram) / 10 && bin > BIN_COUNT / 8 && valueOf(range, bin) < AIR_MAX;
  return isPadded && bin < BIN_COUNT * (3 / 4) ? bin : 0;
}

/** The bin of the least value, unless another stands out from the rest and from those near that one. */
function backgroundOf(histogram: readonly number[]): number {
  const [most, total] = [Math.max(...histogram), sumOf(histogram)];
  const standsOut = most > Math.min((8 * total) / histogram.filter(Boolean).length, total / 4);
  const lowPeak = Math.max(...histogram.slice(0, CLEAR_SHARE * BIN_COUNT));
  if (!standsOut || most <= 4 * histogram[0]) return 0;
  return histogram.indexOf(most > 4 * lowPeak ? most : lowPeak);
}

function ramps([first, last]: Range, background: number): Profile {
  const reach = Math.max(last - background, background - first);
  const densityOf = (value: number) =>
    clamp((Math.abs(Math.max(value, first) - background) / reach - CLEAR_SHARE) / (1 - CLEAR_SHARE)) ** STEEPNESS;
  return { values: evenlySpaced([first, last]), densityOf };
}

function rampsFromBackground(distribution: Distribution): Profile {
  const start = firstMeasuredBin(distribution);
  const counts = distribution.histogram.slice(start);
  const background = backgroundOf(counts);
  const [below, above] = [counts.slice(0, background).reverse(), counts.slice(background + 1)].map(reachOf);
  const at = (offset: number) => valueOf(distribution.range, start + background + offset);
  return ramps([at(-below), at(Math.max(above, Number(below === 0)))], at(0));
}

/** The bins of a segmentation's labels: a few lone values, in a background of the least that fills most of it. */
function labelBins(histogram: readonly number[]): number[] {
  const bins = histogram.flatMap((count, bin) => (count > 0 && bin > 0 ? [bin] : []));
  const areLone = bins.every((bin) => histogram[bin - 1] === 0);
  return areLone && bins.length <= LABELS_MAX && histogram[0] > sumOf(histogram) / 2 ? bins : [];
}

/** A label's number says nothing of its weight, so each gets a peak of the same height, as wide as its bin. */
function peaks(range: Range, bins: number[]): Profile {
  const tops = bins.map((bin) => [valueOf(range, bin - 0.5), valueOf(range, bin + 0.5)]);
  return {
    values: bins.flatMap((bin, index) => [valueOf(range, ((bins[index - 1] ?? 0) + bin) / 2), ...tops[index]]),
    densityOf: (value) => Number(tops.some(([from, to]) => from <= value && value <= to)),
  };
}

/** A ramp would show only the side of an even field's greatest values. Between shells, one sees through to the rest. */
function shells([low, high]: Range): Profile {
  const densityOf = (value: number) =>
    Math.sin((Math.PI * SHELL_COUNT * (value - low)) / (high - low)) ** SHELL_SHARPNESS;
  return { values: evenlySpaced([low, high]), densityOf };
}

function profileOf(distribution: Distribution): Profile {
  const { range, histogram } = distribution;
  const labels = labelBins(histogram);
  if (labels.length > 1) return peaks(range, labels);
  const eighth = BIN_COUNT / 8;
  const counts = Array.from({ length: 8 }, (_, index) => sumOf(histogram.slice(index * eighth, (index + 1) * eighth)));
  return Math.max(...counts) < EVEN_SHARE * sumOf(histogram) ? shells(range) : rampsFromBackground(distribution);
}

/** The absorption of density 1, in one `unitDistance`. */
function strengthOf({ range, histogram }: Distribution, { densityOf }: Profile): number {
  const densities = histogram.map((_, bin) => densityOf(valueOf(range, bin)));
  const total = sumOf(histogram);
  const filled = sumOf(histogram.filter((_, bin) => densities[bin] > 0)) / total;
  const meanDensity = sumOf(histogram.map((count, bin) => count * densities[bin])) / total;
  // What fills a share of the volume is taken to be a ball, which covers this share of the picture of the volume.
  const covered = filled ** (2 / 3);
  return (OPTICAL_DEPTH * UNIT_DISTANCE_SHARE * covered) / meanDensity || 1;
}

/** `range` gives the values at the ends of one rising ramp, in place of what the histogram suggests. */
export function defaultTransfer(distribution: Distribution, colormap: string, range?: Range): TransferPoint[] {
  const [low, high] = distribution.range;
  if (!(high > low) && !range) return [{ value: low || 0, color: colorAt(colormap, 0.5), opacity: 0.1 }];
  const profile = range ? ramps(range, range[0]) : profileOf(distribution);
  const { values, densityOf } = profile;
  const strength = strengthOf(distribution, profile);
  return values.map((value, index) => ({
    value,
    color: colorAt(colormap, FIRST_COLOR + ((1 - FIRST_COLOR) * index) / (values.length - 1)),
    opacity: 1 - Math.exp(-strength * densityOf(value)),
  }));
}

/** A single slice has nothing behind it to see, so it shows as an opaque picture. */
export const sliceTransfer = (range: Range, colormap: string): TransferPoint[] =>
  evenlySpaced(range).map((value, index) => ({
    value,
    color: colorAt(colormap, index / (POINT_COUNT - 1)),
    opacity: 1,
  }));
