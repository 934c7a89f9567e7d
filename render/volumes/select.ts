// Chooses the bricks that a draw needs: those that absorb light, reach into its box and may show.
import { mat4n } from 'wgpu-matrix';
import {
  areaOf,
  intersectBoxes,
  isEmptyBox,
  transformBox,
  vec3Of,
  type Box,
  type Matrix,
  type Rect,
  type Vec3,
} from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import { projectBox } from '../../common/view.ts';
import type { Brick, CellVolume, ImageVolume, VolumeLevel } from '../../scene/asset.ts';
import { BRICK_CELLS, countBricksAlong } from '../../scene/brick-format.ts';
import type { VolumeItem } from '../../scene/render-list.ts';
import { encodeSample } from '../../scene/sample-encoding.ts';
import { drawnVolumeBox, gridIndices } from '../../scene/volume-layout.ts';
import type { DrawJob } from '../contract.ts';
import { stretchOf, type Eye, type Sighting } from '../eye.ts';
import { StoredTransfer } from './transfer.ts';

/** How the shaders take a volume's values along a ray, in the order of the constants of `volume.wgsl`. */
export const SAMPLINGS = [
  'midpoint',
  'endpoints',
  'nearest',
  'ownColors',
  'mappedColors',
  'tetrahedra',
  'tetrahedraByCell',
] as const;

/** One level of detail of a volume, in its place in the world. */
export interface PlacedVolume {
  item: VolumeItem;
  transfer: StoredTransfer;
  sampling: (typeof SAMPLINGS)[number];
  cellCounts: Vec3;
  /** What it fills, in its samples' indices, and the matrix from those to the world. */
  box: Box;
  matrix: Matrix;
  /** Without those that its transfer function leaves clear. */
  bricks: PlacedBrick[];
}

/** A brick of an image, or a chunk of tetrahedra. */
export interface PlacedBrick {
  volume: PlacedVolume;
  brick: Brick;
  /** Of a brick, among the volume's. */
  index: Vec3;
  /** Its least and greatest stored value. */
  range: number[];
  /** In the grid. A brick's has a voxel to spare on each side, since a step belongs to the brick that holds its middle. */
  box: Box;
  /** The same in the world. */
  bounds: Box;
}

export interface BrickCandidate extends Sighting {
  placed: PlacedBrick;
}

/** In voxels. An overlay starts just before the opaque scan that it lies on, or rounding would decide which shows. */
const OVERLAY_MARGIN = 1 / 256;

export const hasTetrahedra = ({ item }: PlacedVolume): boolean => 'chunks' in item.asset;

/** By level. */
const placedVolumes = new WeakMap<VolumeItem, PlacedVolume[]>();

export function selectBricks({ task, renderList, errorPixels }: DrawJob, eye: Eye, within: Rect): BrickCandidate[] {
  if (task.content === 'opaque' || task.layered) return [];
  return renderList.volumes.flatMap((item) => {
    const [level, levels] = [chooseLevel(item, eye, errorPixels), placedVolumes.get(item) ?? []];
    placedVolumes.set(item, levels);
    const volume = (levels[level] ??= placeVolume(item, level));
    const rows = eye.rowsOf(volume.matrix);
    return volume.bricks
      .filter(({ bounds }) => !isEmptyBox(intersectBoxes(bounds, task.box)))
      .map((placed) => ({ placed, ...eye.sight(rows, placed.box, within, 0) }))
      .filter(({ rect }) => areaOf(rect) > 0);
  });
}

const countCells = ({ dims }: VolumeLevel): Vec3 => vec3Of((k) => Math.max(dims[k] - 1, 1));

/** The coarsest level that moves nothing by more than the error. It is one for the whole volume, so it has no seams. */
function chooseLevel({ asset, matrix }: VolumeItem, eye: Eye, errorPixels: number): number {
  if ('chunks' in asset) return 0;
  const rows = eye.rowsOf(matrix);
  const { nearest } = projectBox(rows, drawnVolumeBox(asset), eye.view.orthographic);
  const voxelPixels = (stretchOf(rows) * eye.pixelsPerUnit(nearest)) / Math.max(...eye.view.density);
  return clamp(Math.floor(Math.log2((2 * errorPixels) / voxelPixels)), 0, asset.levels.length - 1);
}

function chooseSampling({ asset, interpolation, ownColors }: VolumeItem, transfer: StoredTransfer) {
  if ('chunks' in asset) return asset.cellValues ? 'tetrahedraByCell' : 'tetrahedra';
  if (asset.colors) return ownColors ? 'ownColors' : 'mappedColors';
  if (interpolation === 'nearest') return 'nearest';
  return transfer.hasBands ? 'endpoints' : 'midpoint';
}

/** The layout of one level of an image, in the indices of that level's samples. */
function layOutLevel(asset: ImageVolume, level: VolumeLevel, margin: number) {
  const [fullCounts, cellCounts] = [countCells(asset.levels[0]), countCells(level)];
  const cellSize = vec3Of((k) => fullCounts[k] / cellCounts[k]);
  const full = drawnVolumeBox(asset);
  const box = {
    min: vec3Of((k) => full.min[k] / cellSize[k] - margin),
    max: vec3Of((k) => full.max[k] / cellSize[k] + margin),
  };
  const brickCounts = level.dims.map(countBricksAlong);
  const chunks = level.bricks.map((brick, number) => {
    const index = gridIndices(number, brickCounts);
    const min = vec3Of((k) => index[k] * BRICK_CELLS - 1);
    return { brick, index, box: intersectBoxes(box, { min, max: vec3Of((k) => min[k] + BRICK_CELLS + 2) }) };
  });
  return { cellCounts, cellSize, box, chunks };
}

const layOutCells = ({ box, chunks }: CellVolume): ReturnType<typeof layOutLevel> => ({
  cellCounts: [1, 1, 1],
  cellSize: [1, 1, 1],
  box,
  chunks: chunks.map((brick) => ({ brick, index: [0, 0, 0], box: brick.box })),
});

function placeVolume(item: VolumeItem, level: number): PlacedVolume {
  const { asset } = item;
  const { cellCounts, cellSize, box, chunks } =
    'chunks' in asset ? layOutCells(asset) : layOutLevel(asset, asset.levels[level], item.overlay ? OVERLAY_MARGIN : 0);
  const [matrix, transfer] = [mat4n.scale(item.matrix, cellSize), new StoredTransfer(item)];
  const sampling = chooseSampling(item, transfer);
  const volume: PlacedVolume = { item, transfer, sampling, cellCounts, box, matrix, bricks: [] };
  for (const chunk of chunks) {
    const range = chunk.brick.range?.map((value) => Math.fround(encodeSample(value, asset.encoding))) ?? [];
    if (!transfer.shows(range[0], range[1])) continue;
    volume.bricks.push({ ...chunk, volume, range, bounds: transformBox(matrix, chunk.box) });
  }
  return volume;
}
