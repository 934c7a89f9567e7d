// Levels of detail for a volume.
import { setImmediate } from 'node:timers/promises';
import { vec3Of } from '../../common/geometry.ts';
import type { VolumeAsset } from '../asset.ts';
import { BRICK_CELLS } from '../brick-format.ts';
import type { VolumeSamples } from '../../formats/sink.ts';
import { buildBricks } from './bricks.ts';
import { SampleSpool } from './sample-spool.ts';
import { withProgressRange, type BuildContext } from './context.ts';

/** The finer samples that make one coarser sample along an axis. */
interface Taps {
  first: number;
  weights: number[];
}

/** A tent over the three nearest samples. The first and the last sample stay where they are. */
function tapsAlong(fine: number, coarse: number): Taps[] {
  return Array.from({ length: coarse }, (_, index) => {
    if (index === 0 || index === coarse - 1) return { first: index === 0 ? 0 : fine - 1, weights: [1] };
    const at = (index * (fine - 1)) / (coarse - 1);
    const offset = at - Math.round(at);
    return { first: Math.round(at) - 1, weights: [0.25 - offset / 2, 0.5, 0.25 + offset / 2] };
  });
}

function addRow(sums: Float32Array, rows: VolumeSamples, start: number, weight: number): void {
  for (let x = 0; x < sums.length; x++) sums[x] += rows[start + x] * weight;
}

function filterRow(sums: Float32Array, across: Taps[], target: VolumeSamples, start: number): void {
  const isWhole = !(target instanceof Float32Array);
  for (let x = 0; x < across.length; x++) {
    const { first, weights } = across[x];
    let value = 0;
    for (let tap = 0; tap < weights.length; tap++) value += sums[first + tap] * weights[tap];
    target[start + x] = isWhole ? Math.round(value) : value;
  }
}

async function halve(fine: SampleSpool, site: BuildContext): Promise<SampleSpool> {
  const [width, height] = fine.dims;
  const dims = vec3Of((axis) => Math.ceil((fine.dims[axis] - 1) / 2) + 1);
  const coarse = new SampleSpool(site.scratch, dims, fine.type);
  const [across, down, deep] = dims.map((count, axis) => tapsAlong(fine.dims[axis], count));
  const [slices, slice] = [fine.allocate(3 * width * height), coarse.allocate(dims[0] * dims[1])];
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
    coarse.spool.append(slice);
    site.progress((z + 1) / dims[2]);
    await setImmediate();
  }
  return coarse;
}

/** The same volume with coarser levels after its own, down to one brick. `grid` has its samples. */
export async function addCoarserBricks(
  id: string,
  full: VolumeAsset,
  grid: SampleSpool,
  site: BuildContext,
): Promise<VolumeAsset> {
  const levels = [...full.levels];
  for (let finer = grid, left = 1; Math.max(...finer.dims) > BRICK_CELLS + 1; left /= 8) {
    const step = withProgressRange(site, 1 - left, 1 - left / 8);
    finer = await halve(finer, withProgressRange(step, 0, 0.75));
    levels.push(await buildBricks(finer, withProgressRange(step, 0.75, 1)));
  }
  return { ...full, id, levels };
}
