// Which files a node needs, at which step, and how their assets are looked up.
import type { ReadOptions } from '../../formats/sink.ts';
import type { Asset } from '../asset.ts';
import type { SceneGraph } from './graph.ts';
import type { NodeContent, SceneNode } from './nodes.ts';

/** A file, and how to read it. Nodes with equal sources share one asset. */
export interface AssetSource {
  key: string;
  path: string;
  options: ReadOptions;
  /** Set for a time step, which leaves the cache once it has been shown. */
  transient: boolean;
}

/** Assets by the key of their source. */
export type Assets = ReadonlyMap<string, Asset>;

/** One version of a scene, with the assets that a step of it needs. Neither ever changes. */
export interface LoadedScene {
  graph: SceneGraph;
  assets: Assets;
}

/** A node, or the edit that is about to create one. */
type NodeLike = Pick<SceneNode, 'content' | 'state'>;

export const sourceKey = (path: string, options: ReadOptions = {}): string => JSON.stringify([path, options]);

const stepTimes = (content: NodeContent): number[] | undefined => ('times' in content ? content.times : undefined);

/** The number of a node's time steps: the entries of a sequence, or the steps inside one file. Otherwise 1. */
export const countSteps = (content: NodeContent): number =>
  content.kind === 'sequence' ? content.steps.length : (stepTimes(content)?.length ?? 1);

/** What a node shows at a step. It stays on its last step once it has ended. */
export function shownSources({ content, state: { array } }: NodeLike, step: number): AssetSource[] {
  const index = Math.min(step, countSteps(content) - 1);
  const source = (path: string, options: ReadOptions, transient: boolean): AssetSource => {
    return { key: sourceKey(path, options), path, options, transient };
  };
  if (content.kind === 'sequence') return content.steps[index].map((path) => source(path, { array }, true));
  if (!('path' in content)) return [];
  return [content.times ? source(content.path, { array, step: index }, true) : source(content.path, { array }, false)];
}

/**
 * The first, middle and last step of a node, which stay loaded so that framing holds through a film. The first step
 * alone would not do, since a simulation often starts at rest or empty.
 */
export function referenceSources(node: NodeLike): AssetSource[] {
  const last = countSteps(node.content) - 1;
  return [...new Set([0, last >> 1, last])].flatMap((step) => shownSources(node, step));
}

export function lookUpAssets(sources: readonly AssetSource[], assets: Assets): Asset[] {
  return sources.map(({ key, path }) => {
    const asset = assets.get(key);
    if (!asset) throw new Error(`No asset was given for ${path}.`);
    return asset;
  });
}

const lastSources = new WeakMap<SceneGraph['nodes'], { step: number; sources: AssetSource[] }>();

/** Every source that drawing a step may need, once each. Hidden nodes count, so that showing one reads no file. */
export function requiredSources(graph: SceneGraph, step: number): readonly AssetSource[] {
  const last = lastSources.get(graph.nodes);
  if (last?.step === step) return last.sources;
  const all = [...graph.nodes.values()].flatMap((node) => [...shownSources(node, step), ...referenceSources(node)]);
  const sources = [...new Map(all.map((source) => [source.key, source])).values()];
  lastSources.set(graph.nodes, { step, sources });
  return sources;
}

interface Timeline {
  stepCount: number;
  times?: number[];
}

const timelines = new WeakMap<SceneGraph['nodes'], Timeline>();

function memoisedTimeline({ nodes }: SceneGraph): Timeline {
  let timeline = timelines.get(nodes);
  if (!timeline) {
    timeline = { stepCount: 1 };
    for (const { content } of nodes.values()) {
      const times = stepTimes(content);
      timeline.stepCount = Math.max(timeline.stepCount, countSteps(content));
      if (times && times.length > (timeline.times?.length ?? 0)) timeline.times = times;
    }
    timelines.set(nodes, timeline);
  }
  return timeline;
}

/** The number of steps of the node that has the most, or 1. */
export const stepCountOf = (graph: SceneGraph): number => memoisedTimeline(graph).stepCount;

/** The simulation's own time at each step, from the longest node whose file gives times. */
export const sceneTimes = (graph: SceneGraph): number[] | undefined => memoisedTimeline(graph).times;
