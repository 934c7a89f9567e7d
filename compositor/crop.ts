import { containsRect, type Rect } from '../common/geometry.ts';
import { allocateFresh, type Allocate } from './buffer-pool.ts';
import { asWords, copyWords, newPlane, sumCounts, type PlaneType } from './planes.ts';
import type { Tile } from './tile.ts';

/** Pairs of a start and an end, in a plane's own units. */
type Ranges = number[];

/** The part of a tile in `rect`. If its pixels are contiguous in the tile's planes, it shares their memory. */
export function crop<T extends Tile>(tile: T, rect: Rect, allocate?: Allocate): T;
export function crop(tile: Tile, rect: Rect, allocate = allocateFresh): Tile {
  if (containsRect(rect, tile.rect)) return { ...tile, rect };
  const { runs, pixels } = cropRuns(tile.runs, rect, allocate);
  const select = <Plane>(type: PlaneType<Plane>, plane: ArrayBufferView, ranges: Ranges, wordsEach: number): Plane => {
    const words = selectWords(asWords(plane), ranges, wordsEach, allocate);
    return new type(words.buffer, words.byteOffset, words.byteLength / type.BYTES_PER_ELEMENT);
  };
  if (tile.kind === 'flat') return { ...tile, rect, runs, color: select(Uint16Array, tile.color, pixels, 2) };
  const surfaces = tile.kind === 'layered' ? layersIn(tile.counts, pixels) : pixels;
  const depth = select(Float32Array, tile.depth, surfaces, 1);
  const place = select(Uint32Array, tile.place, surfaces, 1);
  if (tile.kind === 'opaque') {
    return { ...tile, rect, runs, depth, place, color: select(Uint32Array, tile.color, pixels, 1) };
  }
  const counts = select(Uint32Array, tile.counts, pixels, 1);
  return { ...tile, rect, runs, counts, depth, place, color: select(Uint16Array, tile.color, surfaces, 2) };
}

function cropRuns(
  source: Uint32Array,
  { x, y, width, height }: Rect,
  allocate: Allocate,
): { runs: Uint32Array; pixels: Ranges } {
  let [first, pixel] = [0, 0];
  for (; first < source.length && source[first] < y; first += 3) pixel += source[first + 2];
  let end = first;
  while (end < source.length && source[end] < y + height) end += 3;

  const runs = newPlane(Uint32Array, end - first, allocate);
  const pixels: Ranges = [];
  let size = 0;
  for (let run = first; run < end; pixel += source[run + 2], run += 3) {
    const left = Math.max(source[run + 1], x);
    const length = Math.min(source[run + 1] + source[run + 2], x + width) - left;
    if (length <= 0) continue;
    runs[size++] = source[run];
    runs[size++] = left;
    runs[size++] = length;
    const start = pixel + left - source[run + 1];
    if (pixels.at(-1) === start) pixels[pixels.length - 1] += length;
    else pixels.push(start, start + length);
  }
  return { runs: runs.subarray(0, size), pixels };
}

/** Turns ranges of pixels into ranges of their layers. */
function layersIn(counts: Uint32Array, pixels: Ranges): Ranges {
  let layer = 0;
  return pixels.map((pixel, index) => (layer += sumCounts(counts, index > 0 ? pixels[index - 1] : 0, pixel)));
}

function selectWords(source: Uint32Array, ranges: Ranges, wordsEach: number, allocate: Allocate): Uint32Array {
  if (source.length === 0) return source;
  if (ranges.length === 2) return source.subarray(ranges[0] * wordsEach, ranges[1] * wordsEach);
  let total = 0;
  for (let i = 0; i < ranges.length; i += 2) total += (ranges[i + 1] - ranges[i]) * wordsEach;
  const target = newPlane(Uint32Array, total, allocate);
  for (let i = 0, to = 0; i < ranges.length; i += 2) {
    const count = (ranges[i + 1] - ranges[i]) * wordsEach;
    copyWords(source, ranges[i] * wordsEach, target, to, count);
    to += count;
  }
  return target;
}
