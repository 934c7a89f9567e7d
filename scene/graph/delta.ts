// The difference between two versions of a loaded scene, as it travels from the coordinator to the workers.
// Versions share whatever was not edited, so comparing by identity finds the changes, and applying them keeps the sharing.
import { SceneGraph } from './graph.ts';
import type { NodeId, SceneNode, SceneSettings } from './nodes.ts';
import type { LoadedScene } from './sources.ts';

/** Plain JSON. New assets are not in it, since each is a message of its own. */
export interface SceneDelta {
  settings?: SceneSettings;
  /** New and edited nodes. `content` may be large and never changes, so only new nodes have it. */
  nodes: (Omit<SceneNode, 'content'> & Partial<Pick<SceneNode, 'content'>>)[];
  deletedNodes: NodeId[];
  /** The keys of the assets that are no longer needed. */
  droppedAssets: string[];
}

/** What both sides hold before the first delta. */
export const EMPTY_SCENE: LoadedScene = { graph: SceneGraph.empty(), assets: new Map() };

function changedEntries<Value>(before: ReadonlyMap<string, Value>, after: ReadonlyMap<string, Value>) {
  const changed = new Map<string, Value>();
  const deleted: string[] = [];
  if (before !== after) {
    for (const [key, value] of after) if (before.get(key) !== value) changed.set(key, value);
    for (const key of before.keys()) if (!after.has(key)) deleted.push(key);
  }
  return { changed, deleted };
}

/** The delta from one scene to another, and the assets that must be sent with it. */
export function diffScenes(before: LoadedScene, after: LoadedScene) {
  const nodes = changedEntries(before.graph.nodes, after.graph.nodes);
  const assets = changedEntries(before.assets, after.assets);
  const delta: SceneDelta = {
    settings: before.graph.settings === after.graph.settings ? undefined : after.graph.settings,
    nodes: [...nodes.changed.values()].map((node) =>
      before.graph.nodes.get(node.id)?.content === node.content ? { ...node, content: undefined } : node,
    ),
    deletedNodes: nodes.deleted,
    droppedAssets: assets.deleted,
  };
  const changeCount = nodes.changed.size + nodes.deleted.length + assets.changed.size + assets.deleted.length;
  return { delta, newAssets: assets.changed, isEmpty: changeCount === 0 && !delta.settings };
}

function patchNodes(graph: SceneGraph, delta: SceneDelta): SceneGraph['nodes'] {
  if (delta.nodes.length + delta.deletedNodes.length === 0) return graph.nodes;
  const nodes = new Map(graph.nodes);
  for (const id of delta.deletedNodes) nodes.delete(id);
  for (const node of delta.nodes) nodes.set(node.id, { ...node, content: node.content ?? graph.node(node.id).content });
  return nodes;
}

/** The next version, to whose assets the caller adds the new ones. */
export function applyDelta({ graph, assets }: LoadedScene, delta: SceneDelta) {
  const kept = new Map(assets);
  for (const key of delta.droppedAssets) kept.delete(key);
  const next = new SceneGraph(graph.version + 1, delta.settings ?? graph.settings, patchNodes(graph, delta));
  return { graph: next, assets: kept };
}
