// What the legends of a scene say. `image/` draws them.
import { vec3Of, type Vec3 } from '../../common/geometry.ts';
import type { TransferPoint } from '../asset.ts';
import { chooseMapping, valueAt, fractionOf, type ColorScale } from './color-mapping.ts';
import { tableColors } from './colormaps.ts';
import type { SceneGraph } from './graph.ts';
import { selectDistribution, showsArrayOnSurfaces, volumesAmong } from './items.ts';
import type { Category } from './nodes.ts';
import { lookUpAssets, referenceSources, type Assets, type LoadedScene } from './sources.ts';
import { selectTransferFunction, selectVolumeCategories, showsOwnColors } from './volume-item.ts';
import { visibleNodes, type VisibleNode } from './walk.ts';

/** `colors` are evenly spaced along the scale. */
export type ColorBar = ColorScale & { name: string; colors: Vec3[] };
export type CategoryKey = { name: string; categories: Required<Category>[] };
export type Legend = ColorBar | CategoryKey;

const LEGENDS_MAX = 4;
const BAR_COLORS = 256;
/** How far a colour channel of a transfer function strays, between its points, from the map that it was made of. */
const SAME_COLOR_TOLERANCE = 0.05;

const sampleColors = (colorOf: (fraction: number) => Vec3): Vec3[] =>
  Array.from({ length: BAR_COLORS }, (_, index) => colorOf(index / (BAR_COLORS - 1)));

function listSurfaceLegends({ node, style }: VisibleNode): Legend[] {
  const arrays = showsArrayOnSurfaces(node, style) ? (node.resolved?.arrays ?? []) : [];
  return arrays.flatMap((array): Legend[] => {
    if (array.distribution) return [];
    const { name, range, log, colormap, categories } = chooseMapping(node.state, array, style.colormap);
    return [categories ? { name, categories } : { name, range, log, colors: tableColors(colormap) }];
  });
}

function transferColorAt(points: readonly TransferPoint[], scale: ColorScale, fraction: number): Vec3 {
  const value = valueAt(scale, fraction);
  const index = Math.max(
    points.findLastIndex((point) => point.value <= value),
    0,
  );
  const [from, to = from] = [points[index], points.at(index + 1)];
  const share = fractionOf({ range: [from.value, to.value], log: scale.log }, value);
  return vec3Of((channel) => from.color[channel] + share * (to.color[channel] - from.color[channel]));
}

/** A transfer function of one colour says nothing that a legend could explain. */
function listVolumeLegends({ node, style }: VisibleNode, assets: Assets): Legend[] {
  const [asset] = volumesAmong(lookUpAssets(referenceSources(node), assets));
  if (!asset || showsOwnColors(node.state, asset, style)) return [];
  const [name, distribution] = [asset.array ?? '', selectDistribution(node, asset)];
  const categories = selectVolumeCategories(node.state, distribution, style.colormap);
  if (categories) return categories.length > 1 || node.state.categories ? [{ name, categories }] : [];
  const { transfer } = selectTransferFunction(node, asset, distribution, style);
  const [first, last] = [transfer[0], transfer[transfer.length - 1]];
  if (first.value === last.value || transfer.every(({ color }) => color.join() === first.color.join())) return [];
  const scale: ColorScale = { range: [first.value, last.value], log: (node.state.log && first.value > 0) || undefined };
  return [{ name, ...scale, colors: sampleColors((at) => transferColorAt(transfer, scale, at)) }];
}

function isSameLegend(a: Legend, b: Legend): boolean {
  if (!('colors' in a && 'colors' in b)) return JSON.stringify(a) === JSON.stringify(b);
  const hasSameEnds = b.range.every(
    (end, index) => end === a.range[index] || Math.abs(fractionOf(a, end) - index) < 1e-6,
  );
  const isSameColor = (color: Vec3, index: number): boolean =>
    color.every((level, channel) => Math.abs(level - b.colors[index][channel]) <= SAME_COLOR_TOLERANCE);
  return a.name === b.name && !a.log === !b.log && hasSameEnds && a.colors.every(isSameColor);
}

const listed = new WeakMap<SceneGraph['nodes'], Legend[]>();

/** The first few distinct legends of what shows, in scene order. The graph must be resolved. */
export function listLegends({ graph, assets }: LoadedScene): Legend[] {
  const known = listed.get(graph.nodes);
  if (known) return known;
  const distinct: Legend[] = [];
  for (const visible of visibleNodes(graph)) {
    if (distinct.length >= LEGENDS_MAX) break;
    for (const legend of [...listSurfaceLegends(visible), ...listVolumeLegends(visible, assets)])
      if (!distinct.some((other) => isSameLegend(other, legend))) distinct.push(legend);
  }
  const legends = distinct.slice(0, LEGENDS_MAX);
  listed.set(graph.nodes, legends);
  return legends;
}
