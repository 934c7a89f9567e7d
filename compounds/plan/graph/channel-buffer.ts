// A channel's frame buffer during the symbolic run: regions that tile the destination, each with its layers.
import { groupBy, sum } from '../../../common/collections.ts';
import { areaOf, intersectRects, uniteRects, type Rect } from '../../../common/geometry.ts';
import { rectsOverlap, subtractRect } from '../../unit-rect.ts';
import { addUpToAll, reduceLayers, type BufferLayer, type MergeSite } from './layers.ts';
import { createRecipe } from './recipe.ts';

/** `rect` is in the destination's pixels, whatever grids the layers are on. No region or buffer is ever changed. */
export interface BufferRegion {
  rect: Rect;
  layers: BufferLayer[];
}

const isSameRect = (a: Rect, b: Rect): boolean =>
  a.x === b.x && a.y === b.y && a.width === b.width && a.height === b.height;

const boundsOf = (regions: BufferRegion[]): Rect => regions.map(({ rect }) => rect).reduce(uniteRects);

/** Adds layers to every pixel of `rect`. */
export function addLayers(buffer: BufferRegion[], rect: Rect, added: BufferLayer[]): BufferRegion[] {
  const regions: BufferRegion[] = [];
  for (const region of buffer) {
    if (!rectsOverlap(region.rect, rect)) regions.push(region);
    else {
      for (const rest of subtractRect(region.rect, rect)) regions.push({ rect: rest, layers: region.layers });
      regions.push({ rect: intersectRects(region.rect, rect), layers: [...region.layers, ...added] });
    }
  }
  return regions;
}

export function clearRect(buffer: BufferRegion[], rect: Rect): BufferRegion[] {
  if (buffer.every(({ layers }) => layers.length === 0)) return buffer;
  const around = buffer.flatMap(({ rect: old, layers }) =>
    subtractRect(old, rect).map((rest) => ({ rect: rest, layers })),
  );
  return [...around, { rect: intersectRects(rect, boundsOf(buffer)), layers: [] }];
}

/** What an output frame of `rect` carries. */
export function cropBuffer(buffer: BufferRegion[], rect: Rect): BufferRegion[] {
  return buffer
    .filter((region) => region.layers.length > 0 && rectsOverlap(region.rect, rect))
    .map((region) => ({ rect: intersectRects(region.rect, rect), layers: region.layers }));
}

/** Adds the regions of input frames, and merges the layers wherever they land. */
export function assembleRegions(buffer: BufferRegion[], arrivals: BufferRegion[], site: MergeSite): BufferRegion[] {
  // The frames of one assembly mostly have the same band. Adding those together keeps the cost linear in their number.
  const batches: BufferRegion[] = [];
  for (const { rect, layers } of arrivals) {
    const last = batches.at(-1);
    if (last && isSameRect(last.rect, rect)) last.layers.push(...layers);
    else batches.push({ rect, layers: [...layers] });
  }
  const untouched = new Set(buffer.map(({ layers }) => layers));
  return batches
    .reduce((regions, { rect, layers }) => addLayers(regions, rect, layers), buffer)
    .map(({ rect, layers }) => ({
      rect,
      layers: untouched.has(layers) ? layers : reduceLayers(layers, { ...site, rect }),
    }));
}

/** Joins regions that each hold one complete layer that `isWanted`, where those of one grid fill a rectangle. */
export function joinRegions(
  buffer: BufferRegion[],
  isWanted: (layer: BufferLayer) => boolean,
  site: MergeSite,
): BufferRegion[] {
  const byGrid = groupBy(buffer, ({ layers }) =>
    layers.length === 1 && addUpToAll(layers) && isWanted(layers[0]) ? layers[0].grid : undefined,
  );
  return [...byGrid].flatMap(([grid, regions]) => {
    const bounds = boundsOf(regions);
    if (!grid || areaOf(bounds) > sum(regions.map(({ rect }) => areaOf(rect)))) return regions;
    const [first] = regions[0].layers;
    const rect = grid.rectOf(bounds);
    const inputs = regions.map((region) => ({ from: region.layers[0].recipe, rect: grid.rectOf(region.rect) }));
    const recipe = createRecipe({ kind: first.kind === 'opaque' ? 'merge' : 'blend' }, { ...site, rect }, inputs);
    const layer = { ...first, recipe, parts: [] };
    if (layer.kind === 'opaque') site.state.assembled.push({ layer, rect });
    return [{ rect: bounds, layers: [layer] }];
  });
}
