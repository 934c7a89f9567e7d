// Turns whatever a module drew into layers that obey the scene, so that they can be ordered among everything else.
import { dot, containsPoint, intersectBoxes, AXES, length, subtract, transformBox } from '../../common/geometry.ts';
import type { Box } from '../../common/geometry.ts';
import { mergeLayered, type FlatTile, type LayeredTile, type Tile } from '../../compositor/index.ts';
import { asWords, COMPONENT_MAX } from '../../compositor/planes.ts';
import type { CustomItem, RenderList } from '../../scene/render-list.ts';
import { drawnVolumeBox } from '../../scene/volume-layout.ts';
import type { DrawJob } from '../contract.ts';
import { biasAt } from '../depth-bias.ts';
import { tinted } from '../shade/tint.ts';
import type { DrawRequest } from './contract.ts';
import { refusal } from './instances.ts';
import { entryDepth, pointFinder, raysOf } from './rays.ts';
import { filterSurfaces, forEachPixel } from './surfaces.ts';

/** Keeps the surfaces in `box`. The result shares no memory with the module's tile. */
export function layersOf(tile: Tile, item: CustomItem, job: DrawJob, request: DrawRequest): LayeredTile {
  const layers =
    tile.kind === 'flat' ? slabOf(tile, item, job, request.box) : shown(mergeLayered([tile], tile.rect), request);
  layers.place.fill(item.place);
  const [depthBits, bias] = [asWords(layers.depth), biasAt(job.renderList, item.place)];
  for (let layer = 0; layer < depthBits.length; layer++) depthBits[layer] += bias;
  if (job.tint)
    for (let layer = 0; layer < layers.depth.length; layer++) recolor(layers, layer, (own) => tinted(own, job.tint));
  return layers;
}

function shown(tile: LayeredTile, { view, box, clipPlanes, haze }: DrawRequest): LayeredTile {
  const pointOf = pointFinder(raysOf(view));
  const kept = filterSurfaces(tile, (layer, column, row) => {
    const point = pointOf(column, row, tile.depth[layer]);
    return (
      tile.depth[layer] >= view.near &&
      containsPoint(box, point) &&
      clipPlanes.every(({ normal, offset }) => dot(normal, point) <= offset)
    );
  });
  if (!haze) return kept;
  forEachPixel(kept, (column, row, first, end) => {
    for (let layer = first; layer < end; layer++) {
      const distance = length(subtract(pointOf(column, row, kept.depth[layer]), view.eye));
      const share = Math.min(Math.max((distance - haze.start) / (haze.end - haze.start), 0), 1);
      recolor(kept, layer, (own) => own.map((value, k) => value + (haze.color[k] - value) * share));
    }
  });
  return kept;
}

/** `change` takes and gives a colour from 0 to 1 that is not premultiplied. */
function recolor({ color }: LayeredTile, layer: number, change: (own: number[]) => number[]): void {
  const alpha = color[layer * 4 + 3];
  if (alpha === 0) return;
  const changed = change(AXES.map((k) => color[layer * 4 + k] / alpha));
  for (const k of AXES) color[layer * 4 + k] = Math.min(COMPONENT_MAX, Math.round(changed[k] * alpha));
}

/**
 * A flat tile stands as one layer where each ray enters its bounds. That is exact while nothing else that is
 * transparent lies within them; the module has already left out what opaque surfaces hide.
 */
function slabOf(tile: FlatTile, item: CustomItem, { task: { view }, renderList }: DrawJob, box: Box): LayeredTile {
  if (transparentBoundsOf(renderList, item).some((bounds) => overlap(bounds, item.bounds))) {
    const cause = 'A flat tile cannot be ordered among the other transparent content that reaches into its bounds.';
    throw refusal(item, `${cause} Return a layered tile.`);
  }
  const counts = new Uint32Array(tile.color.length / 4).fill(1);
  const [depth, place] = [new Float32Array(counts.length), new Uint32Array(counts.length)];
  const slab: LayeredTile = { ...structuredClone(tile), kind: 'layered', counts, depth, place };
  const [rays, bounds] = [raysOf(view), intersectBoxes(item.bounds, box)];
  forEachPixel(
    slab,
    (column, row, layer) => (depth[layer] = Math.max(view.near, entryDepth(rays, column, row, bounds))),
  );
  return slab;
}

const overlap = (a: Box, b: Box): boolean => AXES.every((k) => a.min[k] < b.max[k] && b.min[k] < a.max[k]);

const transparentBoundsOf = ({ surfaces, volumes, custom }: RenderList, except: CustomItem): Box[] => [
  ...surfaces
    .filter(({ transparent }) => transparent)
    .map(({ matrix, part, instances }) => transformBox(matrix, (instances ?? part).bounds)),
  ...volumes.map(({ matrix, asset }) => transformBox(matrix, drawnVolumeBox(asset))),
  ...custom.filter((item) => item.transparent && item !== except).map(({ bounds }) => bounds),
];
