// Moves a tile to another grid: spreads its pixels out, or resamples it with a separable box filter.
import { areaOf, intersectRects, type Rect } from '../common/geometry.ts';
import { blend } from './blend.ts';
import { crop } from './crop.ts';
import { allocateFresh } from './buffer-pool.ts';
import { emptyTile, newPlane, pixelCountOf } from './planes.ts';
import { copyOut, kernels, KernelArena } from './kernel-arena.ts';
import type { FlatTile, Tile } from './tile.ts';

type Pair = readonly [across: number, down: number];

/** Puts pixel (i, j) at offset + (i, j) × stride, and keeps what lands in `rect`. Only the runs are rewritten. */
export function spread<T extends Tile>(tile: T, offset: Pair, stride: Pair, rect: Rect, allocate = allocateFresh): T {
  const firstAt = (edge: number, axis: number): number => Math.ceil((edge - offset[axis]) / stride[axis]);
  const [x, y] = [firstAt(rect.x, 0), firstAt(rect.y, 1)];
  const [right, bottom] = [firstAt(rect.x + rect.width, 0), firstAt(rect.y + rect.height, 1)];
  const source = crop(tile, { x, y, width: right - x, height: bottom - y }, allocate);
  const runs = newPlane(Uint32Array, stride[0] === 1 ? source.runs.length : pixelCountOf(source) * 3, allocate);
  for (let run = 0, size = 0; run < source.runs.length; run += 3) {
    const length = stride[0] === 1 ? source.runs[run + 2] : 1;
    for (let column = source.runs[run + 1], end = column + source.runs[run + 2]; column < end; column += length) {
      runs[size++] = offset[1] + source.runs[run] * stride[1];
      runs[size++] = offset[0] + column * stride[0];
      runs[size++] = length;
    }
  }
  return { ...source, rect, runs };
}

/** For each target pixel on one axis, the first of `count` source pixels that it reads, and their weights. */
interface Taps {
  count: number;
  firsts: Int32Array;
  weights: Float32Array;
}

/** One row of a flat tile, with columns counted from the left of its rectangle. */
interface Row {
  spans: Uint32Array;
  color: Uint16Array;
}

/** Filters `from` onto `to`, and keeps what lies in `rect`: bilinear where it enlarges, by area where it shrinks. */
export function resize(tile: Tile, from: Rect, to: Rect, rect: Rect = to, allocate = allocateFresh): FlatTile {
  const target = intersectRects(to, rect);
  if (areaOf(target) === 0 || areaOf(from) === 0) return emptyTile('flat', rect);
  const rows = splitRows(blend([tile], from, allocate));
  const across = computeTaps(from.width, to.width, target.x - to.x, target.width);
  const down = computeTaps(from.height, to.height, target.y - to.y, target.height);
  const arena = new KernelArena();
  const [firsts, weights] = [arena.put(across.firsts), arena.put(across.weights)];
  const color = newPlane(Uint16Array, areaOf(target) * 4, allocate);
  const runs: number[] = [];
  let size = 0;
  for (let y = 0; y < target.height; y++) {
    const sources = rows.slice(down.firsts[y], down.firsts[y] + down.count);
    const [left, length] = findCoveredColumns(sources, across);
    if (length <= 0) continue;
    const rest = arena.rest();
    const line = sumRows(sources, down.weights.subarray(y * down.count), from.width + across.count, rest);
    const sums = rest.reserve(length * 16);
    kernels.filterRow(firsts + left * 4, weights + left * across.count * 4, across.count, length, line, sums);
    kernels.packFlat(sums, length);
    copyOut(sums, color.subarray(size, (size += length * 4)));
    runs.push(target.y + y, target.x + left, length);
  }
  return { kind: 'flat', rect, runs: Uint32Array.from(runs), color: color.subarray(0, size) };
}

/** A target pixel is the mean over a window around its centre, at least one source pixel wide and cut at the edges. */
function computeTaps(sourceSize: number, targetSize: number, first: number, length: number): Taps {
  const scale = sourceSize / targetSize;
  const reach = Math.max(1, scale) / 2;
  const count = Math.ceil(2 * reach) + 1;
  const taps = { count, firsts: new Int32Array(length), weights: new Float32Array(length * count) };
  for (let i = 0; i < length; i++) {
    const centre = (first + i + 0.5) * scale;
    const [low, high] = [Math.max(0, centre - reach), Math.min(sourceSize, centre + reach)];
    taps.firsts[i] = Math.floor(low);
    for (let tap = 0, pixel = taps.firsts[i]; tap < count; tap++, pixel++) {
      taps.weights[i * count + tap] = Math.max(0, Math.min(high, pixel + 1) - Math.max(low, pixel)) / (high - low);
    }
  }
  return taps;
}

function splitRows({ rect, runs, color }: FlatTile): Row[] {
  let [run, end] = [0, 0];
  return Array.from({ length: rect.height }, (_, y) => {
    const first = end;
    const spans: number[] = [];
    for (; run < runs.length && runs[run] === rect.y + y; run += 3) {
      spans.push(runs[run + 1] - rect.x, runs[run + 2]);
      end += runs[run + 2] * 4;
    }
    return { spans: Uint32Array.from(spans), color: color.subarray(first, end) };
  });
}

/** The first target pixel that reads anything of these rows, and how many there are up to the last. */
function findCoveredColumns(rows: Row[], { count, firsts }: Taps): [number, number] {
  const covered = rows.map(({ spans }) => spans).filter(({ length }) => length > 0);
  const left = Math.min(...covered.map((spans) => spans[0]));
  const right = Math.max(...covered.map((spans) => spans[spans.length - 2] + spans[spans.length - 1]));
  let [first, end] = [0, firsts.length];
  while (first < end && firsts[first] + count <= left) first++;
  while (end > first && firsts[end - 1] >= right) end--;
  return [first, end - first];
}

function sumRows(rows: Row[], weights: Float32Array, width: number, arena: KernelArena): number {
  const sums = arena.filled(width * 16, 0);
  rows.forEach(({ spans, color }, index) => {
    const rest = arena.rest();
    kernels.addWeighted(rest.put(spans), spans.length / 2, rest.put(color), weights[index], sums);
  });
  return sums;
}
