// Caches downstream know items and their lists by identity, so whatever has not changed stays the very same object.
import type { Rgba } from '../../common/geometry.ts';
import type { Camera } from '../../common/view.ts';
import type { Asset } from '../asset.ts';
import type { RenderList } from '../render-list.ts';
import type { SceneGraph } from './graph.ts';
import { buildNodeItems, type InheritedStyle, type NodeItems } from './items.ts';
import { ROOT, type NodeContent, type SceneNode, type SceneSettings } from './nodes.ts';
import { countPlaces, choosePlaceShift } from './places.ts';
import { lookUpAssets, referenceSources, shownSources, requiredSources, type Assets } from './sources.ts';
import { followsCamera, visibleNodes, type VisibleNode } from './walk.ts';

export const DEFAULT_BACKGROUND: Rgba = [0.15, 0.16, 0.2, 1];

type Lists = NodeItems & Pick<RenderList, 'placeShift'>;

interface NodeMemo {
  state: SceneNode['state'];
  look: InheritedStyle;
  assets: Asset[];
  items: NodeItems;
}

interface GraphMemo {
  step: number;
  assets: (Asset | undefined)[];
  /** Present if a node follows the camera. */
  camera?: string;
  lists: Lists;
}

// A node's content is the one object that all its versions share, and the root's stands for the whole scene.
const nodeMemos = new WeakMap<NodeContent, Map<string, NodeMemo>>();
const graphMemos = new WeakMap<SceneGraph['nodes'], GraphMemo>();
const lastLists = new WeakMap<NodeContent, Lists>();
const hazes = new WeakMap<SceneSettings, RenderList['haze']>();

const sameList = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((value, index) => value === b[index]);

const valuesOf = ({ matrix, ...rest }: InheritedStyle): unknown[] => [...matrix, ...Object.values(rest)];

function memoisedItems({ node, style: look }: VisibleNode, all: Assets, step: number): NodeItems {
  const [shown, references] = [shownSources(node, step), referenceSources(node)].map((list) => lookUpAssets(list, all));
  const assets = [...shown, ...references];
  const memos = nodeMemos.get(node.content) ?? new Map<string, NodeMemo>();
  const memo = memos.get(node.id);
  if (memo?.state === node.state && sameList(memo.assets, assets) && sameList(valuesOf(memo.look), valuesOf(look))) {
    return memo.items;
  }
  const items = buildNodeItems(node, shown, references, look);
  nodeMemos.set(node.content, memos.set(node.id, { state: node.state, look, assets, items }));
  return items;
}

const placedItems = new WeakMap<object, { place: number }>();

function atPlace<Item extends { place: number }>(item: Item, place: number): Item {
  if (placedItems.get(item)?.place !== place) placedItems.set(item, { ...item, place });
  return placedItems.get(item) as Item;
}

function listsOf(nodes: NodeItems[], last?: Lists): Lists {
  const placeShift = choosePlaceShift(nodes.flatMap(({ surfaces, custom }) => [...surfaces, ...custom]));
  const lists: Lists = { surfaces: [], volumes: nodes.flatMap(({ volumes }) => volumes), custom: [], placeShift };
  let place = 0;
  const next = <Item extends NodeItems['surfaces' | 'custom'][number]>(item: Item): Item => {
    const first = place;
    place += countPlaces(item, placeShift);
    return atPlace(item, first);
  };
  for (const { surfaces, custom } of nodes) {
    for (const item of surfaces) lists.surfaces.push(next(item));
    for (const item of custom) lists.custom.push(next(item));
  }
  const kept = <Item>(list: Item[], before?: Item[]): Item[] => (before && sameList(before, list) ? before : list);
  return {
    surfaces: kept(lists.surfaces, last?.surfaces),
    volumes: kept(lists.volumes, last?.volumes),
    custom: kept(lists.custom, last?.custom),
    placeShift,
  };
}

/** What shows at a step, in scene order. The camera only matters to billboards and lod nodes. */
export function flatten(graph: SceneGraph, assets: Assets, camera: Camera | undefined, step: number): Lists {
  const used = requiredSources(graph, step).map(({ key }) => assets.get(key));
  const viewed = JSON.stringify(camera ?? null);
  const memo = graphMemos.get(graph.nodes);
  if (memo?.step === step && (memo.camera ?? viewed) === viewed && sameList(memo.assets, used)) return memo.lists;

  const shown = visibleNodes(graph, camera);
  const scene = graph.node(ROOT).content;
  const items = shown.map((one) => memoisedItems(one, assets, step));
  const lists = listsOf(items, lastLists.get(scene));
  lastLists.set(scene, lists);
  graphMemos.set(graph.nodes, { step, assets: used, camera: shown.some(followsCamera) ? viewed : undefined, lists });
  return lists;
}

function hazeOf(settings: SceneSettings): RenderList['haze'] {
  const [red, green, blue] = settings.background ?? DEFAULT_BACKGROUND;
  if (settings.haze && !hazes.has(settings)) hazes.set(settings, { color: [red, green, blue], ...settings.haze });
  return hazes.get(settings);
}

/** The graph as a worker draws it. `assets` must hold all of `sourcesOf(graph, step)`. */
export function buildRenderList(graph: SceneGraph, assets: Assets, camera: Camera, step: number): RenderList {
  const { settings } = graph;
  return { ...flatten(graph, assets, camera, step), camera, clip: settings.clip, haze: hazeOf(settings) };
}
