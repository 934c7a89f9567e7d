// Where the scene lies, for framing. One box around a round or slanting model is mostly empty, so a close fit takes the
// boxes of its meshlets or pages, as far as there are few enough of them.
import { growBox, isEmptyBox, transformBox, vec3Of, type Box } from '../../common/geometry.ts';
import { fullPages, type BlobSource, type Page } from '../asset.ts';
import type { SurfaceItem } from '../render-list.ts';
import { buildSurfaceItems, selectDistribution, volumesAmong } from './items.ts';
import { countSteps, lookUpAssets, referenceSources, type Assets, type LoadedScene } from './sources.ts';
import { visibleBoxes } from './visible-boxes.ts';
import { selectTransferFunction } from './volume-item.ts';
import { visibleNodes, type VisibleNode } from './walk.ts';

/** The most pages, counted once for each use, for which the boxes of meshlets are read, and those of pages are used. */
const PAGES_MAX = { forMeshlets: 32, forPages: 30_000 };
/** With more volumes than these, each counts with its whole box. */
const TRIMMED_VOLUMES_MAX = 8;
const MESHLET_HEADER_FLOATS = 8;

async function readMeshletBoxes({ blob, meshlets }: Page, blobs: BlobSource): Promise<Box[]> {
  const { buffer, byteOffset } = await blobs.read(blob);
  const floats = new Float32Array(buffer, byteOffset, meshlets * MESHLET_HEADER_FLOATS);
  const cornerAt = (first: number) => vec3Of((axis) => floats[first + axis]);
  return Array.from({ length: meshlets }, (_, index) => ({
    min: cornerAt(index * MESHLET_HEADER_FLOATS),
    max: cornerAt(index * MESHLET_HEADER_FLOATS + 4),
  }));
}

async function surfaceBoxes(items: SurfaceItem[], blobs: BlobSource): Promise<Box[]> {
  const pageCount = items.reduce((sum, { part }) => sum + fullPages(part).length, 0);
  const boxes: Box[] = [];
  for (const { part, instances, matrix, radius } of items) {
    let local: Box[];
    if (instances || pageCount > PAGES_MAX.forPages) local = [(instances ?? part).bounds];
    else if (pageCount > PAGES_MAX.forMeshlets) local = fullPages(part).map((page) => page.bounds);
    else local = (await Promise.all(fullPages(part).map((page) => readMeshletBoxes(page, blobs)))).flat();
    for (const box of local) if (!isEmptyBox(box)) boxes.push(growBox(transformBox(matrix, box), radius?.max));
  }
  return boxes;
}

async function nodeBoxes(nodes: VisibleNode[], assets: Assets, blobs: BlobSource): Promise<Box[]> {
  const boxes: Box[] = [];
  const surfaces: SurfaceItem[][] = [];
  for (const { node, style } of nodes) {
    if (node.content.kind === 'custom') boxes.push(transformBox(style.matrix, node.content.bounds));
    for (const asset of lookUpAssets(referenceSources(node), assets)) {
      if (asset.kind === 'model') surfaces.push(buildSurfaceItems(node, asset, style));
      else boxes.push(transformBox(style.matrix, asset.bounds));
    }
  }
  return boxes.concat(await surfaceBoxes(surfaces.flat(), blobs));
}

/** Boxes in the world that together hold all that shows at the reference steps, whatever the transfer functions. */
export const sceneBoxes = ({ graph, assets }: LoadedScene, blobs: BlobSource): Promise<Box[]> =>
  nodeBoxes(visibleNodes(graph), assets, blobs);

/** The same without the clear parts of volumes. A volume with time steps keeps them, since any step may fill them. */
export async function visibleSceneBoxes({ graph, assets }: LoadedScene, blobs: BlobSource): Promise<Box[]> {
  const visible = visibleNodes(graph);
  const volumes = visible.filter(({ node: { content } }) => content.kind === 'volume' && countSteps(content) === 1);
  const trimmed = new Map<VisibleNode, Box[]>();
  for (const entry of volumes.length > TRIMMED_VOLUMES_MAX ? [] : volumes) {
    const { node, style } = entry;
    const [asset] = volumesAmong(lookUpAssets(referenceSources(node), assets));
    if (!asset) continue;
    const transfer = selectTransferFunction(node, asset, selectDistribution(node, asset), style);
    const boxes = await visibleBoxes(asset, style.matrix, transfer, blobs);
    if (boxes.length > 0) trimmed.set(entry, boxes);
  }
  const others = visible.filter((entry) => !trimmed.has(entry));
  return [await nodeBoxes(others, assets, blobs), ...trimmed.values()].flat();
}
