// What is known of an array's values in some files, in a form that is small, plain JSON, and can be united.
import { groupBy } from '../../common/collections.ts';
import type { Asset } from '../asset.ts';
import { uniteDistributions, type ValueDistribution } from '../distribution.ts';
import { uniteRanges, ValueRangeFinder, type ValueRange } from '../value-range.ts';

export interface ValueSummary {
  /** Empty if the file gives the array no name. */
  name: string;
  /** On surfaces: the few least and greatest values, from which `ValueRangeFinder` tells the range from fill values. */
  extremes: number[];
  volumes?: { range: ValueRange; distribution: ValueDistribution };
}

/** The name of the array that an asset shows: empty if that has no name, and undefined if it shows none. */
export const shownArrayName = (asset: Asset): string | undefined =>
  asset.kind === 'volume' ? (asset.array ?? '') : asset.scalar?.name;

/** Empty for a model that shows no array. */
export function summarizeAsset(asset: Asset): ValueSummary[] {
  if (asset.kind === 'volume') {
    const { array: name = '', range, distribution } = asset;
    return [{ name, extremes: [], volumes: { range, distribution } }];
  }
  return asset.scalar ? [{ name: asset.scalar.name, extremes: asset.scalar.extremes ?? asset.scalar.range }] : [];
}

function uniteOneArray(summaries: ValueSummary[]): ValueSummary {
  if (summaries.length === 1) return summaries[0];
  const finder = new ValueRangeFinder();
  for (const { extremes } of summaries) finder.add(extremes);
  const united: ValueSummary = { name: summaries[0].name, extremes: finder.extremes };
  const volumes = summaries.flatMap((summary) => summary.volumes ?? []);
  if (volumes.length > 0) {
    const distribution = uniteDistributions(volumes.map((volume) => volume.distribution));
    united.volumes = { range: uniteRanges(volumes.map(({ range }) => range)), distribution };
  }
  return united;
}

/** One summary for each name. */
export const uniteSummaries = (summaries: readonly ValueSummary[]): ValueSummary[] =>
  [...groupBy(summaries, ({ name }) => name).values()].map(uniteOneArray);

/** The least and greatest value, without fill values. */
export function summaryRange({ extremes, volumes }: ValueSummary): ValueRange {
  const finder = new ValueRangeFinder();
  finder.add(extremes);
  const ranges = [finder.range, volumes?.range].filter((range) => range !== undefined);
  return ranges.length > 0 ? uniteRanges(ranges) : [0, 0];
}
