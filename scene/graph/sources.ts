import type { Asset } from '../asset.ts';
import type { SceneGraph } from './graph.ts';
import type { SceneNode } from './nodes.ts';

/** A file, read for one of its arrays. Nodes with equal sources share one asset. */
export interface AssetSource {
  key: string;
  path: string;
  array?: string;
  /** A step of a sequence, which is not kept once it has been shown. */
  transient: boolean;
}

/** Assets by the key of their source. */
export type Assets = ReadonlyMap<string, Asset>;

/** One version of a scene, with the assets that a step of it needs. Neither ever changes. */
export interface LoadedScene {
  graph: SceneGraph;
  assets: Assets;
}

type Holder = Pick<SceneNode, 'content' | 'state'>;

export const sourceKey = (path: string, array?: string): string => JSON.stringify([path, array]);

function sourcesAt({ content, state: { array } }: Holder, steps: (last: number) => number[]): AssetSource[] {
  const sourceOf = (path: string) => ({
    key: sourceKey(path, array),
    path,
    array,
    transient: content.kind === 'sequence',
  });
  if (content.kind !== 'sequence') return 'path' in content ? [sourceOf(content.path)] : [];
  return [...new Set(steps(content.steps.length - 1))].flatMap((step) => content.steps[step].map(sourceOf));
}

/** What a node shows at a step. A sequence stays on its last step once it has ended. */
export const shownSources = (node: Holder, step: number): AssetSource[] =>
  sourcesAt(node, (last) => [Math.min(step, last)]);

/**
 * What a node's colour range, transfer function and framing are taken from, so that they hold through a film.
 * The first step alone would not do: a simulation often starts at rest.
 */
export const referenceSources = (node: Holder): AssetSource[] => sourcesAt(node, (last) => [0, last >> 1, last]);

export function lookUpAssets(sources: readonly AssetSource[], assets: Assets): Asset[] {
  return sources.map(({ key, path }) => {
    const asset = assets.get(key);
    if (!asset) throw new Error(`No asset was given for ${path}.`);
    return asset;
  });
}

const lastSources = new WeakMap<SceneGraph['nodes'], { step: number; sources: AssetSource[] }>();

/** Every source that `stageOf` may need at a step, once each. Hidden nodes count, so that showing one reads no file. */
export function requiredSources(graph: SceneGraph, step: number): readonly AssetSource[] {
  const last = lastSources.get(graph.nodes);
  if (last?.step === step) return last.sources;
  const all = [...graph.nodes.values()].flatMap((node) => [...shownSources(node, step), ...referenceSources(node)]);
  const sources = [...new Map(all.map((source) => [source.key, source])).values()];
  lastSources.set(graph.nodes, { step, sources });
  return sources;
}

/** The length of the longest sequence, or 1. */
export function stepCountOf(graph: SceneGraph): number {
  let count = 1;
  for (const { content } of graph.nodes.values()) {
    if (content.kind === 'sequence') count = Math.max(count, content.steps.length);
  }
  return count;
}
