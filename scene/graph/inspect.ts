import type { Vec3 } from '../../common/geometry.ts';
import type { Asset, DataArray, Primitive } from '../asset.ts';
import { uniteDistributions } from '../distribution.ts';
import type { Assets, NodeId, SceneGraph } from './index.ts';
import { surfaceColor, selectColorMapping, volumesAmong, type ColorMapping } from './items.ts';
import { lookUpAssets, referenceSources, shownSources } from './sources.ts';
import { selectTransferFunction, type TransferFunction } from './volume-item.ts';
import { inheritedStyleOf } from './walk.ts';

/** What a node itself holds, without its children, and how it looks once defaults and inheritance are applied. */
export interface NodeInfo extends Record<Primitive, number> {
  arrays: DataArray[];
  /** The colour of its first surface. */
  color?: Vec3;
  /** The array that its surfaces are coloured by. */
  scalar?: ColorMapping;
  /** `histogram` counts samples in 256 equal steps of `range`. */
  volume?: TransferFunction & { dims: Vec3; range: [number, number]; histogram: number[] };
}

const partsOf = (assets: Asset[]) =>
  assets.flatMap((asset) => (asset.kind === 'model' ? asset.placements.map(({ part }) => asset.parts[part]) : []));

export function inspectNode(graph: SceneGraph, assets: Assets, id: NodeId): NodeInfo {
  const [node, look] = [graph.node(id), inheritedStyleOf(graph, id)];
  const references = lookUpAssets(referenceSources(node), assets);
  const parts = partsOf(lookUpAssets(shownSources(node, 0), assets));
  const volumes = volumesAmong(references);
  const distribution = uniteDistributions(volumes.map((volume) => volume.distribution));
  const count = (primitive: Primitive) =>
    parts.reduce((sum, part) => sum + (part.primitive === primitive ? part.count : 0), 0);
  return {
    triangles: count('triangles'),
    lines: count('lines'),
    points: count('points'),
    arrays: references[0]?.arrays ?? [],
    color: parts.length > 0 ? (surfaceColor(parts[0], false, look).slice(0, 3) as Vec3) : look.color,
    scalar: selectColorMapping(node.state, references, look),
    volume: volumes[0] && {
      dims: volumes[0].levels[0].dims,
      range: distribution.range,
      histogram: distribution.histogram,
      ...selectTransferFunction(node.state, volumes[0], distribution, look),
    },
  };
}
