// Flattens the scene graph into a render list. The renderer and the cost model cache by the identity of items and of
// their lists, so whatever has not changed is memoised and stays the very same object.
import type { Rgba } from '../../common/geometry.ts';
import type { Camera } from '../../common/view.ts';
import type { Asset } from '../asset.ts';
import type { RenderList } from '../render-list.ts';
import { gatherPlanes, listPlanes } from './clipping.ts';
import type { SceneGraph } from './graph.ts';
import { buildNodeItems, type NodeItems, type ShownAsset } from './items.ts';
import { resolveLighting } from './lighting.ts';
import { ROOT, type NodeContent, type NodeId, type SceneNode, type SceneSettings } from './nodes.ts';
import { choosePlaceShift, countPlaces } from './places.ts';
import { revealLabels } from './reveal-labels.ts';
import { cutSources, lookUpAssets, referenceSources, shownSources, type Assets, type AssetSource } from './sources.ts';
import { followsCamera, visibleNodes, type InheritedStyle, type VisibleNode } from './walk.ts';

export const DEFAULT_BACKGROUND: Rgba = [0.15, 0.16, 0.2, 1];

type ItemLists = NodeItems & Pick<RenderList, 'placeShift'>;

interface NodeMemo extends Pick<SceneNode, 'state' | 'resolved'> {
  style: InheritedStyle;
  assets: Asset[];
  /** As JSON, if its items have clipping planes of their own. */
  planes?: string;
  items: NodeItems;
}

interface GraphMemo extends Pick<SceneSettings, 'clip'> {
  step: number;
  assets: Assets;
  /** As JSON. It is set only if a node follows the camera. */
  camera?: string;
  lists: ItemLists;
}

// A node's content is the one object that all its versions share, and the root's stands for the whole scene.
const nodeMemos = new WeakMap<NodeContent, Map<NodeId, NodeMemo>>();
const graphMemos = new WeakMap<SceneGraph['nodes'], GraphMemo>();
const lastLists = new WeakMap<NodeContent, ItemLists>();
const numberedItems = new WeakMap<object, { place: number }>();
const planeLists = new WeakMap<object, RenderList['clipPlanes']>();
const hazes = new WeakMap<SceneSettings, RenderList['haze']>();

const isSameList = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((value, index) => value === b[index]);

/** Without the planes, which are compared as JSON. */
const listStyleValues = ({ matrix, ...rest }: InheritedStyle): unknown[] => [
  ...matrix,
  ...Object.values({ ...rest, clip: undefined }),
];

function sectionOf({ options: { derive } }: AssetSource): ShownAsset['section'] {
  return derive && 'plane' in derive.surface ? derive.surface : undefined;
}

function memoisedNodeItems(
  graph: SceneGraph,
  { node, style }: VisibleNode,
  allAssets: Assets,
  step: number,
): NodeItems {
  const { id, content, state, resolved } = node;
  const sources = [...shownSources(node, step), ...cutSources(graph, node, step)];
  const shown = lookUpAssets(sources, allAssets);
  const hasOwnPlanes = style.clip ?? (graph.settings.clip && sources.some(sectionOf));
  const ownPlanes = hasOwnPlanes ? gatherPlanes(graph.settings.clip, style.clip) : undefined;
  const planes = ownPlanes && JSON.stringify(ownPlanes);
  const references = lookUpAssets(referenceSources(node), allAssets);
  const assets = [...shown, ...references];
  const memos = nodeMemos.get(content) ?? new Map<NodeId, NodeMemo>();
  const memo = memos.get(id);
  const isCurrent =
    memo?.state === state &&
    memo.resolved === resolved &&
    memo.planes === planes &&
    isSameList(memo.assets, assets) &&
    isSameList(listStyleValues(memo.style), listStyleValues(style));
  if (isCurrent) return memo.items;
  const withSections = shown.map((asset, index) => ({ asset, section: sectionOf(sources[index]) }));
  const items = buildNodeItems(node, withSections, references, style, ownPlanes);
  nodeMemos.set(content, memos.set(id, { state, resolved, style, assets, planes, items }));
  return items;
}

