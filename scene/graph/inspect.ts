import { isEmptyBox, type Box, type Vec3 } from '../../common/geometry.ts';
import { countInstances, type Asset, type DataArray, type Primitive } from '../asset.ts';
import type { GridInfo } from '../fields/derivation.ts';
import type { ColorMapping } from './color-mapping.ts';
import { enclosingBox } from './framing.ts';
import { selectColorMapping, selectDistribution, surfaceColor, volumesAmong } from './items.ts';
import type { Category, NodeId } from './nodes.ts';
import { buildPartTree, type PartTreeNode } from './part-tree.ts';
import { lookUpAssets, referenceSources, shownSources, type LoadedScene } from './sources.ts';
import { selectTransferFunction, selectVolumeCategories, type TransferFunction } from './volume-item.ts';
import { inheritedStyleOf } from './walk.ts';

/** What a node itself holds, without its children, and how it looks once defaults and inheritance are applied. */
export interface NodeInfo extends Record<Primitive, number> {
  arrays: DataArray[];
  /** Around what its files show, in their coordinates. Absent if that is nothing. */
  bounds?: Box;
  /** The named parts of its files. */
  partTree: PartTreeNode[];
  /** Set if it has an interior to slice. */
  grid?: GridInfo;
  /** The colour of its first surface. */
  color?: Vec3;
  /** The array that its surfaces are coloured by. */
  scalar?: ColorMapping;
  /** The values that have colours of their own, on its surfaces or as the labels of a segmentation. */
  categories?: Required<Category>[];
  /** `histogram` counts samples in 256 equal steps of `range`. */
  volume?: TransferFunction & { dims?: Vec3; range: [number, number]; histogram: number[] };
}

const listUsedParts = (asset: Asset) =>
  asset.kind === 'model'
    ? asset.placements.map((placement) => ({ part: asset.parts[placement.part], uses: countInstances(placement) }))
    : [];

function describeGrid(asset: Asset): GridInfo | undefined {
  const { bounds } = asset;
  if (asset.kind === 'volume') {
    const { array = '', range } = asset;
    const isFlat = bounds.min.some((low, axis) => low === bounds.max[axis]);
    return isFlat ? undefined : { bounds, array, ranges: [{ array, range }] };
  }
  const { grid, scalar, solidCells } = asset;
  if (grid || !solidCells) return grid;
  return { bounds, array: scalar?.name, ranges: scalar ? [{ array: scalar.name, range: scalar.range }] : [] };
}

export function inspectNode({ graph, assets }: LoadedScene, id: NodeId): NodeInfo {
  const [node, style] = [graph.node(id), inheritedStyleOf(graph, id)];
  const references = lookUpAssets(referenceSources(node), assets);
  const firstStep = lookUpAssets(shownSources(node, 0), assets);
  const used = firstStep.flatMap(listUsedParts).filter(({ part }) => !part.isEdges);
  const count = (primitive: Primitive) =>
    used.reduce((sum, { part, uses }) => sum + (part.primitive === primitive ? uses * part.count : 0), 0);
  const [volume] = volumesAmong(references);
  const distribution = volume && selectDistribution(node, volume);
  const scalar = references.map((asset) => selectColorMapping(node, asset, style)).find(Boolean);
  const bounds = enclosingBox(references.map((asset) => asset.bounds));
  return {
    triangles: count('triangles'),
    lines: count('lines'),
    points: count('points'),
    arrays: references.find(({ arrays }) => arrays.length > 0)?.arrays ?? [],
    bounds: isEmptyBox(bounds) ? undefined : bounds,
    partTree: buildPartTree(firstStep),
    grid: references.map(describeGrid).find(Boolean),
    color: used.length > 0 ? (surfaceColor(used[0].part, false, style).slice(0, 3) as Vec3) : style.color,
    scalar,
    categories: volume ? selectVolumeCategories(node.state, distribution, style.colormap) : scalar?.categories,
    volume: volume && {
      dims: 'levels' in volume ? volume.levels[0].dims : undefined,
      range: distribution.range,
      histogram: distribution.histogram,
      ...selectTransferFunction(node, volume, distribution, style),
    },
  };
}
