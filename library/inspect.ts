import type { Vec3 } from '../common/geometry.ts';
import type { Asset, DataArray, Primitive } from '../scene/asset.ts';
import type { Assets, NodeId, SceneGraph } from '../scene/graph/index.ts';
import { colorOf, scalarOf, transferOf, volumesAmong, type Scalar, type Transfer } from '../scene/graph/items.ts';
import { assetsOf, referenceSources, shownSources } from '../scene/graph/sources.ts';
import { uniteDistributions } from '../scene/graph/transfer.ts';
import { lookOf } from '../scene/graph/walk.ts';

/** What a node itself holds, without its children, and how it looks once defaults and inheritance are applied. */
export interface NodeInfo extends Record<Primitive, number> {
  arrays: DataArray[];
  /** The colour of its first surface. */
  color?: Vec3;
  /** The array that its surfaces are coloured by. */
  scalar?: Scalar;
  /** `histogram` counts samples in 256 equal steps of `range`. */
  volume?: Transfer & { dims: Vec3; range: [number, number]; histogram: number[] };
}

const partsOf = (assets: Asset[]) =>
  assets.flatMap((asset) => (asset.kind === 'model' ? asset.placements.map(({ part }) => asset.parts[part]) : []));

export function inspectNode(graph: SceneGraph, assets: Assets, id: NodeId): NodeInfo {
  const [node, look] = [graph.node(id), lookOf(graph, id)];
  const references = assetsOf(referenceSources(node), assets);
  const parts = partsOf(assetsOf(shownSources(node, 0), assets));
  const volumes = volumesAmong(references);
  const count = (primitive: Primitive) =>
    parts.reduce((sum, part) => sum + (part.primitive === primitive ? part.count : 0), 0);
  return {
    triangles: count('triangles'),
    lines: count('lines'),
    points: count('points'),
    arrays: references[0]?.arrays ?? [],
    color: parts.length > 0 ? (colorOf(parts[0], false, look).slice(0, 3) as Vec3) : look.color,
    scalar: scalarOf(node.state, references, look),
    volume: volumes[0] && {
      dims: volumes[0].levels[0].dims,
      ...uniteDistributions(volumes),
      ...transferOf(node.state, volumes, look),
    },
  };
}
