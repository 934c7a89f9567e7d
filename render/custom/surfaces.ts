// Walks and rewrites the surfaces of layered tiles.
import { toDepths, toPlaces, type LayeredTile, type OpaqueTile } from '../../compositor/index.ts';
import { copyWords, asWords } from '../../compositor/planes.ts';

/** `first` and `end` are the pixel's layers. */
export function forEachPixel(
  { runs, counts }: Pick<LayeredTile, 'runs' | 'counts'>,
  visit: (column: number, row: number, first: number, end: number) => void,
): void {
  for (let run = 0, pixel = 0, layer = 0; run < runs.length; run += 3) {
    for (let column = runs[run + 1], end = column + runs[run + 2]; column < end; column++) {
      visit(column, runs[run], layer, (layer += counts[pixel++]));
    }
  }
}

/** A copy with only some surfaces. `rank` counts a pixel's layers from the front. */
export function filterSurfaces(
  tile: LayeredTile,
  keeps: (layer: number, column: number, row: number, rank: number) => boolean,
): LayeredTile {
  const [counts, kept] = [new Uint32Array(tile.counts.length), new Uint32Array(tile.depth.length)];
  const runs: number[] = [];
  let [pixelCount, layerCount] = [0, 0];
  forEachPixel(tile, (column, row, first, end) => {
    const before = layerCount;
    for (let layer = first; layer < end; layer++)
      if (keeps(layer, column, row, layer - first)) kept[layerCount++] = layer;
    if (layerCount === before) return;
    counts[pixelCount++] = layerCount - before;
    const last = runs.length - 3;
    if (last >= 0 && runs[last] === row && runs[last + 1] + runs[last + 2] === column) runs[last + 2]++;
    else runs.push(row, column, 1);
  });
  const layers = kept.subarray(0, layerCount);
  return {
    ...tile,
    runs: Uint32Array.from(runs),
    counts: counts.subarray(0, pixelCount),
    color: new Uint16Array(gathered(tile.color, layers, 2)),
    depth: new Float32Array(gathered(tile.depth, layers, 1)),
    place: new Uint32Array(gathered(tile.place, layers, 1)),
  };
}

function gathered(plane: ArrayBufferView, layers: Uint32Array, wordsEach: number): ArrayBuffer {
  const [source, target] = [asWords(plane), new Uint32Array(layers.length * wordsEach)];
  for (let i = 0; i < layers.length; i++) copyWords(source, layers[i] * wordsEach, target, i * wordsEach, wordsEach);
  return target.buffer;
}

/** For a tile with one layer a pixel. */
export function asOpaque({ rect, runs, color, depth, place }: LayeredTile): OpaqueTile {
  const bytes = new Uint8Array(color.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = (color[i] + 128) / 257;
  return { kind: 'opaque', rect, runs, color: asWords(bytes), depth, place };
}

/** The surfaces that are in front of the occluder. */
export function unhidden(layers: LayeredTile, occluder?: OpaqueTile): LayeredTile {
  if (!occluder) return layers;
  const { rect, depth, place } = layers;
  const [depths, places] = [toDepths(occluder, rect), toPlaces(occluder, rect)];
  return filterSurfaces(layers, (layer, column, row) => {
    const pixel = (row - rect.y) * rect.width + column - rect.x;
    return depth[layer] < depths[pixel] || (depth[layer] === depths[pixel] && place[layer] < places[pixel]);
  });
}
