// Where in a volume there is anything to see.
import { mat4n } from 'wgpu-matrix';
import { add, AXES, radiusOf, scale, transformBox, vec3Of } from '../../common/geometry.ts';
import type { Box, Matrix, Vec3 } from '../../common/geometry.ts';
import type { BlobSource, TransferPoint, VolumeAsset } from '../asset.ts';
import { BLOCK_CELLS, BRICK_BLOCKS, BRICK_CELLS, countBricksAlong } from '../brick-format.ts';
import type { TransferFunction } from './items.ts';

/** Matter counts as clear if a path through it as long as the whole volume would have less opacity than this. */
const FAINT_OPACITY = 0.05;
/** With more visible bricks than these, their own boxes fit closely enough, and none is read for its blocks. */
const READ_BRICKS_MAX = 128;

/** Where the cube with this index starts, in a grid of cubes with `side` cells each and x fastest. */
const cornerOf = (index: number, [across, down]: readonly number[], side: number): Vec3 =>
  scale([index % across, Math.floor(index / across) % down, Math.floor(index / across / down)], side);

/** The stretches of values whose opacity is above a limit. */
function spansAbove(transfer: readonly TransferPoint[], limit: number): [number, number][] {
  const points = [
    { ...transfer[0], value: -Infinity },
    ...transfer,
    { ...transfer[transfer.length - 1], value: Infinity },
  ];
  return points.slice(1).flatMap((to, index): [number, number][] => {
    const from = points[index];
    if (from.opacity <= limit && to.opacity <= limit) return [];
    const crossing = from.value + ((to.value - from.value) * (limit - from.opacity)) / (to.opacity - from.opacity);
    return [[from.opacity > limit ? from.value : crossing, to.opacity > limit ? to.value : crossing]];
  });
}

/** Boxes in the world around all of a volume that is not clear. `matrix` is its node's. */
export async function visibleBoxes(
  asset: VolumeAsset,
  matrix: Matrix,
  { transfer, unitDistance }: TransferFunction,
  blobs: BlobSource,
): Promise<Box[]> {
  const diameter = 2 * radiusOf(transformBox(matrix, asset.bounds));
  const spans = spansAbove(transfer, 1 - (1 - FAINT_OPACITY) ** (unitDistance / diameter));
  const shows = (low: number, high: number) => low <= high && spans.some(([from, to]) => low <= to && high >= from);

  const [{ dims, bricks }] = asset.levels;
  const toWorld = mat4n.multiply(matrix, asset.matrix);
  const boxAt = (min: Vec3, side: number): Box =>
    transformBox(toWorld, { min, max: vec3Of((axis) => Math.min(min[axis] + side, dims[axis] - 1)) });
  const visible = bricks.flatMap(({ blob, range }, index) =>
    range && shows(...range) ? [{ blob, corner: cornerOf(index, dims.map(countBricksAlong), BRICK_CELLS) }] : [],
  );
  if (visible.length > READ_BRICKS_MAX) return visible.map(({ corner }) => boxAt(corner, BRICK_CELLS));

  const boxes: Box[] = [];
  const blocksAlong = vec3Of(() => BRICK_CELLS / BLOCK_CELLS);
  for (const { blob, corner } of visible) {
    const { buffer, byteOffset } = await blobs.read(blob);
    const ranges = new Float32Array(buffer, byteOffset, 2 * BRICK_BLOCKS);
    for (let block = 0; block < BRICK_BLOCKS; block++) {
      const min = add(corner, cornerOf(block, blocksAlong, BLOCK_CELLS));
      const isInside = AXES.every((axis) => min[axis] < dims[axis]);
      if (isInside && shows(ranges[2 * block], ranges[2 * block + 1])) boxes.push(boxAt(min, BLOCK_CELLS));
    }
  }
  return boxes;
}
