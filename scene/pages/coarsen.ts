// Levels of detail for a volume.
import { setImmediate } from 'node:timers/promises';
import { vec3Of } from '../../common/geometry.ts';
import type { ImageVolume } from '../asset.ts';
import { BRICK_CELLS } from '../brick-format.ts';
import type { NumberArray } from '../../formats/io/numbers.ts';
import { buildBricks } from './bricks.ts';
import { SampleSpool, type VolumeDraft } from './sample-spool.ts';
import { withProgressRange, type BuildContext } from './context.ts';
import { encodeSamples } from './volume.ts';

/** The finer samples that make one coarser sample along an axis. */
interface FilterTaps {
  first: number;
  weights: number[];
}

/** A tent filter over the three nearest samples. The first and the last sample stay where they are. */
function tentFilter(fine: number, coarse: number): FilterTaps[] {
  return Array.from({ length: coarse }, (_, index) => {
    if (index === 0 || index === coarse - 1) return { first: index === 0 ? 0 : fine - 1, weights: [1] };
    const at = (index * (fine - 1)) / (coarse - 1);
    const offset = at - Math.round(at);
    return { first: Math.round(at) - 1, weights: [0.25 - offset / 2, 0.5, 0.25 + offset / 2] };
  });
}

/** For labels and colours, whose means would be other labels and colours. */
const nearestFilter = (fine: number, coarse: number): FilterTaps[] =>
  Array.from({ length: coarse }, (_, index) => ({
    first: Math.round((index * (fine - 1)) / (coarse - 1)) || 0,
    weights: [1],
  }));

function addRow(sums: Float32Array, rows: NumberArray, start: number, weight: number): void {
  for (let x = 0; x < sums.length; x++) sums[x] += rows[start + x] * weight;
}

function filterRow(sums: Float32Array, across: FilterTaps[], target: NumberArray, start: number): void {
  const isWhole = !(target instanceof Float32Array);
  for (let x = 0; x < across.length; x++) {
    const { first, weights } = across[x];
    let value = 0;
    for (let tap = 0; tap < weights.length; tap++) value += sums[first + tap] * weights[tap];
    target[start + x] = isWhole ? Math.round(value) : value;
  }
}

async function halve(fine: SampleSpool, filter: typeof tentFilter, context: BuildContext): Promise<SampleSpool> {
  const [width, height] = fine.dims;
  const dims = vec3Of((axis) => Math.ceil((fine.dims[axis] - 1) / 2) + 1);
  const coarse = new SampleSpool(context.scratch, dims);
  const [across, down, deep] = dims.map((count, axis) => filter(fine.dims[axis], count));
  const [slices, slice] = [fine.allocate(3 * width * height), fine.allocate(dims[0] * dims[1])];
  const sums = new Float32Array(width);
  for (const [z, inZ] of deep.entries()) {
    fine.read(0, inZ.first, slices.subarray(0, inZ.weights.length * width * height));
    down.forEach((inY, y) => {
      sums.fill(0);
      inZ.weights.forEach((weightZ, k) =>
        inY.weights.forEach((weightY, j) =>
          addRow(sums, slices, (k * height + inY.first + j) * width, weightZ * weightY),
        ),
      );
      filterRow(sums, across, slice, y * dims[0]);
    });
    coarse.append(slice);
    context.progress((z + 1) / dims[2]);
    await setImmediate();
  }
  return coarse;
}

/** The same volume with coarser levels after its own, down to one brick. */
export async function addCoarserBricks(
  id: string,
  full: ImageVolume,
  draft: VolumeDraft,
  context: BuildContext,
): Promise<ImageVolume> {
  const levels = [...full.levels];
  const filter = full.colors || full.distribution.labels ? nearestFilter : tentFilter;
  const encoded = await encodeSamples(draft, withProgressRange(context, 0, 0));
  for (let { spool } = encoded, left = 1; Math.max(...spool.dims) > BRICK_CELLS + 1; left /= 8) {
    const step = withProgressRange(context, 1 - left, 1 - left / 8);
    spool = await halve(spool, filter, withProgressRange(step, 0, 0.75));
    levels.push(await buildBricks({ ...encoded, spool }, withProgressRange(step, 0.75, 1)));
  }
  return { ...full, id, levels };
}
