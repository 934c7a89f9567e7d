// Blend-assembly. Colours are summed as floats and rounded once, however many tiles there are.
import { bytesOf } from '../common/collections.ts';
import { InputError } from '../common/errors.ts';
import { areaOf, type Rect, type Rgba } from '../common/geometry.ts';
import { splitIntoChunks, uniteTiles, type UnionChunk, type RunUnion, type TileSlice } from './run-union.ts';
import { allocate, copyWords, COMPONENT_MAX, isDepthOnly, sumCounts } from './planes.ts';
import { copyOut, kernels, KernelArena, wordsAt } from './kernel-arena.ts';
import type { FlatTile, FinalTile, Tile } from './tile.ts';

/** Adds a portion to the sums at an address. */
type Accumulate<T extends Tile> = (portion: TileSlice<T>, scratch: KernelArena, sums: number) => void;

const CLEAR: Rgba = [0, 0, 0, 0];

/** Blends tiles of any kind, listed back to front. One tile alone is flattened. */
export function blend(backToFront: readonly Tile[], rect: Rect): FlatTile {
  const overlay = colorOverlayOf(backToFront, rect);
  const [only] = overlay.tiles;
  return overlay.tiles.length === 1 && only.kind === 'flat' ? only : flatTileOf(overlay, rect, putInFront());
}

/** The weighted sum of tiles, each flattened first. A pixel that a tile does not cover is transparent in it. */
export function average(tiles: readonly Tile[], weights: readonly number[], rect: Rect): FlatTile {
  if (weights.length !== tiles.length) throw new InputError('An average needs one weight for each tile.');
  const samples = tiles.map((tile, index) => ({ ...blend([tile], rect), weight: weights[index] }));
  return flatTileOf(uniteTiles(samples, rect), rect, ({ tile, first, end, spans }, scratch, sums) => {
    const colors = scratch.put(tile.color.subarray(first * 4, end * 4));
    kernels.addWeighted(scratch.put(spans), spans.length / 2, colors, tile.weight, sums);
  });
}

/** Blends tiles, listed back to front, over a background. Gives every pixel of `rect` as RGBA with straight alpha. */
export function toPicture(backToFront: readonly Tile[], rect: Rect, background: Rgba = CLEAR): Uint8Array {
  const { runs, color } = toFinalTile(backToFront, rect, background);
  const picture = new Uint32Array(allocate(areaOf(rect) * 4));
  if (color.length < picture.length) picture.fill(backgroundPixel(background));
  scatter(runs, color, picture, rect);
  return bytesOf(picture);
}

/** Those pixels of `toPicture` that a tile covers. They may share memory with one. */
export function toFinalTile(backToFront: readonly Tile[], rect: Rect, background: Rgba): FinalTile {
  const overlay = colorOverlayOf(backToFront, rect);
  const [only] = overlay.tiles;
  if (overlay.tiles.length === 1 && only.kind === 'opaque') return { rect, runs: only.runs, color: only.color };
  const [behind, accumulate] = [premultiplied(background), putInFront()];
  const color = new Uint32Array(allocate(overlay.pixelCount * 4));
  for (const chunk of splitIntoChunks(overlay)) {
    color.set(packed(sumsOf(chunk, accumulate, behind), chunk.end - chunk.first, behind), chunk.first);
  }
  return { rect, runs: overlay.runs, color };
}

/** The word that all the others have. */
export function backgroundPixel(background: Rgba): number {
  const behind = premultiplied(background);
  return packed(filledSums(new KernelArena(), 1, behind), 1, behind)[0];
}

/** From 0 to 65535. */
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

function packed(sums: number, count: number, background: Rgba): Uint32Array {
  if (background[3] < COMPONENT_MAX) kernels.straighten(sums, count);
  kernels.packPicture(sums, count);
  return wordsAt(sums, count);
}

function colorOverlayOf(tiles: readonly Tile[], rect: Rect): RunUnion<Tile> {
  if (tiles.some(isDepthOnly)) throw new InputError('A tile that was cut down to its depth cannot be blended.');
  return uniteTiles(tiles, rect);
}

function flatTileOf<T extends Tile>(overlay: RunUnion<T>, rect: Rect, accumulate: Accumulate<T>): FlatTile {
  const color = new Uint16Array(allocate(overlay.pixelCount * 8));
  for (const chunk of splitIntoChunks(overlay)) {
    const sums = sumsOf(chunk, accumulate, CLEAR);
    kernels.packFlat(sums, chunk.end - chunk.first);
    copyOut(sums, color.subarray(chunk.first * 4, chunk.end * 4));
  }
  return { kind: 'flat', rect, runs: overlay.runs, color };
}

function sumsOf<T extends Tile>(
  { first, end, slices: portions }: UnionChunk<T>,
  accumulate: Accumulate<T>,
  behind: Rgba,
): number {
  const scratch = new KernelArena();
  const sums = filledSums(scratch, end - first, behind);
  for (const portion of portions) accumulate(portion, scratch.rest(), sums);
  return sums;
}

function filledSums(scratch: KernelArena, count: number, color: Rgba): number {
  const sums = scratch.reserve(count * 16);
  kernels.fill(sums, count, ...color);
  return sums;
}

/** It counts the layers that it has used of each tile, so it serves one pass over one overlay. */
function putInFront(): Accumulate<Tile> {
  const layersUsed = new Map<Tile, number>();
  return ({ tile, first, end, spans }, scratch, sums) => {
    const [at, count] = [scratch.put(spans), spans.length / 2];
    if (tile.kind === 'opaque') {
      kernels.putOpaque(at, count, scratch.put(tile.color.subarray(first, end)), sums);
    } else if (tile.kind === 'flat') {
      kernels.putFlat(at, count, scratch.put(tile.color.subarray(first * 4, end * 4)), sums);
    } else {
      const firstLayer = layersUsed.get(tile) ?? 0;
      const endLayer = firstLayer + sumCounts(tile.counts, first, end);
      layersUsed.set(tile, endLayer);
      const colors = scratch.put(tile.color.subarray(firstLayer * 4, endLayer * 4));
      kernels.putLayers(at, count, scratch.put(tile.counts.subarray(first, end)), colors, sums);
    }
  };
}
