// Merges tiles by depth without blending them, which is exact however their surfaces interlock.
import { InputError } from '../common/errors.ts';
import type { Rect } from '../common/geometry.ts';
import { blend } from './blend.ts';
import { splitIntoChunks, uniteTiles, type TileSlice } from './run-union.ts';
import { allocate, emptyTile, COMPONENT_MAX, asWords } from './planes.ts';
import type { LayeredTile, OpaqueTile, Tile } from './tile.ts';

/** A tile's layers as words: two of colour each, with alpha at the top of the second. */
interface Layers {
  depth: Uint32Array;
  place: Uint32Array;
  color: Uint32Array;
}

/** Keeps each pixel's surfaces in order, as far as the first opaque one. The order of the tiles does not matter. */
export function mergeLayered(inputs: readonly (OpaqueTile | LayeredTile)[], rect: Rect): LayeredTile {
  if (inputs.length === 0) return emptyTile('layered', rect);
  const half = inputs.length >> 1;
  const pair = inputs.length > 2 ? [inputs.slice(0, half), inputs.slice(half)] : [];
  const overlay = uniteTiles(
    pair.length > 0 ? pair.map((part) => mergeLayered(part, rect)) : inputs.map(asLayered),
    rect,
  );
  const [chunk] = splitIntoChunks(overlay, Infinity);
  if (overlay.tiles.length < 2) return overlay.tiles[0] ?? emptyTile('layered', rect);

  const [a, b] = overlay.tiles;
  const [counts, otherCounts] = chunk.slices.map((portion) => spreadCounts(portion, overlay.pixelCount));
  const most = a.depth.length + b.depth.length;
  const depth = new Float32Array(allocate(most * 4));
  const place = new Uint32Array(allocate(most * 4));
  const color = new Uint16Array(allocate(most * 8));
  const size = interleave(layersOf(a), counts, layersOf(b), otherCounts, layersOf({ depth, place, color }));
  const planes = { depth: depth.subarray(0, size), place: place.subarray(0, size), color: color.subarray(0, size * 4) };
  return { kind: 'layered', rect, runs: overlay.runs, counts, ...planes };
}

export function requireDepth(tile: Tile): OpaqueTile | LayeredTile {
  if (tile.kind === 'flat') throw new InputError('A flat tile has no depth, so it can only be blended.');
  return tile;
}

function asLayered(tile: OpaqueTile | LayeredTile): LayeredTile {
  if (tile.kind === 'layered') return tile;
  const counts = new Uint32Array(tile.depth.length).fill(1);
  return { ...tile, kind: 'layered', counts, color: blend([tile], tile.rect).color };
}

const layersOf = ({ depth, place, color }: Pick<LayeredTile, 'depth' | 'place' | 'color'>): Layers => ({
  depth: asWords(depth),
  place,
  color: asWords(color),
});

/** A tile's counts for every pixel of the overlay. */
function spreadCounts({ tile, spans }: TileSlice<LayeredTile>, pixelCount: number): Uint32Array {
  const counts = new Uint32Array(pixelCount);
  for (let span = 0, from = 0; span < spans.length; span += 2) {
    for (let to = spans[span], end = to + spans[span + 1]; to < end; to++) counts[to] = tile.counts[from++];
  }
  return counts;
}

/** Writes the merged counts over `counts`, and returns their sum. */
function interleave(a: Layers, counts: Uint32Array, b: Layers, otherCounts: Uint32Array, merged: Layers): number {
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

function isInFront(a: Layers, i: number, b: Layers, j: number): boolean {
  if (a.depth[i] !== b.depth[j]) return a.depth[i] < b.depth[j];
  if (a.place[i] !== b.place[j]) return a.place[i] < b.place[j];
  if (a.color[i * 2 + 1] !== b.color[j * 2 + 1]) return a.color[i * 2 + 1] < b.color[j * 2 + 1];
  return a.color[i * 2] < b.color[j * 2];
}
