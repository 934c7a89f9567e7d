// What a channel holds at a pixel: layers. Two of them are merged only if nothing can come to lie between them.
import { groupBy, sum } from '../../../common/collections.ts';
import type { Rect } from '../../../common/geometry.ts';
import type { Pair } from '../../config/model.ts';
import { intervalLength, WHOLE } from '../../unit-rect.ts';
import type { EyePass } from '../active-compounds.ts';
import type { LayerKind, RequiredLayers } from '../draw-specs.ts';
import type { KdNode } from '../kd-tree.ts';
import type { PixelGrid } from '../pixel-grid.ts';
import type { DrawnLayer, PassKdTree } from './draws.ts';
import { createRecipe, type TaskPlacement, type TileRecipe } from './recipe.ts';

export interface BufferLayer {
  kind: LayerKind;
  recipe: TileRecipe;
  grid: PixelGrid;
  /** The parts of the data that it holds, as sorted intervals of 0 to 1. They count edges, and not the work. */
  cover: Pair[];
  /** The part of space that a flat layer shows. One with the whole range needs none. */
  kdNode?: KdNode;
  /** The share of the pixels that it has: less than 1 once an interleaved grid has been spread out. */
  weight: number;
  /** The layers that it was merged from. */
  parts: BufferLayer[];
}

/** A rectangle of an opaque layer, on that layer's grid. */
export interface OpaqueSource {
  layer: BufferLayer;
  rect: Rect;
}

export interface PassState {
  pass: EyePass;
  required: RequiredLayers;
  draws: DrawnLayer[];
  trees: PassKdTree[];
  /** Every place where all of the opaque content has come together. It grows during the run. */
  assembled: OpaqueSource[];
}

/** Where layers are merged. Here `rect` is in the destination's pixels, whatever grid the layers are on. */
export interface MergeSite extends TaskPlacement {
  state: PassState;
}

type BlendInput = Pick<BufferLayer, 'recipe' | 'kdNode'>;

export const coveredShare = ({ cover }: BufferLayer): number =>
  cover.length === 1 ? intervalLength(cover[0]) : sum(cover.map(intervalLength));

/** Whether layers that do not overlap hold all of the data on all of the pixels between them. */
export const addUpToAll = (layers: BufferLayer[]): boolean =>
  Math.abs(sum(layers.map((layer) => layer.weight * coveredShare(layer))) - 1) < 1e-6;

export function wholeLayer(recipe: TileRecipe, grid: PixelGrid): BufferLayer {
  return { kind: 'whole', recipe, grid, cover: [WHOLE], kdNode: undefined, weight: 1, parts: [] };
}

/** Merges what can be merged, on each grid by itself. A later layer replaces earlier ones that it includes. */
export function reduceLayers(layers: BufferLayer[], site: MergeSite): BufferLayer[] {
  if (layers.length < 2) return layers;
  return [...groupBy(layers, ({ grid }) => grid)].flatMap(([grid, onGrid]) => {
    const whole = onGrid.findLast(({ kind }) => kind === 'whole');
    if (whole) return [whole];
    const reduced = [...groupBy(onGrid, ({ kind }) => kind)].flatMap(([kind, ofKind]) => {
      const distinct = dropDuplicates(ofKind);
      if (kind !== 'flat') return [mergeLayers(distinct, undefined, site)];
      return groupByKdNode(distinct).map(({ parts, kdNode }) => mergeLayers(parts, kdNode, site));
    });
    return finishLayers(reduced, grid, site) ?? reduced;
  });
}

