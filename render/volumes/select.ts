// Chooses the bricks that a draw needs: those that absorb light, reach into its box and may show.
import { mat4n } from 'wgpu-matrix';
import {
  areaOf,
  AXES,
  intersectBoxes,
  isEmptyBox,
  transformBox,
  vec3Of,
  type Box,
  type Matrix,
  type Rect,
  type Vec3,
} from '../../common/geometry.ts';
import { projectBox } from '../../common/view.ts';
import type { Brick, VolumeLevel } from '../../scene/asset.ts';
import { BRICK_CELLS, countBricksAlong } from '../../scene/brick-format.ts';
import type { VolumeItem } from '../../scene/render-list.ts';
import type { DrawJob } from '../contract.ts';
import { stretchOf, type Eye, type Sighting } from '../eye.ts';
import { TransferTable } from './transfer.ts';

/** One level of a volume in its place in the world. */
export interface PlacedVolume {
  item: VolumeItem;
  transfer: TransferTable;
  cells: Vec3;
  /** From its samples' indices to the world. */
  matrix: Matrix;
  bricks: PlacedBrick[];
}

export interface PlacedBrick {
  grid: PlacedVolume;
  brick: Brick;
  index: Vec3;
  /** With a voxel to spare, since a step belongs to the brick that holds its middle: in the grid, and in the world. */
  reach: Box;
  bounds: Box;
}

export interface BrickCandidate extends Sighting {
  placed: PlacedBrick;
}

const grids = new WeakMap<VolumeItem, PlacedVolume[]>();

export function selectBricks({ task, stage, errorPixels }: DrawJob, eye: Eye, within: Rect): BrickCandidate[] {
  if (task.content === 'opaque' || task.layered) return [];
  return stage.volumes.flatMap((item) => {
    const grid = gridOf(item, levelFor(item, eye, errorPixels));
    const rows = eye.rowsOf(grid.matrix);
    return grid.bricks
      .filter(({ bounds }) => !isEmptyBox(intersectBoxes(bounds, task.box)))
      .map((placed) => ({ placed, ...eye.sight(rows, placed.reach, within, 0) }))
      .filter(({ rect }) => areaOf(rect) > 0);
  });
}

const cellsOf = ({ dims }: VolumeLevel): Vec3 => vec3Of((k) => Math.max(dims[k] - 1, 1));

/** The coarsest level that moves nothing by more than the error. It is one for the whole volume, so it has no seams. */
function levelFor({ asset: { levels }, matrix }: VolumeItem, eye: Eye, errorPixels: number): number {
  const rows = eye.rowsOf(matrix);
  const { nearest } = projectBox(rows, { min: [0, 0, 0], max: cellsOf(levels[0]) }, eye.view.orthographic);
  const voxelPixels = (stretchOf(rows) * eye.pixelsPerUnit(nearest)) / Math.max(...eye.view.density);
  return Math.min(Math.max(Math.floor(Math.log2((2 * errorPixels) / voxelPixels)), 0), levels.length - 1);
}

function gridOf(item: VolumeItem, level: number): PlacedVolume {
  const known = grids.get(item) ?? [];
  grids.set(item, known);
  return (known[level] ??= makeGrid(item, item.asset.levels[level]));
}

function makeGrid(item: VolumeItem, level: VolumeLevel): PlacedVolume {
  const [full, cells] = [cellsOf(item.asset.levels[0]), cellsOf(level)];
  const matrix = mat4n.scale(
    item.matrix,
    AXES.map((k) => full[k] / cells[k]),
  );
  const grid: PlacedVolume = { item, transfer: new TransferTable(item), cells, matrix, bricks: [] };
  const [across, down] = level.dims.map(countBricksAlong);
  level.bricks.forEach((brick, n) => {
    if (!brick.range || !grid.transfer.shows(...brick.range)) return;
    const index: Vec3 = [n % across, Math.floor(n / across) % down, Math.floor(n / across / down)];
    const reach = {
      min: vec3Of((k) => index[k] * BRICK_CELLS - 1),
      max: vec3Of((k) => Math.min((index[k] + 1) * BRICK_CELLS, cells[k]) + 1),
    };
    grid.bricks.push({ grid, brick, index, reach, bounds: transformBox(matrix, reach) });
  });
  return grid;
}
