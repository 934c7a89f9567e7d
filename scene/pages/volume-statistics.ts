// Measures the distribution of a volume's values, and tells a segmentation from a scan or a field.
import { setImmediate } from 'node:timers/promises';
import { sum } from '../../common/collections.ts';
import { AXES } from '../../common/geometry.ts';
import type { VolumeHeader } from '../../formats/sink.ts';
import { HistogramCounter, LABELS_MAX, type ValueDistribution } from '../distribution.ts';
import { colorLengths } from '../sample-encoding.ts';
import type { ValueRange, ValueRangeFinder } from '../value-range.ts';
import { withProgressRange, type BuildContext } from './context.ts';
import type { VolumeDraft } from './sample-spool.ts';

/** Of a larger volume, only some rows are compared with their neighbours. */
const COMPARED_SAMPLES_MAX = 1 << 22;
/** A volume is sparse if more than this share of it is background. */
const SPARSE_SHARE = 0.9;

/** Adds the values in `range` to `found`. Returns false as soon as they cannot be labels. */
function collectLabels(values: ArrayLike<number>, [low, high]: ValueRange, found: Set<number>): boolean {
  for (let at = 0, previous = NaN; at < values.length; at++) {
    const value = values[at];
    if (value === previous || !(value >= low && value <= high)) continue;
    if (!Number.isInteger(value) || found.add(value).size > LABELS_MAX) return false;
    previous = value;
  }
  return true;
}

/** Counts of pairs of neighbouring samples along one axis, by what they hold. */
class NeighbourCounts {
  background = 0;
  /** One is background, and the other is not. */
  edges = 0;
  /** Neither is background. */
  equal = 0;
  unequal = 0;
  /** Of the edges and the unequal pairs, those that skip a value which the volume has elsewhere. */
  jumps = 0;
}

function addCounts(all: NeighbourCounts[]): NeighbourCounts {
  const total = new NeighbourCounts();
  for (const pairs of all) for (const key of Object.keys(total) as (keyof NeighbourCounts)[]) total[key] += pairs[key];
  return total;
}

/** What counting some slices must know of the whole volume. */
interface WholeVolume {
  totalSamples: number;
  /** Its distinct values, sorted, if they could be labels. */
  labels?: number[];
}

function compareNeighbours(draft: VolumeDraft, [firstZ, endZ]: number[], whole: WholeVolume): NeighbourCounts[] {
  const { range = [0, 0] } = draft.values;
  const background = range[0] < 0 && range[1] >= 0 ? 0 : range[0];
  const [width, height, depth] = draft.dims;
  const ranks = new Map(whole.labels?.map((value, rank) => [value, rank]));
  const counts = AXES.map(() => new NeighbourCounts());
  const isPresent = (value: number): boolean => value >= range[0] && value <= range[1];
  const compare = (first: ArrayLike<number>, second: ArrayLike<number>, pairs: NeighbourCounts): void => {
    for (let x = 0; x < second.length; x++) {
      const a = first[x];
      const b = second[x];
      if (a === b) {
        if (a === background) pairs.background++;
        else if (isPresent(a)) pairs.equal++;
      } else if (isPresent(a) && isPresent(b)) {
        if (a === background || b === background) pairs.edges++;
        else pairs.unequal++;
        if (ranks.size > 0 && Math.abs(ranks.get(a)! - ranks.get(b)!) > 1) pairs.jumps++;
      }
    }
  };
  const [row, neighbour] = [draft.allocate(width), draft.allocate(width)];
  const stride = Math.max(1, whole.totalSamples / COMPARED_SAMPLES_MAX);
  for (let step = 0; step * stride < height * (endZ - firstZ); step++) {
    // Jittered by the golden ratio, so that the rows do not line up from slice to slice.
    const number = Math.floor(step * stride + ((step * 0.618034) % 1) * (stride - 1));
    const [y, z] = [number % height, Math.min(firstZ + Math.floor(number / height), endZ - 1)];
    compare(draft.read(y, z, row), row.subarray(1), counts[0]);
    if (y + 1 < height) compare(row, draft.read(y + 1, z, neighbour), counts[1]);
    if (z + 1 < depth) compare(row, draft.read(y, z + 1, neighbour), counts[2]);
  }
  return counts;
}

