// What a channel holds at a pixel: layers, of which two are merged only if nothing can come between them.
import type { Rect } from '../../common/geometry.ts';
import { WHOLE, intervalLength } from '../unit-rect.ts';
import { groupBy, sum } from '../../common/collections.ts';
import type { Pair } from '../config/model.ts';
import type { TaskGraph, TaskNode } from './graph.ts';
import type { PixelGrid } from './pixel-grid.ts';
import type { ActiveCompound } from './active-compounds.ts';

export interface BufferLayer {
  /** `opaque` and `layered` merge by depth and `flat` by the order of boxes. `whole` lacks only the background. */
  kind: 'opaque' | 'layered' | 'flat' | 'whole';
  node: TaskNode;
  grid: PixelGrid;
  /** What it holds, as sorted stretches of 0 to 1. A flat layer has one, in the order from back to front. */
  cover: Pair[];
  /** The fraction of the pixels that it speaks for: less than 1 once a `pixel` grid has been spread out. */
  weight: number;
  /** The layers that it was merged from. */
  parts: BufferLayer[];
}

/** What the layers of one pass share. */
export interface PassState {
  graph: TaskGraph;
  /** Whether a whole picture needs a full set of opaque layers, and one of flat or layered ones. */
  needs: { opaque: boolean; ordered: boolean };
  /** Wherever all opaque content has come together, on its layer's grid. */
  assembled: { layer: BufferLayer; rect: Rect }[];
}

/** Where layers are merged: who does it, and for which of the destination's pixels. */
export interface MergeSite {
  state: PassState;
  worker: number;
  channel: string;
  rect: Rect;
  job?: ActiveCompound;
}

const measureOf = ({ cover }: BufferLayer): number =>
  cover.length === 1 ? intervalLength(cover[0]) : sum(cover.map(intervalLength));
const amountOf = (layers: BufferLayer[]): number => sum(layers.map((layer) => layer.weight * measureOf(layer)));
const isAll = (amount: number): boolean => Math.abs(amount - 1) < 1e-6;
export const isComplete = (layer: BufferLayer): boolean => isAll(amountOf([layer]));

export const wholeLayer = (work: TaskNode, grid: PixelGrid): BufferLayer => ({
  kind: 'whole',
  node: work,
  grid,
  cover: [WHOLE],
  weight: 1,
  parts: [],
});

/** One work that is all of `layers`, which lie on `grid`. A blend takes them back to front. */
export function assemble(kind: 'merge' | 'blend', works: TaskNode[], grid: PixelGrid, site: MergeSite): TaskNode {
  if (works.length === 1) return works[0];
  const rect = grid.rectOf(site.rect);
  const links = works.map((from) => ({ from, rect }));
  return site.state.graph.add({ kind, worker: site.worker, channel: site.channel, rect }, links, site.job);
}

/** Merges what can be merged, on each grid by itself. Later layers replace earlier ones that they include. */
export function reduceLayers(layers: BufferLayer[], site: MergeSite): BufferLayer[] {
  if (layers.length < 2) return layers;
  return [...groupBy(layers, ({ grid }) => grid)].flatMap(([grid, onGrid]) => {
    const whole = onGrid.findLast(({ kind }) => kind === 'whole');
    if (whole) return [whole];
    const reduced = [...groupBy(onGrid, ({ kind }) => kind)].flatMap(([kind, alike]) => {
      const distinct = withoutRepeats(alike);
      return (kind === 'flat' ? runsOf(distinct) : [distinct]).map((group) => mergeLayers(group, site));
    });
    return finishLayers(reduced, grid, site) ?? reduced;
  });
}

/** The finished pixels, if `layers` on `grid` hold every part of the scene once. */
export function finishLayers(layers: BufferLayer[], grid: PixelGrid, site: MergeSite): BufferLayer | undefined {
  const ofKind = (wanted: BufferLayer['kind']): BufferLayer[] => layers.filter(({ kind }) => kind === wanted);
  const works = (chosen: BufferLayer[]): TaskNode[] => chosen.map(({ node: work }) => work);
  const [whole, opaque, layered, flat] = [ofKind('whole'), ofKind('opaque'), ofKind('layered'), ofKind('flat')];
  const finished = whole.findLast(isComplete);
  if (finished) return finished;
  if (isAll(amountOf(whole))) return wholeLayer(assemble('blend', works(whole), grid, site), grid);
  const { needs } = site.state;
  if (needs.opaque && !isAll(amountOf([...whole, ...opaque]))) return undefined;
  if (needs.ordered && !isAll(amountOf([...whole, ...(layered.length > 0 ? layered : flat)]))) return undefined;
  const byDepth = works([...opaque, ...layered]);
  const backToFront = works(flat.toSorted((a, b) => a.cover[0][0] - b.cover[0][0]));
  const surfaces = byDepth.length > 0 ? [assemble('merge', byDepth, grid, site)] : [];
  return wholeLayer(assemble('blend', [...surfaces, ...backToFront, ...works(whole)], grid, site), grid);
}

/** Leaves out layers that others include, and takes apart those that overlap in part. The rest come sorted. */
function withoutRepeats(layers: BufferLayer[]): BufferLayer[] {
  const stretches = layers
    .flatMap((layer, index) => layer.cover.map(([from, to]) => ({ from, to, layer, index })))
    .sort((a, b) => a.from - b.from || b.to - a.to || measureOf(b.layer) - measureOf(a.layer) || b.index - a.index);
  const [kept, repeating] = [new Set<BufferLayer>(), new Map<BufferLayer, BufferLayer>()];
  let farthest = { to: 0, layer: layers[0] };
  for (const stretch of stretches) {
    if (stretch.from < farthest.to) repeating.set(stretch.layer, farthest.layer);
    if (stretch.to <= farthest.to) continue;
    kept.add(stretch.layer);
    farthest = stretch;
  }
  const clashing = [...repeating].filter(([layer]) => kept.has(layer)).flat();
  const divisible = clashing.find(({ parts }) => parts.length > 0);
  if (divisible) return withoutRepeats([...kept].flatMap((layer) => (layer === divisible ? layer.parts : [layer])));
  return [...kept];
}

/** Groups sorted flat layers into runs of boxes that follow each other in the eye's order. */
function runsOf(layers: BufferLayer[]): BufferLayer[][] {
  const runs: BufferLayer[][] = [];
  for (const [index, layer] of layers.entries()) {
    if (index > 0 && layers[index - 1].cover[0][1] === layer.cover[0][0]) runs[runs.length - 1].push(layer);
    else runs.push([layer]);
  }
  return runs;
}

function mergeLayers(parts: BufferLayer[], site: MergeSite): BufferLayer {
  if (parts.length === 1) return parts[0];
  const [{ kind, grid }] = parts;
  const cover: Pair[] = [];
  for (const [from, to] of parts.flatMap((part) => part.cover).sort((a, b) => a[0] - b[0])) {
    const last = cover.at(-1);
    if (last?.[1] === from) last[1] = to;
    else cover.push([from, to]);
  }
  const works = parts.map(({ node: work }) => work);
  const work = assemble(kind === 'flat' ? 'blend' : 'merge', works, grid, site);
  const layer: BufferLayer = { kind, node: work, grid, cover, weight: 1, parts };
  if (kind === 'opaque' && isComplete(layer)) site.state.assembled.push({ layer, rect: grid.rectOf(site.rect) });
  return layer;
}
