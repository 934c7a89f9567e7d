// A channel's buffer: rectangles that tile the destination, each with the layers that lie on all of its pixels.
import { areaOf, intersectRects, uniteRects, type Rect } from '../../common/geometry.ts';
import { rectsOverlap, subtractRect } from '../unit-rect.ts';
import { groupBy, sum } from '../../common/collections.ts';
import { isComplete, reduceLayers, type BufferLayer, type MergeSite } from './layers.ts';

/** In the destination's pixels, whatever grids its layers are on. Neither patches nor buffers are ever changed. */
export interface BufferRegion {
  rect: Rect;
  layers: BufferLayer[];
}

/** Replaces the layers of every pixel in `rect`. */
export function repaint(
  buffer: BufferRegion[],
  rect: Rect,
  change: (layers: BufferLayer[]) => BufferLayer[],
): BufferRegion[] {
  const repainted: BufferRegion[] = [];
  for (const patch of buffer) {
    if (!rectsOverlap(patch.rect, rect)) repainted.push(patch);
    else {
      for (const rest of subtractRect(patch.rect, rect)) repainted.push({ rect: rest, layers: patch.layers });
      repainted.push({ rect: intersectRects(patch.rect, rect), layers: change(patch.layers) });
    }
  }
  return repainted;
}

export function clear(buffer: BufferRegion[], rect: Rect): BufferRegion[] {
  if (buffer.every(({ layers }) => layers.length === 0)) return buffer;
  const around = buffer.flatMap(({ rect: old, layers }) =>
    subtractRect(old, rect).map((rest) => ({ rect: rest, layers })),
  );
  return [...around, { rect: intersectRects(rect, boundsOf(buffer)), layers: [] }];
}

/** What a frame of `rect` carries. */
export function cropBuffer(buffer: BufferRegion[], rect: Rect): BufferRegion[] {
  return buffer
    .filter((patch) => patch.layers.length > 0 && rectsOverlap(patch.rect, rect))
    .map((patch) => ({ rect: intersectRects(patch.rect, rect), layers: patch.layers }));
}

const isSameRect = (a: Rect, b: Rect): boolean =>
  a.x === b.x && a.y === b.y && a.width === b.width && a.height === b.height;

const boundsOf = (patches: BufferRegion[]): Rect => patches.map(({ rect }) => rect).reduce(uniteRects);

/** Adds the patches of frames, and merges wherever they land. */
export function receive(buffer: BufferRegion[], arrivals: BufferRegion[], site: MergeSite): BufferRegion[] {
  // Most frames of one assembly are of the same stripe, and taking them together keeps direct send linear.
  const batches: BufferRegion[] = [];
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
export function joinRegions(
  buffer: BufferRegion[],
  isWanted: (layer: BufferLayer) => boolean,
  site: MergeSite,
): BufferRegion[] {
  const groups = groupBy(buffer, ({ layers }) =>
    layers.length === 1 && isComplete(layers[0]) && isWanted(layers[0]) ? layers[0].grid : undefined,
  );
  return [...groups].flatMap(([grid, patches]) => {
    const bounds = boundsOf(patches);
    if (!grid || areaOf(bounds) > sum(patches.map(({ rect }) => areaOf(rect)))) return patches;
    const [first] = patches[0].layers;
    const { worker, channel, state: ledger } = site;
    const rect = grid.rectOf(bounds);
    const links = patches.map((patch) => ({ from: patch.layers[0].node, rect: grid.rectOf(patch.rect) }));
    const work = ledger.graph.add(
      { kind: first.kind === 'opaque' ? 'merge' : 'blend', worker, channel, rect },
      links,
      site.job,
    );
    const layer = { ...first, node: work, parts: [] };
    if (layer.kind === 'opaque') ledger.assembled.push({ layer, rect });
    return [{ rect: bounds, layers: [layer] }];
  });
}