const backgroundShare = ({ background, edges, equal, unequal }: NeighbourCounts): number =>
  (background + edges / 2) / (background + edges + equal + unequal);

/**
 * Labels come in flat regions. So do the whole numbers of a field that changes slowly, but that passes through every
 * value on its way, where labels jump. Floats must also look like a mask, being mostly background.
 */
function looksLabelled(counts: NeighbourCounts[], labelCount: number, isFloat: boolean): boolean {
  const total = addCounts(counts);
  const isFlat = ({ background, edges, equal, unequal }: NeighbourCounts): boolean =>
    equal >= unequal && background + equal >= edges + unequal;
  if (!counts.every(isFlat) || (isFloat && backgroundShare(total) <= 0.5)) return false;
  const isVeryFlat = counts.every(({ equal, unequal }) => equal >= 2 * unequal);
  return labelCount <= (isVeryFlat ? 32 : 8) || 4 * total.jumps > total.edges + total.unequal;
}

/** The distinct values, sorted and without fill values, if they are few enough and whole, and so could be labels. */
export async function findLabels(draft: VolumeDraft, context: BuildContext): Promise<number[] | undefined> {
  if (draft.header.colors) return undefined;
  const { range = [0, 0] } = draft.values;
  const found = new Set<number>();
  for await (const batch of draft.batches(context)) if (!collectLabels(batch, range, found)) return undefined;
  return [...found].sort((a, b) => a - b);
}

/** The counts of several slabs add up to those of their volume. */
export interface SampleCounts {
  histogram: number[];
  /** For each axis. */
  neighbours: NeighbourCounts[];
}

export async function countSlices(
  draft: VolumeDraft,
  [firstZ, endZ]: number[],
  whole: WholeVolume,
  context: BuildContext,
): Promise<SampleCounts> {
  const { header, values, dims } = draft;
  const { range = [0, 0], coreRange = range } = values;
  const [counter, slice] = [new HistogramCounter(range, coreRange), draft.allocate(dims[0] * dims[1])];
  for (let z = firstZ; z < endZ; z++) {
    draft.read(0, z, slice);
    counter.add(header.colors ? colorLengths(slice) : slice);
    context.progress((z + 1 - firstZ) / (endZ - firstZ));
    await setImmediate();
  }
  return {
    histogram: counter.histogram,
    neighbours: header.colors ? [] : compareNeighbours(draft, [firstZ, endZ], whole),
  };
}

export async function measureDistribution(draft: VolumeDraft, context: BuildContext): Promise<ValueDistribution> {
  const { header, values } = draft;
  const { range = [0, 0] } = values;
  const labels = range[0] === range[1] ? undefined : await findLabels(draft, withProgressRange(context, 0, 0.3));
  const whole = { totalSamples: draft.count, labels };
  const counts = await countSlices(draft, [0, draft.dims[2]], whole, withProgressRange(context, 0.3, 1));
  const isFloat = draft.allocate(0).constructor.name.startsWith('Float');
  return describeCounts([counts], { header, values, labels, isFloat });
}

export function describeCounts(
  slabs: SampleCounts[],
  {
    header,
    values,
    labels,
    isFloat,
  }: { header: VolumeHeader; values: ValueRangeFinder; labels?: number[]; isFloat: boolean },
): ValueDistribution {
  const histogram = slabs[0].histogram.map((_, bin) => sum(slabs.map((slab) => slab.histogram[bin])));
  const distribution = { range: values.coreRange ?? [0, 0], histogram } satisfies ValueDistribution;
  if (header.colors) return distribution;

  const neighbours = AXES.map((axis) => addCounts(slabs.map((slab) => slab.neighbours[axis])));
  const total = addCounts(neighbours);
  const { edges, equal, unequal } = total;
  // The mean length of a run of samples: their count over the count of the runs' ends, both taken from the pairs.
  const runLength = (ends: number): number => Math.max(1, (edges + 2 * (equal + unequal)) / Math.max(ends, 1));
  if (labels && (header.labels || looksLabelled(neighbours, labels.length, isFloat))) {
    return { ...distribution, labels, featureSize: runLength(edges + 2 * unequal) };
  }
  const isSparse = backgroundShare(total) > SPARSE_SHARE;
  return isSparse ? { ...distribution, featureSize: runLength(edges) } : distribution;
}