/** The finished pixels, if `layers`, which are on `grid`, hold every part of the scene once. */
export function finishLayers(layers: BufferLayer[], grid: PixelGrid, site: MergeSite): BufferLayer | undefined {
  const ofKind = (wanted: LayerKind): BufferLayer[] => layers.filter(({ kind }) => kind === wanted);
  const [whole, opaque, layered, flat] = [ofKind('whole'), ofKind('opaque'), ofKind('layered'), ofKind('flat')];
  const finished = whole.findLast((layer) => addUpToAll([layer]));
  if (finished) return finished;
  if (addUpToAll(whole)) return wholeLayer(assemble('blend', whole, grid, site), grid);
  const { required } = site.state;
  if (required.opaque && !addUpToAll([...whole, ...opaque])) return undefined;
  if (required.blended && !addUpToAll([...whole, ...(layered.length > 0 ? layered : flat)])) return undefined;
  const byDepth = [...opaque, ...layered];
  const surfaces = byDepth.length > 0 ? [{ recipe: assemble('merge', byDepth, grid, site) }] : [];
  return wholeLayer(assemble('blend', [...surfaces, ...flat, ...whole], grid, site), grid);
}

function assemble(kind: 'merge' | 'blend', parts: BlendInput[], grid: PixelGrid, site: MergeSite): TileRecipe {
  if (parts.length === 1) return parts[0].recipe;
  const rect = grid.rectOf(site.rect);
  const inputs = parts.map(({ recipe, kdNode }) => ({ from: recipe, rect, kdNode }));
  return createRecipe({ kind }, { ...site, rect }, inputs);
}

/** Leaves out layers that others include, and takes apart those that overlap in part. The rest come sorted by cover. */
function dropDuplicates(layers: BufferLayer[]): BufferLayer[] {
  const intervals = layers
    .flatMap((layer, index) => layer.cover.map(([from, to]) => ({ from, to, layer, index })))
    .sort(
      (a, b) => a.from - b.from || b.to - a.to || coveredShare(b.layer) - coveredShare(a.layer) || b.index - a.index,
    );
  const [kept, overlaps] = [new Set<BufferLayer>(), new Map<BufferLayer, BufferLayer>()];
  let farthest = { to: 0, layer: layers[0] };
  for (const interval of intervals) {
    if (interval.from < farthest.to) overlaps.set(interval.layer, farthest.layer);
    if (interval.to <= farthest.to) continue;
    kept.add(interval.layer);
    farthest = interval;
  }
  const overlapping = [...overlaps].filter(([layer]) => kept.has(layer)).flat();
  const merged = overlapping.find(({ parts }) => parts.length > 0);
  return merged ? dropDuplicates([...kept].flatMap((layer) => (layer === merged ? layer.parts : [layer]))) : [...kept];
}

/** Groups sorted flat layers into the largest k-d nodes that they fill. From no eye does anything lie amid those. */
function groupByKdNode(layers: BufferLayer[]): { parts: BufferLayer[]; kdNode?: KdNode }[] {
  const groups: { parts: BufferLayer[]; kdNode?: KdNode }[] = [];
  for (const layer of layers) {
    let [parts, kdNode] = [[layer], layer.kdNode];
    for (let last = groups.at(-1); kdNode?.parent && last?.kdNode?.parent === kdNode.parent; last = groups.at(-1)) {
      [parts, kdNode] = [[...last.parts, ...parts], kdNode.parent];
      groups.pop();
    }
    groups.push({ parts, kdNode });
  }
  return groups;
}

function mergeLayers(parts: BufferLayer[], kdNode: KdNode | undefined, site: MergeSite): BufferLayer {
  if (parts.length === 1) return parts[0];
  const [{ kind, grid }] = parts;
  const cover: Pair[] = [];
  for (const [from, to] of parts.flatMap((part) => part.cover).sort((a, b) => a[0] - b[0])) {
    const last = cover.at(-1);
    if (last?.[1] === from) last[1] = to;
    else cover.push([from, to]);
  }
  const recipe = assemble(kind === 'flat' ? 'blend' : 'merge', parts, grid, site);
  const layer: BufferLayer = { kind, recipe, grid, cover, kdNode, weight: 1, parts };
  if (kind === 'opaque' && addUpToAll([layer])) site.state.assembled.push({ layer, rect: recipe.rect });
  return layer;
}
