// Cuts a grid of samples into bricks, in the layout of `brick-format.ts`.
import { setImmediate } from 'node:timers/promises';
import { clamp } from '../../common/math.ts';
import type { NumberArray } from '../../formats/io/numbers.ts';
import type { Brick, ImageVolume, VolumeLevel } from '../asset.ts';
import { BLOCK_CELLS, BRICK_CELLS, BRICK_HEADER_BYTES, BRICK_SIDE, SAMPLE_ARRAYS } from '../brick-format.ts';
import { countBricksAlong } from '../brick-format.ts';
import { colorLengths, decodeSample, type SampleEncoding } from '../sample-encoding.ts';
import type { BuildContext } from './context.ts';
import type { SampleSpool } from './sample-spool.ts';

/** Samples as bricks hold them. */
export interface EncodedSamples extends Pick<ImageVolume, 'samples' | 'encoding' | 'colors'> {
  spool: SampleSpool;
}

/** Some layers of bricks along z. A spool with their samples starts at the whole volume's slice `firstSlice`. */
export interface Slab {
  layers: [first: number, end: number];
  firstSlice: number;
}

const BLOCKS_ALONG = BRICK_CELLS / BLOCK_CELLS;

const clampIndex = (index: number, count: number): number => clamp(index, 0, count - 1);

/** Reads the rows that a line of bricks along x needs, repeating those at the volume's edge. */
function readLine(spool: SampleSpool, brickY: number, firstZ: number, line: NumberArray): void {
  const [width, height, depth] = spool.dims;
  const firstY = brickY * BRICK_CELLS - 1;
  const [from, to] = [clampIndex(firstY, height) - firstY, clampIndex(firstY + BRICK_SIDE - 1, height) - firstY];
  for (let z = 0; z < BRICK_SIDE; z++) {
    const slice = line.subarray(z * BRICK_SIDE * width, (z + 1) * BRICK_SIDE * width);
    const sliceZ = clampIndex(firstZ + z, depth);
    spool.read(firstY + from, sliceZ, slice.subarray(from * width, (to + 1) * width));
    for (let y = 0; y < BRICK_SIDE; y++) {
      const nearest = clamp(y, from, to);
      if (nearest !== y) slice.copyWithin(y * width, nearest * width, (nearest + 1) * width);
    }
  }
}

function cutBrick(line: NumberArray, width: number, brickX: number, samples: NumberArray): void {
  const firstX = brickX * BRICK_CELLS - 1;
  const from = clampIndex(firstX, width) - firstX;
  const end = clampIndex(firstX + BRICK_SIDE - 1, width) - firstX + 1;
  for (let to = 0, row = firstX; to < samples.length; to += BRICK_SIDE, row += width) {
    samples[to] = line[row + from];
    for (let x = from; x < end; x++) samples[to + x] = line[row + x];
    for (let x = end; x < BRICK_SIDE; x++) samples[to + x] = line[row + end - 1];
  }
}

function measureBlock(samples: NumberArray, block: number, ranges: Float32Array): void {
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

function measureBrick(samples: NumberArray, ranges: Float32Array, encoding: SampleEncoding): Brick['range'] {
  let [low, high] = [Infinity, -Infinity];
  for (let block = 0; block < ranges.length / 2; block++) {
    measureBlock(samples, block, ranges);
    low = Math.min(low, ranges[2 * block]);
    high = Math.max(high, ranges[2 * block + 1]);
  }
  return low <= high ? [decodeSample(low, encoding), decodeSample(high, encoding)] : undefined;
}

/** Bricks of one value throughout, as the empty space of most volumes is, share a blob. */
export async function buildBricks(encoded: EncodedSamples, context: BuildContext, slab?: Slab): Promise<VolumeLevel> {
  const { spool, encoding, colors } = encoded;
  const [across, down, layerCount] = spool.dims.map(countBricksAlong);
  const { layers, firstSlice } = slab ?? { layers: [0, layerCount], firstSlice: 0 };
  const deep = layers[1] - layers[0];
  const line = spool.allocate(BRICK_SIDE ** 2 * spool.dims[0]);
  const bytes = Buffer.alloc(BRICK_HEADER_BYTES + BRICK_SIDE ** 3 * line.BYTES_PER_ELEMENT);
  const ranges = new Float32Array(bytes.buffer, 0, BRICK_HEADER_BYTES / 4);
  const samples = new SAMPLE_ARRAYS[encoded.samples](bytes.buffer, BRICK_HEADER_BYTES);
  const step = samples.BYTES_PER_ELEMENT;
  const isUniform = (): boolean =>
    bytes.subarray(BRICK_HEADER_BYTES, -step).equals(bytes.subarray(BRICK_HEADER_BYTES + step));
  const uniform = new Map<number, Brick>();
  const store = (): Brick => ({
    range: measureBrick(colors ? colorLengths(samples) : samples, ranges, encoding),
    blob: context.write(bytes),
  });
  const bricks: Brick[] = [];
  for (let lineNumber = 0; lineNumber < down * deep; lineNumber++) {
    const layer = layers[0] + Math.floor(lineNumber / down);
    readLine(spool, lineNumber % down, layer * BRICK_CELLS - 1 - firstSlice, line);
    for (let brickX = 0; brickX < across; brickX++) {
      cutBrick(line, spool.dims[0], brickX, samples);
      const isShared = isUniform();
      const brick = (isShared && uniform.get(samples[0])) || store();
      if (isShared) uniform.set(samples[0], brick);
      bricks.push(brick);
    }
    context.progress((lineNumber + 1) / (down * deep));
    await setImmediate();
  }
  return { dims: spool.dims, bricks };
}
