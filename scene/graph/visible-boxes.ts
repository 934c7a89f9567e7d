// Where in a volume there is anything to see.
import { mat4n } from 'wgpu-matrix';
import { add, intersectBoxes, isEmptyBox, radiusOf, scale, transformBox, vec3Of } from '../../common/geometry.ts';
import type { Box, Matrix } from '../../common/geometry.ts';
import type { BlobSource, TransferPoint, VolumeAsset } from '../asset.ts';
import { BLOCK_CELLS, BRICK_BLOCKS, BRICK_CELLS } from '../brick-format.ts';
import { decodeSample } from '../sample-encoding.ts';
import { gridIndices, volumeChunks } from '../volume-layout.ts';
import type { TransferFunction } from './volume-item.ts';

/** A value counts as clear if a path through it as long as the whole volume would have less opacity than this. */
const FAINT_OPACITY = 0.05;
/** With more visible bricks than these, their own boxes fit closely enough, and none is read for its blocks. */
const READ_BRICKS_MAX = 128;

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

  const toWorld = mat4n.multiply(matrix, asset.matrix);
  const visible = volumeChunks(asset).filter(({ range }) => range && shows(...range));
  if (visible.length > READ_BRICKS_MAX || 'chunks' in asset)
    return visible.map(({ box }) => transformBox(toWorld, box));

  const boxes: Box[] = [];
  const blockCounts = vec3Of(() => BRICK_CELLS / BLOCK_CELLS);
  for (const { blob, box } of visible) {
    const { buffer, byteOffset } = await blobs.read(blob);
    const stored = new Float32Array(buffer, byteOffset, 2 * BRICK_BLOCKS);
    const ranges = Array.from(stored, (value) => decodeSample(value, asset.encoding));
    const firstSample = vec3Of((axis) => Math.ceil(box.min[axis]));
    for (let block = 0; block < BRICK_BLOCKS; block++) {
      // Half a cell more on each side takes in the outer halves of a volume's outer cells.
      const min = add(firstSample, scale(gridIndices(block, blockCounts), BLOCK_CELLS));
      const around = { min: vec3Of((k) => min[k] - 0.5), max: vec3Of((k) => min[k] + BLOCK_CELLS + 0.5) };
      const part = intersectBoxes(box, around);
      if (!isEmptyBox(part) && shows(ranges[2 * block], ranges[2 * block + 1])) boxes.push(transformBox(toWorld, part));
    }
  }
  return boxes;
}
