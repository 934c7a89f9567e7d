// Settles what depends on more than one node or step: the range of each array, and the scene's patient space.
// The coordinator does this once and writes the results into the nodes, so that flattening can take each node alone.
import { isDeepStrictEqual } from 'node:util';
import type { Vec3 } from '../../common/geometry.ts';
import type { PatientSpace } from '../asset.ts';
import { SceneGraph } from './graph.ts';
import type { NodeId, ResolvedState, SceneNode } from './nodes.ts';
import { lookUpAssets, referenceSources, type LoadedScene } from './sources.ts';
import { summarizeAsset, summaryRange, uniteSummaries, type ValueSummary } from './value-summary.ts';

/** The signs that take x and y of each patient space to those of RAS, and back. */
const SIGNS_TO_RAS: Record<PatientSpace, [number, number]> = { RAS: [1, 1], LAS: [-1, 1], LPS: [-1, -1] };

function mirrorBetween(from: PatientSpace, to: PatientSpace): Vec3 {
  const [[fromX, fromY], [toX, toY]] = [SIGNS_TO_RAS[from], SIGNS_TO_RAS[to]];
  return [fromX * toX, fromY * toY, 1];
}

// A node or a map of nodes that resolves as before stays the same object, so it is not sent or flattened again.
const lastResolvedNodes = new WeakMap<SceneNode, SceneNode>();
const lastResolvedMaps = new WeakMap<SceneGraph['nodes'], SceneGraph['nodes']>();

function withResolved(node: SceneNode, resolved: ResolvedState): SceneNode {
  const last = lastResolvedNodes.get(node);
  const result = last && isDeepStrictEqual(last.resolved, resolved) ? last : { ...node, resolved };
  lastResolvedNodes.set(node, result);
  return result;
}

function replaceNodes(original: SceneGraph['nodes'], replacements: Map<NodeId, SceneNode>): SceneGraph['nodes'] {
  if (replacements.size === 0) return original;
  const last = lastResolvedMaps.get(original);
  if (last && [...original].every(([id, node]) => last.get(id) === (replacements.get(id) ?? node))) return last;
  const nodes = new Map([...original, ...replacements]);
  lastResolvedMaps.set(original, nodes);
  return nodes;
}

/**
 * The graph with `resolved` set on its nodes. Hidden nodes count, so that hiding one neither recolours nor moves the
 * others. `scannedValues` gives a node's values over all of its steps, where those are known.
 */
export function resolveGraph(
  { graph, assets }: LoadedScene,
  scannedValues: (node: SceneNode) => ValueSummary[] | undefined = () => undefined,
): SceneGraph {
  const candidates = graph.subtree().flatMap((node) => {
    const references = lookUpAssets(referenceSources(node), assets);
    const values = scannedValues(node) ?? uniteSummaries(references.flatMap(summarizeAsset));
    const space = references.find(({ patientSpace }) => patientSpace)?.patientSpace;
    return values.length > 0 || space ? [{ node, values, space }] : [];
  });
  const toArray = (summary: ValueSummary) => {
    return {
      name: summary.name,
      range: summaryRange(summary),
      extremes: summary.extremes,
      distribution: summary.volumes?.distribution,
    };
  };
  const named = uniteSummaries(candidates.flatMap(({ values }) => values.filter(({ name }) => name !== '')));
  const sharedArrays = new Map(named.map((summary) => [summary.name, toArray(summary)]));
  const sceneSpace = candidates.find(({ space }) => space)?.space;

  const replacements = new Map<NodeId, SceneNode>();
  for (const { node, values, space } of candidates) {
    const arrays = values.map((summary) => {
      const array = sharedArrays.get(summary.name) ?? toArray(summary);
      return summary.volumes ? array : { ...array, distribution: undefined };
    });
    const mirror = space && sceneSpace && space !== sceneSpace ? mirrorBetween(space, sceneSpace) : undefined;
    replacements.set(node.id, withResolved(node, { arrays, mirror }));
  }
  return new SceneGraph(graph.version, graph.settings, replaceNodes(graph.nodes, replacements));
}
