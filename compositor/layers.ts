// Deep-image compositing: merges tiles by depth without blending them, which is exact however their surfaces interlock.
import { InputError } from '../common/errors.ts';
import type { Rect } from '../common/geometry.ts';
import { blend } from './blend.ts';
import { splitIntoChunks, uniteTiles, type TileSlice } from './run-union.ts';
import { allocateFresh, type Allocate } from './buffer-pool.ts';
import { emptyTile, isColorOnly, newPlane, COMPONENT_MAX, asWords } from './planes.ts';
import type { LayeredTile, OpaqueTile, Tile } from './tile.ts';

/** A tile's layers as words: two of colour each, with alpha at the top of the second. */
interface LayerWords {
  depth: Uint32Array;
  place: Uint32Array;
  color: Uint32Array;
}

/** Keeps each pixel's surfaces in order, as far as the first opaque one. The order of the tiles does not matter. */
export function mergeLayered(
  inputs: readonly (OpaqueTile | LayeredTile)[],
  rect: Rect,
  allocate = allocateFresh,
): LayeredTile {
  if (inputs.length === 0) return emptyTile('layered', rect);
  const half = inputs.length >> 1;
  const pair = inputs.length > 2 ? [inputs.slice(0, half), inputs.slice(half)] : [];
  const union = uniteTiles(
    pair.length > 0
      ? pair.map((part) => mergeLayered(part, rect, allocate))
      : inputs.map((tile) => asLayered(tile, allocate)),
    rect,
    allocate,
  );
  const [chunk] = splitIntoChunks(union, Infinity);
  if (union.tiles.length < 2) return union.tiles[0] ?? emptyTile('layered', rect);

  const [a, b] = union.tiles;
  const [counts, otherCounts] = chunk.slices.map((slice) =>
    spreadCounts(slice, newPlane(Uint32Array, union.pixelCount, allocate)),
  );
  const most = a.depth.length + b.depth.length;
  const depth = newPlane(Float32Array, most, allocate);
  const place = newPlane(Uint32Array, most, allocate);
  const color = newPlane(Uint16Array, most * 4, allocate);
  const size = interleave(asLayerWords(a), counts, asLayerWords(b), otherCounts, asLayerWords({ depth, place, color }));
  const planes = { depth: depth.subarray(0, size), place: place.subarray(0, size), color: color.subarray(0, size * 4) };
  return { kind: 'layered', rect, runs: union.runs, counts, ...planes };
}

export function requireDepth(tile: Tile): OpaqueTile | LayeredTile {
  if (tile.kind === 'flat') throw new InputError('A flat tile has no depth, so it can only be blended.');
  return tile;
}

function asLayered(tile: OpaqueTile | LayeredTile, allocate: Allocate): LayeredTile {
  if (tile.kind === 'layered') return tile;
  if (isColorOnly(tile)) throw new InputError('A tile that was cut down to its colours cannot be merged.');
  const counts = newPlane(Uint32Array, tile.depth.length, allocate).fill(1);
  return { ...tile, kind: 'layered', counts, color: blend([tile], tile.rect, allocate).color };
}

const asLayerWords = ({ depth, place, color }: Pick<LayeredTile, 'depth' | 'place' | 'color'>): LayerWords => ({
  depth: asWords(depth),
  place,
  color: asWords(color),
});

/** Fills `counts` with a tile's count of layers for every pixel of the union. */
function spreadCounts({ tile, spans }: TileSlice<LayeredTile>, counts: Uint32Array): Uint32Array {
  counts.fill(0);
  for (let span = 0, from = 0; span < spans.length; span += 2) {
    for (let to = spans[span], end = to + spans[span + 1]; to < end; to++) counts[to] = tile.counts[from++];
  }
  return counts;
}

/** Writes the merged counts over `counts`, and returns their sum. */
function interleave(
  a: LayerWords,
  counts: Uint32Array,
  b: LayerWords,
  otherCounts: Uint32Array,
  merged: LayerWords,
): number {
  let [i, j, size] = [0, 0, 0];
  for (let pixel = 0; pixel < counts.length; pixel++) {
    const first = size;
    const endA = i + counts[pixel];
    const endB = j + otherCounts[pixel];
    while (i < endA || j < endB) {
      const fromA = j === endB || (i < endA && isInFront(a, i, b, j));
      const { depth, place, color } = fromA ? a : b;
      const layer = fromA ? i++ : j++;
      merged.depth[size] = depth[layer];
      merged.place[size] = place[layer];
      merged.color[size * 2] = color[layer * 2];
      merged.color[size++ * 2 + 1] = color[layer * 2 + 1];
      if (color[layer * 2 + 1] >>> 16 === COMPONENT_MAX) break;
    }
    counts[pixel] = size - first;
    i = endA;
    j = endB;
  }
  return size;
}

function isInFront(a: LayerWords, i: number, b: LayerWords, j: number): boolean {
  if (a.depth[i] !== b.depth[j]) return a.depth[i] < b.depth[j];
  if (a.place[i] !== b.place[j]) return a.place[i] < b.place[j];
  if (a.color[i * 2 + 1] !== b.color[j * 2 + 1]) return a.color[i * 2 + 1] < b.color[j * 2 + 1];
  return a.color[i * 2] < b.color[j * 2];
}
