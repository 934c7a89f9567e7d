// Structured grids as stored grids: the pieces of a file, and volumes, whose bricks serve as blocks as they are.
import { mat4n } from 'wgpu-matrix';
import { InputError } from '../../common/errors.ts';
import { AXES, vec3Of, type Box, type Vec3 } from '../../common/geometry.ts';
import { HIDDEN_CELL, readCellFlags, readHiddenPoints } from '../../formats/grid/cell-flags.ts';
import type { GridPiece, MeshPiece } from '../../formats/grid/dataset.ts';
import { latticeCellDims } from '../../formats/grid/lattice.ts';
import { countSamples, gridMatrix } from '../../formats/writers/volume-writer.ts';
import type { VolumeAsset } from '../asset.ts';
import { BRICK_CELLS, SAMPLE_ARRAYS } from '../brick-format.ts';
import { foregroundLabels } from '../distribution.ts';
import type { BuildContext } from '../pages/context.ts';
import type { ValueRangeFinder } from '../value-range.ts';
import { axesInBox, copyBox, cutIntoBoxes, latticePoints, splitLattice } from './lattice-boxes.ts';
import { measureBounds, writeNumbers, writeValues } from './stored-grid.ts';
import type { LatticeBox, StoredBlock, StoredGrid } from './stored-grid.ts';

/** A header that claims more is refused before its blocks are listed. */
const POINTS_MAX = 2 ** 36;

type Axes = NonNullable<StoredGrid['axes']>;

const countFrom = (first: number, length: number): number[] => Array.from({ length }, (_, index) => first + index);

async function readAxes(piece: GridPiece, dims: Vec3): Promise<Axes | undefined> {
  if ('extent' in piece) {
    const { extent, origin, spacing, direction } = piece;
    const steps = AXES.map((column) => vec3Of((row) => direction[3 * row + column] * spacing[column]));
    return { along: AXES.map((axis) => countFrom(extent.first[axis], dims[axis])), matrix: gridMatrix(steps, origin) };
  }
  const along = await piece.lattice?.axes?.();
  return along && { along: along.map((coordinates) => Array.from(coordinates)), matrix: mat4n.identity() };
}

function measureBox({ along, matrix }: Axes, box: LatticeBox): Box {
  const ends = axesInBox(along, box).map((coordinates) => [Math.min(...coordinates), Math.max(...coordinates)]);
  return measureBounds(latticePoints(ends, matrix));
}

export async function storeLattice(
  piece: GridPiece,
  dims: Vec3,
  finders: ValueRangeFinder[],
  context: BuildContext,
): Promise<Pick<StoredGrid, 'blocks' | 'hasSolids' | 'dims' | 'axes'>> {
  const [pointCount, cellDims] = [countSamples(dims), latticeCellDims(dims)];
  if (pointCount > POINTS_MAX) {
    throw new InputError(`${piece.path}: a grid of ${dims.join(' x ')} points has more than ${POINTS_MAX}`);
  }
  const axes = await readAxes(piece, dims);
  const allPoints = axes ? undefined : await (piece as MeshPiece).points();
  const [allFlags, hiddenPoints] = [await readCellFlags(piece), await readHiddenPoints(piece, pointCount)];
  const boxes = splitLattice(dims);
  const flagsIn = ({ first, dims: points }: LatticeBox) =>
    allFlags && copyBox(allFlags, cellDims, { first, dims: latticeCellDims(points) });

  const blocks = boxes.map((box): StoredBlock => {
    const [points, flags] = [allPoints && copyBox(allPoints, dims, box, 3), flagsIn(box)];
    return {
      shape: box,
      bounds: points ? measureBounds(points) : measureBox(axes!, box),
      points: points && writeNumbers(context, points),
      flags: flags?.some(Boolean) ? writeNumbers(context, flags) : undefined,
      values: [],
    };
  });
  for (const [index, field] of piece.fields.entries()) {
    const { on, components } = field;
    const batches = field.read(components * (on === 'points' ? pointCount : countSamples(cellDims)));
    let done = 0;
    for await (const numbers of cutIntoBoxes(batches, dims, field)) {
      const hidden =
        on === 'points'
          ? hiddenPoints && copyBox(hiddenPoints, dims, boxes[done])
          : flagsIn(boxes[done])?.map((flags) => flags & HIDDEN_CELL);
      blocks[done++].values.push(writeValues(context, numbers, components, finders[index], hidden));
      context.progress((index + done / blocks.length) / piece.fields.length);
    }
  }
  return { blocks, hasSolids: !dims.includes(1), dims, axes };
}

/** A volume as an image with one point array, which has no name. */
export function gridOfVolume(path: string, volume: VolumeAsset): StoredGrid {
  if ('chunks' in volume) throw new InputError(`${path}: a volume of cells cannot be read as an image`);
  const { levels, matrix, encoding, distribution, colors = false } = volume;
  const [{ dims, bricks }] = levels;
  const axes = { along: dims.map((side) => countFrom(0, side)), matrix };
  const type = new SAMPLE_ARRAYS[volume.samples]()[Symbol.toStringTag];
  const blocks = splitLattice(dims, BRICK_CELLS).map((box, index): StoredBlock => {
    const { blob, range = [Infinity, Infinity] } = bricks[index];
    return { shape: box, bounds: measureBox(axes, box), values: [{ type, blob, range }] };
  });
  const array = { name: '', on: 'points', components: colors ? 3 : 1, holdsColors: colors, isActive: true } as const;
  const labels = distribution.labels && foregroundLabels(distribution);
  const arrays = [{ ...array, extremes: volume.range }];
  return {
    path,
    blocks,
    arrays,
    hasSolids: !dims.includes(1),
    isImage: true,
    dims,
    axes,
    bricks: { encoding, labels },
  };
}
