import { setImmediate } from 'node:timers/promises';
import type { Brick, VolumeLevel } from '../asset.ts';
import { BLOCK_CELLS, BRICK_CELLS, BRICK_HEADER_BYTES, BRICK_SIDE, countBricksAlong } from '../brick-format.ts';
import type { VolumeSamples } from '../../formats/sink.ts';
import { SAMPLE_ARRAYS, type SampleSpool } from './sample-spool.ts';
import type { BuildContext } from './context.ts';

const BLOCKS_ALONG = BRICK_CELLS / BLOCK_CELLS;

const clamp = (index: number, count: number): number => Math.max(0, Math.min(count - 1, index));

/** Reads the rows that a line of bricks along x needs, repeating those at the volume's edge. */
function readLine(grid: SampleSpool, brickY: number, brickZ: number, line: VolumeSamples): void {
  const [width, height, depth] = grid.dims;
  const firstY = brickY * BRICK_CELLS - 1;
  const [from, to] = [clamp(firstY, height) - firstY, clamp(firstY + BRICK_SIDE - 1, height) - firstY];
  for (let z = 0; z < BRICK_SIDE; z++) {
    const slice = line.subarray(z * BRICK_SIDE * width, (z + 1) * BRICK_SIDE * width);
    const sliceZ = clamp(brickZ * BRICK_CELLS - 1 + z, depth);
    grid.read(firstY + from, sliceZ, slice.subarray(from * width, (to + 1) * width));
    for (let y = 0; y < BRICK_SIDE; y++) {
      const nearest = Math.max(from, Math.min(to, y));
      if (nearest !== y) slice.copyWithin(y * width, nearest * width, (nearest + 1) * width);
    }
  }
}

function cutBrick(line: VolumeSamples, width: number, brickX: number, samples: VolumeSamples): void {
  const firstX = brickX * BRICK_CELLS - 1;
  const from = clamp(firstX, width) - firstX;
  const end = clamp(firstX + BRICK_SIDE - 1, width) - firstX + 1;
  for (let to = 0, row = firstX; to < samples.length; to += BRICK_SIDE, row += width) {
    samples[to] = line[row + from];
    for (let x = from; x < end; x++) samples[to + x] = line[row + x];
    for (let x = end; x < BRICK_SIDE; x++) samples[to + x] = line[row + end - 1];
  }
}

function measureBlock(samples: VolumeSamples, block: number, ranges: Float32Array): void {
  const startOf = (place: number): number => 1 + (Math.floor(place) % BLOCKS_ALONG) * BLOCK_CELLS;
  const [x, y, z] = [startOf(block), startOf(block / BLOCKS_ALONG), startOf(block / BLOCKS_ALONG ** 2)];
  let low = Infinity;
  let high = -Infinity;
  for (let slice = z; slice <= z + BLOCK_CELLS; slice++) {
    for (let row = y; row <= y + BLOCK_CELLS; row++) {
      const first = (slice * BRICK_SIDE + row) * BRICK_SIDE + x;
      for (let at = first; at <= first + BLOCK_CELLS; at++) {
        const value = samples[at];
        if (value < low && value > -Infinity) low = value;
        if (value > high && value < Infinity) high = value;
      }
    }
  }
  ranges[2 * block] = low;
  ranges[2 * block + 1] = high;
}

function measureBrick(samples: VolumeSamples, ranges: Float32Array): Brick['range'] {
  let [low, high] = [Infinity, -Infinity];
  for (let block = 0; block < ranges.length / 2; block++) {
    measureBlock(samples, block, ranges);
    low = Math.min(low, ranges[2 * block]);
    high = Math.max(high, ranges[2 * block + 1]);
  }
  return low <= high ? [low, high] : undefined;
}

/** Bricks of one value throughout, as the empty space of most volumes is, share a blob. */
export async function buildBricks(grid: SampleSpool, site: BuildContext): Promise<VolumeLevel> {
  const [across, down, deep] = grid.dims.map(countBricksAlong);
  const line = grid.allocate(BRICK_SIDE ** 2 * grid.dims[0]);
  const bytes = Buffer.alloc(BRICK_HEADER_BYTES + BRICK_SIDE ** 3 * line.BYTES_PER_ELEMENT);
  const ranges = new Float32Array(bytes.buffer, 0, BRICK_HEADER_BYTES / 4);
  const samples = new SAMPLE_ARRAYS[grid.type](bytes.buffer, BRICK_HEADER_BYTES);
  const step = samples.BYTES_PER_ELEMENT;
  const isUniform = (): boolean =>
    bytes.subarray(BRICK_HEADER_BYTES, -step).equals(bytes.subarray(BRICK_HEADER_BYTES + step));
  const uniform = new Map<number, Brick>();
  const store = (): Brick => ({ range: measureBrick(samples, ranges), blob: site.write(bytes) });
  const bricks: Brick[] = [];
  for (let lineNumber = 0; lineNumber < down * deep; lineNumber++) {
    readLine(grid, lineNumber % down, Math.floor(lineNumber / down), line);
    for (let brickX = 0; brickX < across; brickX++) {
      cutBrick(line, grid.dims[0], brickX, samples);
      const isShared = isUniform();
      const brick = (isShared && uniform.get(samples[0])) || store();
      if (isShared) uniform.set(samples[0], brick);
      bricks.push(brick);
    }
    site.progress((lineNumber + 1) / (down * deep));
    await setImmediate();
  }
  return { dims: grid.dims, bricks };
}
