// The nodes of a graph that show a stream, and how their current step compares with the reference step.
import { InputError } from '../../common/errors.ts';
import { AXES, emptyBox, isEmptyBox, uniteBoxes, type Box } from '../../common/geometry.ts';
import type { AssetSource, LoadedScene, SceneGraph, SceneNode } from '../graph/index.ts';
import { showsArrayOnSurfaces } from '../graph/items.ts';
import { lookUpAssets, referenceSources, shownSources } from '../graph/sources.ts';
import { summarizeAsset, summaryRange } from '../graph/value-summary.ts';
import { inheritedStyleOf } from '../graph/walk.ts';

/** The share of a range, or of a box's longest side, by which it may be exceeded without a warning. */
const TOLERANCE = 0.01;

export const streamOf = ({ content }: Pick<SceneNode, 'content'>): string | undefined =>
  content.kind === 'sequence' ? content.stream : undefined;

const streamNodeLists = new WeakMap<SceneGraph['nodes'], SceneNode[]>();

function listStreamNodes({ nodes }: SceneGraph): SceneNode[] {
  const found = streamNodeLists.get(nodes) ?? [...nodes.values()].filter((node) => streamOf(node) !== undefined);
  streamNodeLists.set(nodes, found);
  return found;
}

export const showsStream = (graph: SceneGraph): boolean => listStreamNodes(graph).length > 0;

/** The one stream that a scene shows, if any. */
export function findStreamName(graph: SceneGraph): string | undefined {
  const [name, other] = new Set(listStreamNodes(graph).map(streamOf));
  if (other !== undefined) throw new InputError(`A scene shows one stream, and this names "${name}" and "${other}".`);
  return name;
}

function measureStream({ graph, assets }: LoadedScene, sourcesOf: (node: SceneNode) => AssetSource[]): Box {
  const boxes = lookUpAssets(listStreamNodes(graph).flatMap(sourcesOf), assets).map(({ bounds }) => bounds);
  return boxes.reduce(uniteBoxes, emptyBox());
}

const currentSources = (node: SceneNode): AssetSource[] => shownSources(node, 0);

export const showsStreamData = (scene: LoadedScene): boolean => !isEmptyBox(measureStream(scene, currentSources));

function findExceededRanges(node: SceneNode, { graph, assets }: LoadedScene): string[] {
  if (node.state.range || node.state.transfer) return [];
  const isColored = showsArrayOnSurfaces(node, inheritedStyleOf(graph, node.id));
  const colored = lookUpAssets(currentSources(node), assets).filter(({ kind }) => isColored || kind === 'volume');
  return colored.flatMap(summarizeAsset).flatMap((summary) => {
    const kept = node.resolved?.arrays.find(({ name }) => name === summary.name)?.range;
    if (!kept) return [];
    const [[low, high], margin] = [summaryRange(summary), TOLERANCE * (kept[1] - kept[0])];
    if (low >= kept[0] - margin && high <= kept[1] + margin) return [];
    const range = kept.map((value) => Number(value.toPrecision(4))).join(' to ');
    return [`"${summary.name}" has left the range of the stream's first step, ${range}. Give the node a "range".`];
  });
}

function exceedsFraming(scene: LoadedScene): boolean {
  const [kept, now] = [measureStream(scene, referenceSources), measureStream(scene, currentSources)];
  const margin = TOLERANCE * Math.max(...AXES.map((axis) => kept.max[axis] - kept.min[axis]));
  return AXES.some((axis) => now.min[axis] < kept.min[axis] - margin || now.max[axis] > kept.max[axis] + margin);
}

/** What the current step exceeds of the reference step. `isFramed` says that the camera has been fitted to that. */
export function findStreamWarnings(scene: LoadedScene, isFramed: boolean): string[] {
  const warnings = listStreamNodes(scene.graph).flatMap((node) => findExceededRanges(node, scene));
  if (isFramed && showsStreamData(scene) && exceedsFraming(scene)) {
    warnings.push('The stream has grown past its first step, which the camera is fitted to. Give a "camera".');
  }
  return warnings;
}
