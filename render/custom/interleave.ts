// Blends a module's layers with built-in surfaces and volumes, which come only as flat tiles.
import { blend, type FlatTile, type LayeredTile, type OpaqueTile, type Tile } from '../../compositor/index.ts';
import { COMPONENT_MAX } from '../../compositor/planes.ts';
import { asOpaque, filterSurfaces, forEachPixel } from './surfaces.ts';

/**
 * Let `front` be the built-in content before a layer. Giving that layer the colour `front` over itself, within its
 * own alpha, and then putting all layers over the whole built-in content, equals blending everything in depth order.
 * So one draw for each rank of layers is enough, with those layers as the occluder. It changes the colours of `layers`.
 */
export async function interleave(
  layers: LayeredTile,
  whole: Tile,
  drawInFrontOf: (occluder: OpaqueTile) => Promise<Tile>,
): Promise<FlatTile> {
  const rankCount = whole.runs.length === 0 ? 0 : layers.counts.reduce((most, count) => Math.max(most, count), 0);
  for (let rank = 0; rank < rankCount; rank++) {
    const occluder = asOpaque(filterSurfaces(layers, (_layer, _column, _row, own) => own === rank));
    veil(layers, rank, blend([await drawInFrontOf(occluder)], layers.rect));
  }
  return blend([whole, layers], layers.rect);
}

function veil(layers: LayeredTile, rank: number, { runs, color: front }: FlatTile): void {
  const { color } = layers;
  let [run, runStart] = [0, 0];
  forEachPixel(layers, (column, row, first, end) => {
    const isPassed = () => runs[run] < row || (runs[run] === row && runs[run + 1] + runs[run + 2] <= column);
    for (; run < runs.length && isPassed(); run += 3) runStart += runs[run + 2];
    if (first + rank >= end || runs[run] !== row || runs[run + 1] > column) return;
    const [at, from] = [(first + rank) * 4, (runStart + column - runs[run + 1]) * 4];
    for (let k = 0; k < 3; k++) {
      const veiled =
        (front[from + k] * color[at + 3] + color[at + k] * (COMPONENT_MAX - front[from + 3])) / COMPONENT_MAX;
      color[at + k] = Math.min(COMPONENT_MAX, Math.round(veiled));
    }
  });
}
