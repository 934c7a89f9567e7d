// What a scene holds, as `sortlast info` reports it.
import { mat4n } from 'wgpu-matrix';
import { sum } from '../../common/collections.ts';
import { isEmptyBox, length, transformBox, uniteBoxes, vec3Of, type Box, type Vec3 } from '../../common/geometry.ts';
import type { CloudSummary } from '../../formats/types.ts';
import { countInstances, fullPages } from '../asset.ts';
import type { BlobSource, DataArray, ModelAsset, Primitive, ImageVolume } from '../asset.ts';
import type { SurfaceItem, VolumeItem } from '../render-list.ts';
import { uniteRanges } from '../value-range.ts';
import { exactBounds } from './exact-bounds.ts';
import { flatten } from './flatten.ts';
import { buildPartTree, type PartTreeNode } from './part-tree.ts';
import { lookUpAssets, sceneTimes, shownSources, stepCountOf, type LoadedScene } from './sources.ts';
import { summarizeAsset, summaryRange, uniteSummaries } from './value-summary.ts';

export interface VolumeDescription extends Pick<ImageVolume, 'samples' | 'range'> {
  /** Of an image: its samples on each axis, and the distance between neighbouring ones in the world. */
  dims?: Vec3;
  spacing?: Vec3;
  /** Of any other grid: how many tetrahedra its cells were split into. */
  tetrahedra?: number;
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
  /** The array that surfaces are coloured by, and its range over all the files. */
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

function describeVolume({ asset, matrix }: VolumeItem): VolumeDescription {
  if ('chunks' in asset) {
    return {
      tetrahedra: sum(asset.chunks.map(({ tetrahedra }) => tetrahedra)),
      samples: 'float32',
      range: asset.range,
    };
  }
  const { levels, samples, range } = asset;
  const spacing = vec3Of((axis) => length(vec3Of((k) => matrix[4 * axis + k])));
  return { dims: levels[0].dims, spacing, samples, range };
}

const volumeWorldBounds = ({ asset, matrix }: VolumeItem): Box =>
  transformBox(mat4n.multiply(matrix, mat4n.inverse(asset.matrix)), asset.bounds);

function describeScalar(models: ModelAsset[]): Description['scalar'] {
  const summary = uniteSummaries(models.flatMap(summarizeAsset)).at(0);
  return summary && { name: summary.name, range: summaryRange(summary) };
}

function countPrimitives(surfaces: SurfaceItem[], kind: Primitive): number {
  const inItem = (item: SurfaceItem) => countInstances(item) * sum(fullPages(item.part).map((page) => page.primitives));
  return sum(surfaces.filter(({ part }) => part.primitive === kind).map(inItem));
}

const distinctArrays = (arrays: DataArray[]): DataArray[] => [
  ...new Map(arrays.map((array) => [`${array.on} ${array.name}`, array])).values(),
];

/** What `describeContents` would find, if the headers are true. */
export function describeClouds(clouds: CloudSummary[]): Description {
  const parts = sum(clouds.map(({ pieces }) => pieces));
  const scalars = clouds.flatMap(({ scalar }) => scalar ?? []);
  return {
    triangles: 0,
    lines: 0,
    points: sum(clouds.map(({ points }) => points)),
    cells: 0,
    volumes: [],
    bounds: clouds.map(({ bounds }) => bounds).reduce(uniteBoxes),
    parts,
    instances: parts,
    transparentInstances: 0,
    textures: [],
    arrays: distinctArrays(clouds.flatMap(({ arrays }) => arrays)),
    scalar: scalars[0] && { name: scalars[0].name, range: uniteRanges(scalars.map(({ range }) => range)) },
    skipped: 0,
    partTree: [],
    steps: 1,
  };
}

export async function describeContents({ graph, assets }: LoadedScene, blobs: BlobSource): Promise<Description> {
  const { surfaces: drawn, volumes, custom } = flatten(graph, assets, undefined, 0);
  const isRepeat = ({ node, asset, placement }: SurfaceItem, before?: SurfaceItem) =>
    node === before?.node && asset === before.asset && placement === before.placement;
  // Edges, and the second item of light points, are not the file's own.
  const surfaces = drawn.filter((item, index) => !item.part.isEdges && !isRepeat(item, drawn[index - 1]));
  const uses = [...graph.nodes.values()].flatMap((node) => lookUpAssets(shownSources(node, 0), assets));
  const files = [...new Set(uses)];
  const models = files.filter((asset) => asset.kind === 'model');
  const arrays = files.flatMap((asset) => asset.arrays);
  const boxes = [...volumes.map(volumeWorldBounds), ...custom.map((item) => item.bounds)];
  const bounds = boxes.reduce(uniteBoxes, await exactBounds(surfaces, blobs));
  return {
    triangles: countPrimitives(surfaces, 'triangles'),
    lines: countPrimitives(surfaces, 'lines'),
    points: countPrimitives(surfaces, 'points'),
    cells: sum(models.map(({ solidCells = 0 }) => solidCells)),
    volumes: volumes.map(describeVolume),
    bounds: isEmptyBox(bounds) ? null : bounds,
    parts: new Set(surfaces.map(({ part }) => part)).size,
    instances: sum(surfaces.map(countInstances)),
    transparentInstances: sum(surfaces.filter(({ transparent }) => transparent).map(countInstances)),
    textures: models.flatMap(({ textures }) => textures.map(({ width, height }) => ({ width, height }))),
    arrays: distinctArrays(arrays),
    scalar: describeScalar(models),
    skipped: sum(models.map(({ skipped }) => skipped)),
    partTree: buildPartTree(uses),
    steps: stepCountOf(graph),
    times: sceneTimes(graph),
  };
}
