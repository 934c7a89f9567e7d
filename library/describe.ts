// What a scene, model or volume file holds. It needs no GPU and starts no worker.
import { mat4n } from 'wgpu-matrix';
import { sum } from '../common/collections.ts';
import { isEmptyBox, length, transformBox, uniteBoxes, vec3Of, type Box, type Vec3 } from '../common/geometry.ts';
import { fullPages, type Asset, type DataArray, type Primitive, type VolumeAsset } from '../scene/asset.ts';
import { flatten } from '../scene/graph/flatten.ts';
import { requiredSources } from '../scene/graph/index.ts';
import { buildPartTree, type PartTreeNode } from '../scene/graph/part-tree.ts';
import { lookUpAssets, sceneTimes, shownSources } from '../scene/graph/sources.ts';
import type { VolumeItem } from '../scene/render-list.ts';
import { exactBounds } from '../scene/graph/exact-bounds.ts';
import { Scene, type SceneOptions } from './scene.ts';

export interface DescribeOptions extends SceneOptions {
  /** The point or cell array to report the range of. */
  array?: string;
  signal?: AbortSignal;
}

export interface VolumeDescription extends Pick<VolumeAsset, 'samples' | 'range'> {
  dims: Vec3;
  /** Between neighbouring samples on each axis, in the world. */
  spacing: Vec3;
}

/** Primitives are counted after splitting polygons, once for each use, and without those that were skipped. */
export interface Description extends Record<Primitive, number> {
  /** The solid cells of the grids whose surfaces are shown, without ghost and hidden ones. */
  cells: number;
  volumes: VolumeDescription[];
  /** Null if there is nothing to draw. */
  bounds: Box | null;
  /** Sets of primitives of one kind and material, each stored once, and how often they are shown. */
  parts: number;
  instances: number;
  transparentInstances: number;
  textures: { width: number; height: number }[];
  arrays: DataArray[];
  /** The array that surfaces are coloured by. */
  scalar?: { name: string; range: [number, number] };
  /** Primitives left out because a corner was not finite. */
  skipped: number;
  /** The named parts of the files: blocks, glTF nodes, OBJ objects, STL solids and STEP products. */
  partTree: PartTreeNode[];
  /** The number of time steps, or 1. Everything but this and `times` is about the first step. */
  steps: number;
  /** The simulation's own time at each step, if a file gives it. */
  times?: number[];
}

function describeVolume({ asset: { levels, samples, range }, matrix }: VolumeItem): VolumeDescription {
  const spacing = vec3Of((axis) => length(vec3Of((k) => matrix[4 * axis + k])));
  return { dims: levels[0].dims, spacing, samples, range };
}

const boundsOfVolume = ({ asset, matrix }: VolumeItem): Box =>
  transformBox(mat4n.multiply(matrix, mat4n.inverse(asset.matrix)), asset.bounds);

function describeAssets(assets: Asset[]): Pick<Description, 'cells' | 'textures' | 'arrays' | 'scalar' | 'skipped'> {
  const models = assets.filter((asset) => asset.kind === 'model');
  const arrays = assets.flatMap((asset) => asset.arrays);
  return {
    cells: sum(models.map(({ solidCells = 0 }) => solidCells)),
    textures: models.flatMap(({ textures }) => textures.map(({ width, height }) => ({ width, height }))),
    arrays: [...new Map(arrays.map((array) => [`${array.on} ${array.name}`, array])).values()],
    scalar: models.find(({ scalar }) => scalar)?.scalar,
    skipped: sum(models.map(({ skipped }) => skipped)),
  };
}

function describeScene({ graph, loader: storage, stepCount }: Scene): Promise<Description> {
  return storage.withAssets(requiredSources(graph, 0), async (assets) => {
    const { surfaces, volumes, custom } = flatten(graph, assets, undefined, 0);
    const shown = [...graph.nodes.values()].flatMap((node) => lookUpAssets(shownSources(node, 0), assets));
    const pages = (kind: Primitive) => surfaces.flatMap(({ part }) => (part.primitive === kind ? fullPages(part) : []));
    const count = (kind: Primitive) => sum(pages(kind).map((page) => page.primitives));
    const boxes = [...volumes.map(boundsOfVolume), ...custom.map((item) => item.bounds)];
    const bounds = boxes.reduce(uniteBoxes, await exactBounds(surfaces, storage.store));
    return {
      triangles: count('triangles'),
      lines: count('lines'),
      points: count('points'),
      volumes: volumes.map(describeVolume),
      bounds: isEmptyBox(bounds) ? null : bounds,
      parts: new Set(surfaces.map(({ part }) => part)).size,
      instances: surfaces.length,
      transparentInstances: surfaces.filter(({ transparent }) => transparent).length,
      ...describeAssets([...new Set(shown)]),
      partTree: buildPartTree(shown),
      steps: stepCount,
      times: sceneTimes(graph),
    };
  });
}

/** Reads files as `launch` would, into the same cache, and says what they hold together. */
export async function describe(
  inputs: string | readonly string[],
  options: DescribeOptions = {},
): Promise<Description> {
  const scene = new Scene(options);
  try {
    await scene.open(inputs, { array: options.array }, options.signal);
    return await describeScene(scene);
  } finally {
    await scene.close();
  }
}
