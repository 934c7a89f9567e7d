// Alpha compositing, with the over operator on premultiplied colours. Colours are summed as floats and rounded once,
// however many tiles there are.
import { bytesOf } from '../common/collections.ts';
import { InputError } from '../common/errors.ts';
import { areaOf, type Rect, type Rgba } from '../common/geometry.ts';
import { allocateFresh, type Allocate } from './buffer-pool.ts';
import { copyOut, KernelArena, kernels, wordsAt } from './kernel-arena.ts';
import { COMPONENT_MAX, copyWords, isDepthOnly, newPlane, sumCounts } from './planes.ts';
import { splitIntoChunks, uniteTiles, type RunUnion, type TileSlice, type UnionChunk } from './run-union.ts';
import type { FinalTile, FlatTile, Tile } from './tile.ts';

/** Adds a slice to the float sums at an address. */
type Accumulate<T extends Tile> = (slice: TileSlice<T>, arena: KernelArena, sums: number) => void;

const CLEAR: Rgba = [0, 0, 0, 0];

/** Blends tiles of any kind, listed back to front. One tile alone is flattened. */
export function blend(backToFront: readonly Tile[], rect: Rect, allocate = allocateFresh): FlatTile {
  const union = uniteColors(backToFront, rect, allocate);
  const [only] = union.tiles;
  return union.tiles.length === 1 && only.kind === 'flat' ? only : toFlatTile(union, rect, putInFront());
}

/** The weighted sum of tiles, each flattened first. A pixel that a tile does not cover is transparent in it. */
export function average(
  tiles: readonly Tile[],
  weights: readonly number[],
  rect: Rect,
  allocate = allocateFresh,
): FlatTile {
  if (weights.length !== tiles.length) throw new InputError('An average needs one weight for each tile.');
  const samples = tiles.map((tile, index) => ({ ...blend([tile], rect, allocate), weight: weights[index] }));
  return toFlatTile(uniteTiles(samples, rect, allocate), rect, ({ tile, first, end, spans }, arena, sums) => {
    const colors = arena.put(tile.color.subarray(first * 4, end * 4));
    kernels.addWeighted(arena.put(spans), spans.length / 2, colors, tile.weight, sums);
  });
}

/** Blends tiles, listed back to front, over a background. Gives every pixel of `rect` as RGBA with straight alpha. */
export function toPicture(backToFront: readonly Tile[], rect: Rect, background: Rgba = CLEAR): Uint8Array {
  const picture = newPlane(Uint32Array, areaOf(rect), allocateFresh);
  paint(toFinalTile(backToFront, rect, background), background, picture, rect);
  return bytesOf(picture);
}

/** Those pixels of `toPicture` that a tile covers. They may share memory with one. */
export function toFinalTile(
  backToFront: readonly Tile[],
  rect: Rect,
  background: Rgba,
  allocate = allocateFresh,
): FinalTile {
  const union = uniteColors(backToFront, rect, allocate);
  const [only] = union.tiles;
  if (union.tiles.length === 1 && only.kind === 'opaque') return { rect, runs: only.runs, color: only.color };
  const [behind, accumulate] = [premultiplied(background), putInFront()];
  const color = newPlane(Uint32Array, union.pixelCount, allocate);
  for (const chunk of splitIntoChunks(union)) {
    color.set(packBytes(sumChunk(chunk, accumulate, behind), chunk.end - chunk.first, behind), chunk.first);
  }
  return { rect, runs: union.runs, color };
}

/** Writes each pixel of a tile's rectangle once, into an image of `imageRect`: its colour, or else the background. */
export function paint({ rect, runs, color }: FinalTile, background: Rgba, image: Uint32Array, imageRect: Rect): void {
  const blank = backgroundPixel(background);
  for (let row = rect.y, run = 0, from = 0; row < rect.y + rect.height; row++) {
    const rowStart = (row - imageRect.y) * imageRect.width - imageRect.x;
    let to = rowStart + rect.x;
    for (; run < runs.length && runs[run] === row; from += runs[run + 2], run += 3) {
      const start = rowStart + runs[run + 1];
      image.fill(blank, to, start);
      copyWords(color, from, image, start, runs[run + 2]);
      to = start + runs[run + 2];
    }
    image.fill(blank, to, rowStart + rect.x + rect.width);
  }
}

