import { setImmediate } from 'node:timers/promises';
import { InputError } from '../../common/errors.ts';
import { scale, transformBox, vec3Of } from '../../common/geometry.ts';
import type { DataArray, VolumeAsset, VolumeLevel } from '../asset.ts';
import type { VolumeSamples } from '../../formats/sink.ts';
import { buildBricks } from './bricks.ts';
import { SAMPLE_ARRAYS, type SampleSpool, type VolumeDraft } from './sample-spool.ts';
import { withProgressRange, type BuildContext } from './context.ts';

const HISTOGRAM_STEPS = 256;
const BATCH_SAMPLES = 1 << 20;

function rangeOf({ bricks }: VolumeLevel): [number, number] {
  const low = bricks.reduce((least, { range }) => Math.min(least, range?.[0] ?? Infinity), Infinity);
  const high = bricks.reduce((greatest, { range }) => Math.max(greatest, range?.[1] ?? -Infinity), -Infinity);
  return low <= high ? [low, high] : [0, 0];
}

function countSamples(samples: VolumeSamples, low: number, perUnit: number, counts: Float64Array): void {
  for (let at = 0; at < samples.length; at++) {
    const step = (samples[at] - low) * perUnit;
    if (step >= 0 && step < Infinity) counts[step | 0]++;
  }
}

async function histogramOf(grid: SampleSpool, [low, high]: [number, number], site: BuildContext): Promise<number[]> {
  // The greatest value lands one step too far, and is moved back at the end.
  const counts = new Float64Array(HISTOGRAM_STEPS + 1);
  const perUnit = high > low ? HISTOGRAM_STEPS / (high - low) : 0;
  const total = grid.dims[0] * grid.dims[1] * grid.dims[2];
  const batch = grid.allocate(Math.min(total, BATCH_SAMPLES));
  for (let first = 0; first < total; first += batch.length) {
    const samples = batch.subarray(0, total - first);
    countSamples(grid.spool.read(first * batch.BYTES_PER_ELEMENT, samples), low, perUnit, counts);
    site.progress((first + samples.length) / total);
    await setImmediate();
  }
  counts[HISTOGRAM_STEPS - 1] += counts[HISTOGRAM_STEPS];
  return Array.from(counts.subarray(0, HISTOGRAM_STEPS));
}

export async function buildVolume(
  id: string,
  draft: VolumeDraft,
  arrays: DataArray[],
  site: BuildContext,
): Promise<VolumeAsset> {
  const { dims, matrix, transfer, cellCentred } = draft.header;
  const given = draft.spool.bytes / SAMPLE_ARRAYS[draft.type].BYTES_PER_ELEMENT;
  if (given === 0 || given !== dims[0] * dims[1] * dims[2]) {
    throw new InputError(`a volume of ${dims.join('x')} samples was given ${given}`);
  }
  const level = await buildBricks(draft, withProgressRange(site, 0, 0.75));
  const range = rangeOf(level);
  const histogram = await histogramOf(draft, range, withProgressRange(site, 0.75, 1));
  const margin = vec3Of((axis) => (cellCentred && dims[axis] > 1 ? 0.5 : 0));
  const bounds = transformBox(matrix, { min: scale(margin, -1), max: vec3Of((axis) => dims[axis] - 1 + margin[axis]) });
  return {
    kind: 'volume',
    id,
    bounds,
    arrays,
    samples: draft.type,
    matrix,
    levels: [level],
    range,
    histogram,
    transfer,
  };
}
