// Structured grids as stored grids: the pieces of a file, and volumes, whose bricks serve as blocks as they are.
import { mat4n } from 'wgpu-matrix';
import { InputError } from '../../common/errors.ts';
import { AXES, vec3Of, type Box, type Vec3 } from '../../common/geometry.ts';
import { HIDDEN_CELL, readCellFlags, readHiddenPoints } from '../../formats/grid/cell-flags.ts';
import type { GridPiece, MeshPiece, StoredField } from '../../formats/grid/dataset.ts';
import { latticeCellDims } from '../../formats/grid/lattice.ts';
import { countSamples, gridMatrix } from '../../formats/writers/volume-writer.ts';
import type { VolumeAsset } from '../asset.ts';
import { BRICK_CELLS, SAMPLE_ARRAYS } from '../brick-format.ts';
import { foregroundLabels } from '../distribution.ts';
import type { BuildContext } from '../pages/context.ts';
import type { ValueRangeFinder } from '../value-range.ts';
import { axesInBox, copyBox, countBoxes, cutIntoBoxes, latticePoints, splitLattice } from './lattice-boxes.ts';
import { measureBounds, writeNumbers, writeValues } from './stored-grid.ts';
import type { LatticeBox, StoredBlock, StoredGrid } from './stored-grid.ts';

/** Of one piece: as many as a cube of 2,560 cells a side has. */
const BLOCKS_MAX = 2 ** 18;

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
  if (!(countSamples(countBoxes(dims)) <= BLOCKS_MAX)) {
    throw new InputError(`${piece.path}: a grid of ${dims.join(' x ')} points is too large for one piece; split it`);
  }
  const read = (field: StoredField) =>
    field.read(field.components * (field.on === 'points' ? pointCount : countSamples(cellDims)));
  // A reader checks the header's counts against the file before its first batch, and so before the blocks are listed.
  for await (const _ of piece.fields.length > 0 ? read(piece.fields[0]) : []) break;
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
    let done = 0;
    for await (const numbers of cutIntoBoxes(read(field), dims, field)) {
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
