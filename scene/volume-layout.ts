// Where a volume and its chunks lie, in the coordinates that its matrix takes to the file's.
import { sum } from '../common/collections.ts';
import { vec3Of, type Box, type Vec3 } from '../common/geometry.ts';
import type { Brick, CellVolume, ImageVolume, VolumeAsset } from './asset.ts';
import { BRICK_CELLS, countBricksAlong } from './brick-format.ts';

const SAMPLES_A_TETRAHEDRON = 64;

type GridShape = Pick<ImageVolume, 'levels' | 'cellCentred'> | CellVolume;

/** A unit of a volume that is read and paged as a whole. */
export interface VolumeChunk extends Brick {
  box: Box;
}

/** From the first sample to the last, and half a step further if each is the value of the cell around it. */
export function volumeBox(asset: GridShape): Box {
  if ('chunks' in asset) return asset.box;
  const [{ cellCentred }, [{ dims }]] = [asset, asset.levels];
  const margin = vec3Of((axis) => (cellCentred?.[axis] ? 0.5 : 0));
  return { min: vec3Of((axis) => 0 - margin[axis]), max: vec3Of((axis) => dims[axis] - 1 + margin[axis]) };
}

/** The same, except that a single slice is one step thick, since it is drawn as a slab. */
export function drawnVolumeBox(asset: GridShape): Box {
  if ('chunks' in asset) return asset.box;
  const { min, max } = volumeBox(asset);
  return { min, max: vec3Of((axis) => Math.max(max[axis], min[axis] + 1)) };
}

/** Whether it is one sample thick. */
export const isSlice = (asset: VolumeAsset): boolean => 'levels' in asset && asset.levels[0].dims.includes(1);

/** About how many samples of an image would cost as much to draw. */
export const equivalentSamples = (asset: VolumeAsset): number =>
  'levels' in asset
    ? asset.levels[0].dims.reduce((product, side) => product * side)
    : sum(asset.chunks.map(({ tetrahedra }) => tetrahedra)) * SAMPLES_A_TETRAHEDRON;

/** The indices of the item with this number, in a grid with x fastest. */
export const gridIndices = (number: number, [across, down]: readonly number[]): Vec3 => [
  number % across,
  Math.floor(number / across) % down,
  Math.floor(number / across / down),
];

/** The chunks at full detail. The boxes of an image's fill `drawnVolumeBox`; those of tetrahedra may overlap. */
export function volumeChunks(asset: GridShape): VolumeChunk[] {
  if ('chunks' in asset) return asset.chunks;
  const [{ dims, bricks }] = asset.levels;
  const [counts, whole] = [dims.map(countBricksAlong), drawnVolumeBox(asset)];
  return bricks.map((brick, number) => {
    const index = gridIndices(number, counts);
    const min = vec3Of((k) => (index[k] === 0 ? whole.min[k] : index[k] * BRICK_CELLS));
    const max = vec3Of((k) => (index[k] === counts[k] - 1 ? whole.max[k] : (index[k] + 1) * BRICK_CELLS));
    return { ...brick, box: { min, max } };
  });
}