/** A copy of the item with its place set. It is the same copy for as long as the place is. */
function withPlace<Item extends { place: number }>(item: Item, place: number): Item {
  if (numberedItems.get(item)?.place !== place) numberedItems.set(item, { ...item, place });
  return numberedItems.get(item) as Item;
}

/** Joins the items of all nodes, and gives them their places. A list that equals the last one is the last one. */
function joinItems(nodes: NodeItems[], last?: ItemLists): ItemLists {
  const placeShift = choosePlaceShift(nodes.flatMap(({ surfaces, custom }) => [...surfaces, ...custom]));
  const lists: NodeItems = { surfaces: [], volumes: nodes.flatMap(({ volumes }) => volumes), custom: [] };
  let nextPlace = 0;
  const number = <Item extends NodeItems['surfaces' | 'custom'][number]>(item: Item): Item => {
    const place = nextPlace;
    nextPlace += countPlaces(item, placeShift);
    return withPlace(item, place);
  };
  // Of two surfaces in one plane the earlier is in front, and labels must show on the slice of their scan.
  const isOverlay = ({ surfaces }: NodeItems) => surfaces[0]?.asset.isOverlay ?? false;
  for (const { surfaces, custom } of [...nodes.filter(isOverlay), ...nodes.filter((items) => !isOverlay(items))]) {
    for (const item of surfaces) lists.surfaces.push(number(item));
    for (const item of custom) lists.custom.push(number(item));
  }
  const reuse = <Item>(list: Item[], before?: Item[]): Item[] => (before && isSameList(before, list) ? before : list);
  return {
    surfaces: reuse(lists.surfaces, last?.surfaces),
    volumes: reuse(lists.volumes, last?.volumes),
    custom: reuse(lists.custom, last?.custom),
    placeShift,
  };
}

/**
 * What shows at a step, in scene order. The camera matters only to billboards and lod nodes: without those, a call with
 * the same graph and assets takes constant time.
 */
export function flatten(graph: SceneGraph, assets: Assets, camera: Camera | undefined, step: number): ItemLists {
  const cameraKey = () => JSON.stringify(camera ?? null);
  const memo = graphMemos.get(graph.nodes);
  const { clip } = graph.settings;
  const isCurrent = memo?.step === step && memo.assets === assets && memo.clip === clip;
  if (isCurrent && (!memo.camera || memo.camera === cameraKey())) return memo.lists;

  const visible = visibleNodes(graph, camera);
  const sceneIdentity = graph.node(ROOT).content;
  const items = visible.map((entry) => memoisedNodeItems(graph, entry, assets, step));
  const lists = joinItems(items, lastLists.get(sceneIdentity));
  lastLists.set(sceneIdentity, lists);
  graphMemos.set(graph.nodes, {
    step,
    assets,
    clip,
    camera: visible.some(followsCamera) ? cameraKey() : undefined,
    lists,
  });
  return lists;
}

function memoisedHaze(settings: SceneSettings): RenderList['haze'] {
  const [red, green, blue] = settings.background ?? DEFAULT_BACKGROUND;
  if (settings.haze && !hazes.has(settings)) hazes.set(settings, { color: [red, green, blue], ...settings.haze });
  return hazes.get(settings);
}

function memoisedPlanes({ clip }: SceneSettings): RenderList['clipPlanes'] {
  if (clip && !planeLists.has(clip)) planeLists.set(clip, listPlanes(clip));
  return clip && planeLists.get(clip);
}

/** The graph as a worker draws it. `assets` must hold all of `requiredSources(graph, step)`. */
export function buildRenderList(graph: SceneGraph, assets: Assets, camera: Camera, step: number): RenderList {
  const { settings } = graph;
  const lists = flatten(graph, assets, camera, step);
  const volumes = settings.clip ? lists.volumes : revealLabels(lists.volumes);
  const clipPlanes = memoisedPlanes(settings);
  return {
    ...lists,
    volumes,
    camera,
    clipPlanes,
    haze: memoisedHaze(settings),
    lighting: resolveLighting({ graph, assets }),
  };
}
