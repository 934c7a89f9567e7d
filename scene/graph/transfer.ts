// A transfer function for volumes that came without one. What a volume holds most of is taken to be its background
// and is left clear. Values grow denser the further they are from it, so that faint matter veils the dense but does
// not hide it.
import type { TransferPoint, VolumeAsset } from '../asset.ts';
import { colorAt } from './colormaps.ts';

type Range = [number, number];
type Distribution = Pick<VolumeAsset, 'range' | 'histogram'>;

const BIN_COUNT = 256;
const POINT_COUNT = 33;
/** The share of the samples on each side of the background that may lie past the end of the ramp. */
const OUTLIER_SHARE = 0.005;
/** The start of the ramp stays clear, since a background is noisy. */
const CLEAR_SHARE = 0.08;
const STEEPNESS = 3;
/** The optical depth of a typical ray through what is not background. */
const OPTICAL_DEPTH = 3.5;
/** The darkest colours of a map would be lost against the default background. */
const FIRST_COLOR = 0.12;

/** The default `unitDistance`, as a share of the volume's radius. */
export const UNIT_DISTANCE_SHARE = 0.1;

const sumOf = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0);
const clamp = (value: number): number => Math.min(Math.max(value, 0), 1);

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
      const value = range[0] + ((range[1] - range[0]) * (bin + 0.5)) / BIN_COUNT;
      histogram[Math.min(Math.floor(((value - low) / (high - low || 1)) * BIN_COUNT), BIN_COUNT - 1)] += count;
    }
  }
  return { range: [low, high], histogram };
}

/** How many bins it takes, from the background outwards, to pass all but the outliers. */
function reachOf(counts: readonly number[]): number {
  let left = sumOf(counts) * (1 - OUTLIER_SHARE);
  return left > 0 ? counts.findIndex((count) => (left -= count) <= 0) + 1 : 0;
}

/** The bin of the least value, unless another stands out from the rest and from that one. */
function backgroundOf(histogram: readonly number[]): number {
  const [most, total] = [Math.max(...histogram), sumOf(histogram)];
  const standsOut = most > Math.min((8 * total) / histogram.filter(Boolean).length, total / 4);
  return standsOut && most > 4 * histogram[0] ? histogram.indexOf(most) : 0;
}

/** The background's bin, and the bins at the two ends of the ramps that rise from it. */
function rampsOf(histogram: readonly number[]): { first: number; background: number; last: number } {
  const background = backgroundOf(histogram);
  const [below, above] = [histogram.slice(0, background).reverse(), histogram.slice(background + 1)].map(reachOf);
  return { first: background - below, background, last: background + Math.max(above, Number(below === 0)) };
}

/** `range` gives the values at the ends of one rising ramp, in place of those that the histogram suggests. */
export function defaultTransfer(
  { range: [low, high], histogram }: Distribution,
  colormap: string,
  range?: Range,
): TransferPoint[] {
  if (!(high > low) && !range) return [{ value: low || 0, color: colorAt(colormap, 0.5), opacity: 0.1 }];
  const valueOf = (bin: number) => low + ((high - low) * (bin + 0.5)) / BIN_COUNT;
  const bins = rampsOf(histogram);
  const [first, last] = range ?? [valueOf(bins.first), valueOf(bins.last)];
  const background = range ? first : valueOf(bins.background);
  const reach = Math.max(last - background, background - first);
  const densityOf = (value: number) =>
    clamp((Math.abs(Math.max(value, first) - background) / reach - CLEAR_SHARE) / (1 - CLEAR_SHARE)) ** STEEPNESS;

  const total = sumOf(histogram);
  const filled = sumOf(histogram.filter((_, bin) => densityOf(valueOf(bin)) > 0)) / total;
  const meanDensity = sumOf(histogram.map((count, bin) => count * densityOf(valueOf(bin)))) / total;
  // What fills a share of the volume is taken to be a ball, which covers this share of the picture of the volume.
  const covered = filled ** (2 / 3);
  const strength = (OPTICAL_DEPTH * UNIT_DISTANCE_SHARE * covered) / meanDensity || 1;
  return Array.from({ length: POINT_COUNT }, (_, index) => {
    const place = index / (POINT_COUNT - 1);
    const value = first + (last - first) * place;
    const color = colorAt(colormap, FIRST_COLOR + (1 - FIRST_COLOR) * place);
    return { value, color, opacity: 1 - Math.exp(-strength * densityOf(value)) };
  });
}
