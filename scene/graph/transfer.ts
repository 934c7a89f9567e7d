// A transfer function for volumes that came without one.
import type { TransferPoint, VolumeAsset } from '../asset.ts';
import { colorAt } from './colormaps.ts';

type Range = [number, number];
type Distribution = Pick<VolumeAsset, 'range' | 'histogram'>;

const BIN_COUNT = 256;
const POINT_COUNT = 17;
const OPACITY_MAX = 0.9;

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

export function defaultTransfer(distribution: Distribution, colormap: string, range?: Range): TransferPoint[] {
  const [low, high] = range ?? distribution.range;
  return Array.from({ length: POINT_COUNT }, (_, index) => {
    const place = index / (POINT_COUNT - 1);
    return { value: low + (high - low) * place, color: colorAt(colormap, place), opacity: OPACITY_MAX * place };
  });
}
