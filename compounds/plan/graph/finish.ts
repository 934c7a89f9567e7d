// Brings a buffer's layers onto the destination's grid. Until here they stay on the grids that they were drawn on,
// since a zoomed or sampled pixel is exact only if all of its ranges are blended before it is filtered.
import { groupBy } from '../../../common/collections.ts';
import { areaOf, type Rect } from '../../../common/geometry.ts';
import type { PixelGrid } from '../pixel-grid.ts';
import { joinRegions, type BufferRegion } from './channel-buffer.ts';
import { finishLayers, reduceLayers, wholeLayer, type BufferLayer, type MergeSite } from './layers.ts';
import { createRecipe, type RecipeInput, type TaskPlacement, type TileRecipe } from './recipe.ts';

export interface FinishedBuffer {
  /** Finished pixels, on the grid that was asked for. */
  pieces: RecipeInput[];
  /** Where a part of the scene is missing. */
  holes: BufferRegion[];
}

export function finishBuffer(buffer: BufferRegion[], grid: PixelGrid, site: MergeSite): FinishedBuffer {
  const onOwnGrids = buffer.map(({ rect, layers }) => {
    const here = { ...site, rect };
    const reduced = reduceLayers(layers, here);
    const whole = reduced.length === 1 ? finishLayers(reduced, reduced[0].grid, here) : undefined;
    return { rect, layers: whole ? [whole] : reduced };
  });
  // A filter reads neighbouring pixels, so zoomed pieces are joined first.
  const isZoomed = (layer: BufferLayer): boolean =>
    layer.kind === 'whole' && layer.grid.magnification.some((factor) => factor !== 1);
  const finished: FinishedBuffer = { pieces: [], holes: [] };
  for (const region of joinRegions(onOwnGrids, isZoomed, site)) {
    const here = { ...site, rect: region.rect };
    const whole = finishLayers(moveToGrid(region.layers, grid, here), grid, here);
    if (whole) finished.pieces.push({ from: whole.recipe, rect: region.rect });
    else finished.holes.push(region);
  }
  return finished;
}

/** Filters `source` onto `to`. A tile is shrunk before it is sent to the reader, and enlarged after. */
export function resizeTile(source: RecipeInput, to: Rect, reader: TaskPlacement): TileRecipe {
  const worker = areaOf(source.rect) > areaOf(to) ? source.from.worker : reader.worker;
  return createRecipe({ kind: 'resize', from: source.rect, to }, { worker, channel: reader.channel, rect: to }, [
    source,
  ]);
}

/** The grid one step below `ancestor` on the way to `grid`, or `ancestor` if they are the same. */
function stepToward(ancestor: PixelGrid, grid: PixelGrid): PixelGrid {
  const parent = grid.origin?.parent;
  return grid === ancestor || !parent || parent === ancestor ? grid : stepToward(ancestor, parent);
}

/** Moves layers onto `grid` from the grids derived from it: spreads pixels, filters zooms and averages samples. */
function moveToGrid(layers: BufferLayer[], grid: PixelGrid, site: MergeSite): BufferLayer[] {
  const [onGrid, spread, samples]: [BufferLayer[], BufferLayer[], BufferLayer[][]] = [[], [], []];
  const placement = { worker: site.worker, channel: site.channel, rect: grid.rectOf(site.rect) };
  for (const [child, group] of groupBy(layers, (layer) => stepToward(grid, layer.grid))) {
    if (child === grid) {
      onGrid.unshift(...group);
      continue;
    }
    const moved = moveToGrid(group, child, site);
    const whole = finishLayers(moved, child, site);
    const onChild = whole ? [whole] : moved;
    const step = child.origin?.step;
    if (step?.kind === 'subpixel') samples.push(onChild.map((layer) => ({ ...layer, grid })));
    for (const layer of onChild) {
      const source = { from: layer.recipe, rect: child.rectOf(site.rect) };
      if (step?.kind === 'pixel') {
        const { offset, stride } = step;
        const recipe = createRecipe({ kind: 'spread', offset, stride }, placement, [source]);
        spread.push({ ...layer, grid, recipe, weight: layer.weight / (stride[0] * stride[1]) });
      }
      // A filtered tile has no depth, so a layer that still needs its depth is left behind, and shows as a hole.
      if (step?.kind === 'zoom' && (layer.kind === 'whole' || layer.kind === 'flat'))
        onGrid.push({ ...layer, grid, recipe: resizeTile(source, placement.rect, placement) });
    }
  }
  const interleaved = spread.length > 0 ? finishLayers(spread, grid, site) : undefined;
  const unsampled = interleaved ? [interleaved] : [...onGrid, ...spread];
  if (samples.length === 0) return unsampled;

  // A sample that lacks some ranges takes them from what was drawn without sampling.
  const wholes = samples.map(
    (each) => finishLayers(each, grid, site) ?? finishLayers([...each, ...unsampled], grid, site),
  );
  if (!wholes.every((whole) => whole !== undefined)) return unsampled;
  if (wholes.length === 1) return wholes;
  const weights = wholes.map(() => 1 / wholes.length);
  const inputs = wholes.map(({ recipe }) => ({ from: recipe, rect: placement.rect }));
  return [wholeLayer(createRecipe({ kind: 'average', weights }, placement, inputs), grid)];
}
