// Walks and rewrites the surfaces of layered tiles.
import { toDepths, toPlaces, type LayeredTile, type OpaqueTile } from '../../compositor/index.ts';
import { wordsOf } from '../../compositor/planes.ts';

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
  const [runs, counts, kept]: number[][] = [[], [], []];
  forEachPixel(tile, (column, row, first, end) => {
    const before = kept.length;
    for (let layer = first; layer < end; layer++) if (keeps(layer, column, row, layer - first)) kept.push(layer);
    if (kept.length === before) return;
    counts.push(kept.length - before);
    const last = runs.length - 3;
    if (last >= 0 && runs[last] === row && runs[last + 1] + runs[last + 2] === column) runs[last + 2]++;
    else runs.push(row, column, 1);
  });
  const layers = Uint32Array.from(kept);
  return {
    ...tile,
    runs: Uint32Array.from(runs),
    counts: Uint32Array.from(counts),
    color: new Uint16Array(layers.length * 4).map((_, i) => tile.color[layers[i >> 2] * 4 + (i & 3)]),
    depth: new Float32Array(layers.length).map((_, i) => tile.depth[layers[i]]),
    place: layers.map((layer) => tile.place[layer]),
  };
}

/** For a tile with one layer a pixel. */
export function asOpaque({ rect, runs, color, depth, place }: LayeredTile): OpaqueTile {
  const bytes = new Uint8ClampedArray(color.length).map((_, i) => color[i] / 257);
  return { kind: 'opaque', rect, runs, color: wordsOf(bytes), depth, place };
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
