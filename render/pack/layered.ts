// Packs the A-buffer into a layered tile, on the CPU.
import type { LayeredTile } from '../../compositor/tile.ts';
import type { DrawRegion } from '../region.ts';
import { alphaOf, channelOf, layersAt, type CpuLists } from '../transparency/cpu-lists.ts';

/** `colors` has the draw's own opaque surfaces, if it has any. */
export function packLayered(
  { rect, stride, pixels, eye }: DrawRegion,
  lists: CpuLists,
  colors?: Uint32Array,
): LayeredTile {
  const { heads, nodes, depthKeys, places } = lists;
  const room = nodes.length / 4 + (colors ? pixels : 0);
  const [color, depthBits, place] = [new Uint16Array(4 * room), new Uint32Array(room), new Uint32Array(room)];
  const counts = new Uint32Array(pixels);
  const runs: number[] = [];
  let [layerCount, pixelCount] = [0, 0];

  const addLayer = (key: number, where: number, word: number, alpha: number): void => {
    for (let k = 0; k < 3; k++) color[4 * layerCount + k] = Math.round(65535 * alpha * channelOf(word, k));
    color[4 * layerCount + 3] = Math.round(65535 * alpha);
    // The eye's unit is a power of two, so adding to the exponent gives the exact depth in the world.
    depthBits[layerCount] = ~key + (eye.exponent << 23);
    place[layerCount++] = where;
  };
  for (let pixel = 0, lastCovered = -2; pixel < pixels; pixel++) {
    const before = layerCount;
    for (const at of heads[pixel] ? layersAt(lists, pixel) : []) {
      addLayer(nodes[at], nodes[at + 1], nodes[at + 2], alphaOf(nodes, at));
    }
    if (colors?.[pixel]) addLayer(depthKeys[pixel], places[pixel], colors[pixel], 1);
    if (layerCount === before) continue;
    counts[pixelCount++] = layerCount - before;
    if (lastCovered === pixel - 1 && pixel % stride > 0) runs[runs.length - 1]++;
    else runs.push(rect.y + Math.floor(pixel / stride), rect.x + (pixel % stride), 1);
    lastCovered = pixel;
  }
  return {
    kind: 'layered',
    rect,
    runs: Uint32Array.from(runs),
    counts: counts.slice(0, pixelCount),
    color: color.slice(0, 4 * layerCount),
    depth: new Float32Array(depthBits.buffer.slice(0, 4 * layerCount)),
    place: place.slice(0, layerCount),
  };
}
