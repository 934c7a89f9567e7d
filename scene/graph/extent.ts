// One box around a round or slanting model is mostly empty, so a close fit takes the boxes of its pages or clusters.
import { mat4n } from 'wgpu-matrix';
import { isEmptyBox, transformBox, vec3Of, type Box, type Matrix } from '../../common/geometry.ts';
import { fullPages, type Asset, type BlobSource, type Page, type Part } from '../asset.ts';
import type { SceneGraph } from './graph.ts';
import { volumesAmong } from './items.ts';
import { lookUpAssets, referenceSources, type Assets } from './sources.ts';
import { visibleBoxes } from './visible-boxes.ts';
import { selectTransferFunction } from './volume-item.ts';
import { visibleNodes, type VisibleNode } from './walk.ts';

/** With more pages than these, counted for each use, a scene's clusters are not read, or its pages not gone through. */
const PAGES_MAX = { forClusters: 32, forPages: 30_000 };
/** With more volumes than these, each counts with its whole box. */
const VOLUMES_MAX = 8;
const CLUSTER_FLOATS = 8;

interface Placed {
  matrix: Matrix;
  bounds: Box;
  part?: Part;
}

function placedOf(asset: Asset, matrix: Matrix): Placed[] {
  if (asset.kind === 'volume') return [{ matrix, bounds: asset.bounds }];
  return asset.placements.map((placement) => {
    const part = asset.parts[placement.part];
    return {
      matrix: mat4n.translate(mat4n.multiply(matrix, placement.matrix), part.origin),
      bounds: part.bounds,
      part,
    };
  });
}

async function clusterBoxes({ blob, meshlets: clusters }: Page, blobs: BlobSource): Promise<Box[]> {
  const { buffer, byteOffset } = await blobs.read(blob);
  const floats = new Float32Array(buffer, byteOffset, clusters * CLUSTER_FLOATS);
  const cornerAt = (first: number) => vec3Of((axis) => floats[first + axis]);
  return Array.from({ length: clusters }, (_, index) => ({
    min: cornerAt(index * CLUSTER_FLOATS),
    max: cornerAt(index * CLUSTER_FLOATS + 4),
  }));
}

async function boxesAround(nodes: VisibleNode[], assets: Assets, blobs: BlobSource): Promise<Box[]> {
  const placed = nodes.flatMap(({ node, style: { matrix } }): Placed[] =>
    node.content.kind === 'custom'
      ? [{ matrix, bounds: node.content.bounds }]
      : lookUpAssets(referenceSources(node), assets).flatMap((asset) => placedOf(asset, matrix)),
  );
  const pageCount = placed.reduce((sum, { part }) => sum + (part ? fullPages(part).length : 0), 0);
  const boxesOf = async ({ part, bounds }: Placed): Promise<Box[]> => {
    if (!part || pageCount > PAGES_MAX.forPages) return [bounds];
    if (pageCount > PAGES_MAX.forClusters) return fullPages(part).map((page) => page.bounds);
    return (await Promise.all(fullPages(part).map((page) => clusterBoxes(page, blobs)))).flat();
  };
  const boxes = await Promise.all(placed.map(boxesOf));
  return placed.flatMap(({ matrix }, index) =>
    boxes[index].filter((box) => !isEmptyBox(box)).map((box) => transformBox(matrix, box)),
  );
}

/** Boxes in the world that together hold all that shows, whatever the step or the transfer function. */
export const sceneBoxes = (graph: SceneGraph, assets: Assets, blobs: BlobSource): Promise<Box[]> =>
  boxesAround(visibleNodes(graph), assets, blobs);

/** The same without the clear parts of volumes. A sequence keeps them, since any step may fill them. */
export async function visibleSceneBoxes(graph: SceneGraph, assets: Assets, blobs: BlobSource): Promise<Box[]> {
  const shown = visibleNodes(graph);
  const volumes = shown.filter(({ node }) => node.content.kind === 'volume');
  const trimmed = new Map<VisibleNode, Box[]>();
  for (const one of volumes.length > VOLUMES_MAX ? [] : volumes) {
    const { node, style: look } = one;
    const [asset] = volumesAmong(lookUpAssets(referenceSources(node), assets));
    const transfer = selectTransferFunction(node.state, asset, asset.distribution, look);
    const boxes = await visibleBoxes(asset, look.matrix, transfer, blobs);
    if (boxes.length > 0) trimmed.set(one, boxes);
  }
  const others = shown.filter((one) => !trimmed.has(one));
  return [await boxesAround(others, assets, blobs), ...trimmed.values()].flat();
}
