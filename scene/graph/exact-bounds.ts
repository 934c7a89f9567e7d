// Tight world bounds, for `info`. The transformed box of a rotated part is too large, so its outer pages are read.
import { mat4n } from 'wgpu-matrix';
import { AXES, emptyBox, growBox, transformBox, transformPoint, uniteBoxes } from '../../common/geometry.ts';
import type { Box, Matrix } from '../../common/geometry.ts';
import { CORNERS_OF } from '../../formats/types.ts';
import { fullPages, INSTANCE_DOUBLES, type BlobSource, type Page, type Part } from '../asset.ts';
import { MESHLET_SLOTS, COMPLETES, KEEP_OLDEST, LANES, pageSections } from '../page-format.ts';
import type { SurfaceItem } from '../render-list.ts';

const isAxisAligned = (m: Matrix): boolean => AXES.every((k) => AXES.filter((j) => m[4 * j + k] !== 0).length <= 1);
const containsBox = (outer: Box, { min, max }: Box): boolean =>
  AXES.every((k) => min[k] >= outer.min[k] && max[k] <= outer.max[k]);

/** The position in each slot that some primitive uses. It walks the strips as `page-format.ts` describes. */
async function usedPositions(page: Page, { primitive }: Part, blobs: BlobSource): Promise<Float32Array[]> {
  const { buffer, byteOffset } = await blobs.read(page.blob);
  const [start, slots] = [
    byteOffset + pageSections(page.meshlets, false, false).vertices,
    page.meshlets * MESHLET_SLOTS,
  ];
  const [floats, words] = [new Float32Array(buffer, start, 4 * slots), new Int32Array(buffer, start, 4 * slots)];
  const used = new Set<number>();
  const stripCorners = Array.from({ length: LANES }, () => [0, 0, 0]);
  for (let slot = 0; slot < slots; slot++) {
    const [corners, flags] = [stripCorners[slot % LANES], words[4 * slot + 3]];
    if (!(flags & KEEP_OLDEST)) corners[2] = corners[1];
    [corners[0], corners[1]] = [slot, corners[0]];
    if (flags & COMPLETES) for (let k = 0; k < CORNERS_OF[primitive]; k++) used.add(corners[k]);
  }
  return Array.from(used, (slot) => floats.subarray(4 * slot, 4 * slot + 3));
}

/** The world matrix of each of an item's instances. */
export async function instanceMatrices(
  { matrix, instances }: Pick<SurfaceItem, 'matrix' | 'instances'>,
  blobs: BlobSource,
): Promise<Matrix[]> {
  if (!instances) return [matrix];
  const { buffer, byteOffset } = await blobs.read(instances.blob);
  const rows = new Float64Array(buffer, byteOffset, INSTANCE_DOUBLES * instances.count);
  return Array.from({ length: instances.count }, (_, index) => {
    const own = rows.subarray(INSTANCE_DOUBLES * index, INSTANCE_DOUBLES * (index + 1));
    return mat4n.multiply(matrix, mat4n.transpose([...own, 0, 0, 0, 1]));
  });
}

/** The smallest box around these surfaces, in the world. Spheres and tubes count with their greatest radius. */
export async function exactBounds(surfaces: readonly SurfaceItem[], blobs: BlobSource): Promise<Box> {
  let bounds = emptyBox();
  let last: { page: Page; positions: Float32Array[] } | undefined;
  const addPage = async (page: Page, part: Part, matrices: Matrix[]): Promise<void> => {
    for (const matrix of matrices) {
      const loose = transformBox(matrix, page.bounds);
      if (isAxisAligned(matrix)) bounds = uniteBoxes(bounds, loose);
      if (containsBox(bounds, loose)) continue;
      if (last?.page !== page) last = { page, positions: await usedPositions(page, part, blobs) };
      for (const [x, y, z] of last.positions) {
        const point = transformPoint(matrix, [x, y, z]);
        if (!containsBox(bounds, { min: point, max: point })) bounds = uniteBoxes(bounds, { min: point, max: point });
      }
    }
  };
  for (const item of surfaces) {
    if (item.radius) {
      const centres = await exactBounds([{ ...item, radius: undefined }], blobs);
      bounds = uniteBoxes(bounds, growBox(centres, item.radius.max));
      continue;
    }
    const matrices = await instanceMatrices(item, blobs);
    for (const page of fullPages(item.part)) await addPage(page, item.part, matrices);
  }
  return bounds;
}
