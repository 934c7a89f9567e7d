// Which files a node needs, at which step, and how their assets are looked up.
import { groupBy } from '../../common/collections.ts';
import type { Asset } from '../asset.ts';
import type { Derivation, SourceOptions } from '../fields/derivation.ts';
import { gatherPlanes, planeInFile } from './clipping.ts';
import { cutDerivation, listDerivations, showsCuts, type NodeLike } from './derivations.ts';
import type { SceneGraph } from './graph.ts';
import type { NodeContent, SceneNode, SceneSettings } from './nodes.ts';
import { inheritedStyleOf } from './walk.ts';

/** A file, and how to read it. Nodes with equal sources share one asset. */
export interface AssetSource {
  key: string;
  path: string;
  options: SourceOptions;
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

/** Starts the made-up path of data that came from a program's arrays. */
export const MEMORY_PREFIX = 'memory:';

export const isFromMemory = (path: string): boolean => path.startsWith(MEMORY_PREFIX);

export const sourceKey = (path: string, options: SourceOptions = {}): string => JSON.stringify([path, options]);

const stepTimes = (content: NodeContent): number[] | undefined => ('times' in content ? content.times : undefined);

/** The number of a node's time steps: the entries of a sequence, or the steps inside one file. Otherwise 1. */
export const countSteps = (content: NodeContent): number =>
  content.kind === 'sequence' ? content.steps.length : (stepTimes(content)?.length ?? 1);

/** Readers take a component as an array of its own, named as in `velocity[0]`. */
function arrayToRead({ array, component }: NodeLike['state']): string | undefined {
  if (component === undefined) return array;
  return `${array ?? ''}[${typeof component === 'number' ? component : 'xyz'.indexOf(component)}]`;
}

/** The formats whose readers batch named parts, if there are very many. */
const MAY_BATCH_PARTS = /\.(obj|stl|gltf|glb)$/i;

const SOLID_XML_NAME = /\.p?vt[usr]$/i;
const dataSetsByStep = new WeakMap<readonly string[], string[][]>();

/** The files of a step, by data set. Grids whose paths differ only in their numbers are the shares of a solver's ranks. */
function listDataSets(files: readonly string[]): string[][] {
  const nameOf = (path: string): string => (SOLID_XML_NAME.test(path) ? path.replace(/\d+/g, '0') : path);
  const dataSets = dataSetsByStep.get(files) ?? [...groupBy(new Set(files), nameOf).values()];
  dataSetsByStep.set(files, dataSets);
  return dataSets;
}

/** A node stays on its last step once it has ended. */
function sourcesAt({ content, state }: NodeLike, step: number, derive?: Derivation): AssetSource[] {
  const index = Math.min(step, countSteps(content) - 1);
  const edges = derive?.surface.kind === 'none' ? undefined : state.edges;
  const radiusArray = typeof state.radius === 'object' ? state.radius.array : undefined;
  const source = (
    path: string,
    transient: boolean,
    which: Pick<SourceOptions, 'step' | 'siblings'> = {},
  ): AssetSource => {
    const partKeys = state.parts && MAY_BATCH_PARTS.test(path) ? Object.keys(state.parts) : undefined;
    const options = { array: arrayToRead(state), ...which, derive, edges, radiusArray, partKeys };
    return { key: sourceKey(path, options), path, options, transient };
  };
  if (content.kind === 'sequence') {
    return listDataSets(content.steps[index]).map(([path, ...siblings]) =>
      source(path, true, siblings.length > 0 ? { siblings } : {}),
    );
  }
  if (!('path' in content)) return [];
  return [content.times ? source(content.path, true, { step: index }) : source(content.path, false)];
}

/** What a node shows at a step, without the cuts of clipping planes. */
export const shownSources = (node: NodeLike, step: number): AssetSource[] =>
  listDerivations(node).flatMap((derive) => sourcesAt(node, step, derive));

/** The least that tells the values of a node's array at a step. */
export function valueSources(node: NodeLike, step: number): AssetSource[] {
  const [derive] = listDerivations(node);
  if (derive?.surface.kind === 'volume') return sourcesAt(node, step, derive);
  return sourcesAt(node, step, derive && { surface: { kind: 'none' }, mapsLabels: derive.mapsLabels });
}

/** The faces that clipping planes lay open on a node. Those of a hidden node are not built. */
export function cutSources(graph: SceneGraph, node: SceneNode, step: number): AssetSource[] {
  let [cap, isClipped] = [node.state.cap, graph.settings.clip !== undefined];
  for (let above: SceneNode | undefined = node; above; above = graph.nodes.get(above.parent!)) {
    if (above.state.visible === false) return [];
    cap ??= above.state.cap;
    isClipped ||= above.state.clip !== undefined;
  }
  if (!isClipped || !showsCuts(node, cap)) return [];
  const { matrix, clip } = inheritedStyleOf(graph, node.id);
  return gatherPlanes(graph.settings.clip, clip).flatMap((placed) =>
    sourcesAt(node, step, cutDerivation(node, planeInFile(placed, matrix), cap)),
  );
}

/** Data from a program's arrays cannot be read again, so it stays open while the node shows only what is derived. */
const memorySources = ({ content }: SceneNode): AssetSource[] =>
  'path' in content && isFromMemory(content.path) ? sourcesAt({ content, state: {} }, 0) : [];

/**
 * The first, middle and last step of a node, which stay loaded so that framing holds through a film. The first step
 * alone would not do, since a simulation often starts at rest or empty.
 */
export function referenceSources(node: NodeLike): AssetSource[] {
  const { content } = node;
  if (content.kind === 'sequence' && content.reference) {
    return shownSources({ ...node, content: { ...content, steps: [content.reference] } }, 0);
  }
  const last = countSteps(content) - 1;
  return [...new Set([0, last >> 1, last])].flatMap((step) => shownSources(node, step));
}

export function lookUpAssets(sources: readonly AssetSource[], assets: Assets): Asset[] {
  return sources.map(({ key, path }) => {
    const asset = assets.get(key);
    if (!asset) throw new Error(`No asset was given for ${path}.`);
    return asset;
  });
}

const lastSources = new WeakMap<
  SceneGraph['nodes'],
  { step: number; sources: AssetSource[] } & Pick<SceneSettings, 'clip'>
>();

/** Every source that drawing a step may need, once each. Hidden nodes count, so that showing one reads no file. */
export function requiredSources(graph: SceneGraph, step: number): readonly AssetSource[] {
  const last = lastSources.get(graph.nodes);
  const { clip } = graph.settings;
  if (last?.step === step && last.clip === clip) return last.sources;
  const all = [...graph.nodes.values()].flatMap((node) => [
    ...shownSources(node, step),
    ...referenceSources(node),
    ...cutSources(graph, node, step),
    ...memorySources(node),
  ]);
  const sources = [...new Map(all.map((source) => [source.key, source])).values()];
  lastSources.set(graph.nodes, { step, clip, sources });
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
