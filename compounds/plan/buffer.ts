// A channel's buffer: rectangles that tile the destination, each with the layers that lie on all of its pixels.
import { areaOf, intersectRects, uniteRects, type Rect } from '../../common/geometry.ts';
import { rectsMeet, subtractRect } from '../area.ts';
import { groupBy, sum } from '../../common/collections.ts';
import { isComplete, reduceLayers, type Layer, type Site } from './layers.ts';

/** In the destination's pixels, whatever grids its layers are on. Neither patches nor buffers are ever changed. */
export interface Patch {
  rect: Rect;
  layers: Layer[];
}

/** Replaces the layers of every pixel in `rect`. */
export function repaint(buffer: Patch[], rect: Rect, change: (layers: Layer[]) => Layer[]): Patch[] {
  const repainted: Patch[] = [];
  for (const patch of buffer) {
    if (!rectsMeet(patch.rect, rect)) repainted.push(patch);
    else {
      for (const rest of subtractRect(patch.rect, rect)) repainted.push({ rect: rest, layers: patch.layers });
      repainted.push({ rect: intersectRects(patch.rect, rect), layers: change(patch.layers) });
    }
  }
  return repainted;
}

export function clear(buffer: Patch[], rect: Rect): Patch[] {
  if (buffer.every(({ layers }) => layers.length === 0)) return buffer;
  const around = buffer.flatMap(({ rect: old, layers }) =>
    subtractRect(old, rect).map((rest) => ({ rect: rest, layers })),
  );
  return [...around, { rect: intersectRects(rect, boundsOf(buffer)), layers: [] }];
}

/** What a frame of `rect` carries. */
export function cropBuffer(buffer: Patch[], rect: Rect): Patch[] {
  return buffer
    .filter((patch) => patch.layers.length > 0 && rectsMeet(patch.rect, rect))
    .map((patch) => ({ rect: intersectRects(patch.rect, rect), layers: patch.layers }));
}

const isSameRect = (a: Rect, b: Rect): boolean =>
  a.x === b.x && a.y === b.y && a.width === b.width && a.height === b.height;

const boundsOf = (patches: Patch[]): Rect => patches.map(({ rect }) => rect).reduce(uniteRects);

/** Adds the patches of frames, and merges wherever they land. */
export function receive(buffer: Patch[], arrivals: Patch[], site: Site): Patch[] {
  // Most frames of one assembly are of the same stripe, and taking them together keeps direct send linear.
  const batches: Patch[] = [];
  for (const { rect, layers } of arrivals) {
    const last = batches.at(-1);
    if (last && isSameRect(last.rect, rect)) last.layers.push(...layers);
    else batches.push({ rect, layers: [...layers] });
  }
  const before = new Set(buffer.map(({ layers }) => layers));
  return batches
    .reduce((patches, { rect, layers }) => repaint(patches, rect, (held) => [...held, ...layers]), buffer)
    .map(({ rect, layers }) => ({
      rect,
      layers: before.has(layers) ? layers : reduceLayers(layers, { ...site, rect }),
    }));
}

/** Joins patches that each hold one complete layer that `isWanted`, where those of one grid fill a rectangle. */
export function joinPatches(buffer: Patch[], isWanted: (layer: Layer) => boolean, site: Site): Patch[] {
  const groups = groupBy(buffer, ({ layers }) =>
    layers.length === 1 && isComplete(layers[0]) && isWanted(layers[0]) ? layers[0].grid : undefined,
  );
  return [...groups].flatMap(([grid, patches]) => {
    const bounds = boundsOf(patches);
    if (!grid || areaOf(bounds) > sum(patches.map(({ rect }) => areaOf(rect)))) return patches;
    const [first] = patches[0].layers;
    const { worker, channel, ledger } = site;
    const rect = grid.rectOf(bounds);
    const links = patches.map((patch) => ({ from: patch.layers[0].work, rect: grid.rectOf(patch.rect) }));
    const work = ledger.graph.add(
      { kind: first.kind === 'opaque' ? 'merge' : 'blend', worker, channel, rect },
      links,
      site.job,
    );
    const layer = { ...first, work, parts: [] };
    if (layer.kind === 'opaque') ledger.assembled.push({ layer, rect });
    return [{ rect: bounds, layers: [layer] }];
  });
}
