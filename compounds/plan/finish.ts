// Brings a buffer's layers onto the destination's grid. They stay on their own until here, because a zoomed or sampled
// pixel is exact only if it is flattened, with all of its ranges, before it is filtered.
import { areaOf, type Rect } from '../../common/geometry.ts';
import { groupBy } from '../../common/collections.ts';
import { joinRegions, type BufferRegion } from './channel-buffer.ts';
import type { TaskGraph, TaskEdge, TaskNode } from './graph.ts';
import type { PixelGrid } from './pixel-grid.ts';
import { finishLayers, reduceLayers, wholeLayer, type BufferLayer, type MergeSite } from './layers.ts';

export interface FinishedBuffer {
  /** Whole pixels on `grid`. */
  pieces: TaskEdge[];
  /** Where a part of the scene is missing. */
  holes: BufferRegion[];
}

export function finishBuffer(buffer: BufferRegion[], grid: PixelGrid, site: MergeSite): FinishedBuffer {
  const concluded = buffer.map(({ rect, layers }) => {
    const here = { ...site, rect };
    const reduced = reduceLayers(layers, here);
    const whole = reduced.length === 1 ? finishLayers(reduced, reduced[0].grid, here) : undefined;
    return { rect, layers: whole ? [whole] : reduced };
  });
  // A filter reads its neighbours, so zoomed pieces are joined first.
  const isZoomed = (layer: BufferLayer): boolean =>
    layer.kind === 'whole' && layer.grid.magnification.some((factor) => factor !== 1);
  const finished: FinishedBuffer = { pieces: [], holes: [] };
  for (const patch of joinRegions(concluded, isZoomed, site)) {
    const here = { ...site, rect: patch.rect };
    const whole = finishLayers(lift(patch.layers, grid, here), grid, here);
    if (whole) finished.pieces.push({ from: whole.node, rect: patch.rect });
    else finished.holes.push(patch);
  }
  return finished;
}

/** Who does a task, and the pixels that it makes. */
export type TaskPlacement = Pick<MergeSite, 'worker' | 'channel' | 'rect'>;

export function averageOf(samples: TaskNode[], graph: TaskGraph, { worker, channel, rect }: TaskPlacement): TaskNode {
  if (samples.length === 1) return samples[0];
  const weights = samples.map(() => 1 / samples.length);
  const links = samples.map((from) => ({ from, rect }));
  return graph.add({ kind: 'average', worker, channel, rect, weights }, links);
}

export function resized(source: TaskEdge, to: Rect, graph: TaskGraph, { worker, channel }: TaskPlacement): TaskNode {
  // The smaller of the two is the one to send.
  const resizer = areaOf(source.rect) > areaOf(to) ? source.from.task.worker : worker;
  return graph.add({ kind: 'resize', worker: resizer, channel, rect: to, from: source.rect, to }, [{ ...source }]);
}

/** The grid one step below `ancestor`, on the way to `grid`. */
function stepToward(ancestor: PixelGrid, grid: PixelGrid): PixelGrid {
  const parent = grid.origin?.parent;
  return grid === ancestor || !parent || parent === ancestor ? grid : stepToward(ancestor, parent);
}

/** Moves layers that are on `grid` or on grids derived from it onto `grid`. */
function lift(layers: BufferLayer[], grid: PixelGrid, site: MergeSite): BufferLayer[] {
  const [own, spread, samples]: [BufferLayer[], BufferLayer[], BufferLayer[][]] = [[], [], []];
  const { graph } = site.state;
  const { worker, channel } = site;
  const rect = grid.rectOf(site.rect);
  for (const [child, group] of groupBy(layers, (layer) => stepToward(grid, layer.grid))) {
    if (child === grid) {
      own.unshift(...group);
      continue;
    }
    const inner = lift(group, child, site);
    const whole = finishLayers(inner, child, site);
    const step = child.origin?.step;
    const linkTo = ({ node: work }: BufferLayer): TaskEdge => ({ from: work, rect: child.rectOf(site.rect) });
    if (step?.kind === 'subpixel') samples.push((whole ? [whole] : inner).map((layer) => ({ ...layer, grid })));
    for (const layer of whole ? [whole] : inner) {
      if (step?.kind === 'pixel') {
        const { offset, stride } = step;
        const work = graph.add({ kind: 'spread', worker, channel, rect, offset, stride }, [linkTo(layer)]);
        spread.push({ ...layer, grid, node: work, weight: layer.weight / (stride[0] * stride[1]) });
      }
      // A filtered tile has no depth, so a layer that still needs its depth cannot come along.
      if (step?.kind === 'zoom' && (layer.kind === 'whole' || layer.kind === 'flat'))
        own.push({ ...layer, grid, node: resized(linkTo(layer), rect, graph, site) });
    }
  }
  const sieved = spread.length > 0 ? finishLayers(spread, grid, site) : undefined;
  const others = sieved ? [sieved] : [...own, ...spread];
  if (samples.length === 0) return others;
  // A sample that lacks some ranges takes them from what was drawn without sampling.
  const wholes = samples.map(
    (sample) => finishLayers(sample, grid, site) ?? finishLayers([...sample, ...others], grid, site),
  );
  if (!wholes.every((whole) => whole !== undefined)) return others;
  const works = wholes.map(({ node: work }) => work);
  return [wholeLayer(averageOf(works, graph, { worker, channel, rect }), grid)];
}