/** The background as a pixel of a final tile, rounded as it is behind other pixels. */
function backgroundPixel(background: Rgba): number {
  const behind = premultiplied(background);
  return packBytes(filledSums(new KernelArena(), 1, behind), 1, behind)[0];
}

/** With components from 0 to 65535. */
export const premultiplied = ([red, green, blue, alpha]: Rgba): Rgba => {
  const weight = alpha * COMPONENT_MAX;
  return [red * weight, green * weight, blue * weight, weight];
};

/** Copies a plane of one word a covered pixel to an image of all of `rect`, which must hold the runs. */
export function scatter(runs: Uint32Array, plane: Uint32Array, image: Uint32Array, { x, y, width }: Rect): void {
  for (let run = 0, from = 0; run < runs.length; from += runs[run + 2], run += 3) {
    copyWords(plane, from, image, (runs[run] - y) * width + runs[run + 1] - x, runs[run + 2]);
  }
}

function packBytes(sums: number, count: number, background: Rgba): Uint32Array {
  if (background[3] < COMPONENT_MAX) kernels.straighten(sums, count);
  kernels.packPicture(sums, count);
  return wordsAt(sums, count);
}

function uniteColors(tiles: readonly Tile[], rect: Rect, allocate: Allocate): RunUnion<Tile> {
  if (tiles.some(isDepthOnly)) throw new InputError('A tile that was cut down to its depth cannot be blended.');
  return uniteTiles(tiles, rect, allocate);
}

function toFlatTile<T extends Tile>(union: RunUnion<T>, rect: Rect, accumulate: Accumulate<T>): FlatTile {
  const color = newPlane(Uint16Array, union.pixelCount * 4, union.allocate);
  for (const chunk of splitIntoChunks(union)) {
    const sums = sumChunk(chunk, accumulate, CLEAR);
    kernels.packFlat(sums, chunk.end - chunk.first);
    copyOut(sums, color.subarray(chunk.first * 4, chunk.end * 4));
  }
  return { kind: 'flat', rect, runs: union.runs, color };
}

function sumChunk<T extends Tile>(
  { first, end, slices }: UnionChunk<T>,
  accumulate: Accumulate<T>,
  behind: Rgba,
): number {
  const arena = new KernelArena();
  const sums = filledSums(arena, end - first, behind);
  for (const slice of slices) accumulate(slice, arena.rest(), sums);
  return sums;
}

function filledSums(arena: KernelArena, count: number, color: Rgba): number {
  const sums = arena.reserve(count * 16);
  kernels.fill(sums, count, ...color);
  return sums;
}

/** Makes the over operator for one pass over one union. It keeps count of the layers that it has read of each tile. */
function putInFront(): Accumulate<Tile> {
  const layersUsed = new Map<Tile, number>();
  return ({ tile, first, end, spans }, arena, sums) => {
    const [at, count] = [arena.put(spans), spans.length / 2];
    if (tile.kind === 'opaque') {
      kernels.putOpaque(at, count, arena.put(tile.color.subarray(first, end)), sums);
    } else if (tile.kind === 'flat') {
      kernels.putFlat(at, count, arena.put(tile.color.subarray(first * 4, end * 4)), sums);
    } else {
      const firstLayer = layersUsed.get(tile) ?? 0;
      const endLayer = firstLayer + sumCounts(tile.counts, first, end);
      layersUsed.set(tile, endLayer);
      const colors = arena.put(tile.color.subarray(firstLayer * 4, endLayer * 4));
      kernels.putLayers(at, count, arena.put(tile.counts.subarray(first, end)), colors, sums);
    }
  };
}
