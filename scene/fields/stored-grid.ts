// A piece of a grid as the cache holds it: blocks of cells that lie together, each with its own points and values.
// A block's box and ranges tell whether a plane or a value touches it, so most blocks are never read.
import { bytesOf } from '../../common/collections.ts';
import type { Box, Matrix, Vec3 } from '../../common/geometry.ts';
import type { GridPiece } from '../../formats/grid/dataset.ts';
import type { NumberArray } from '../../formats/io/numbers.ts';
import type { BlobRef, BlobSource, DataArray } from '../asset.ts';
import type { BuildContext } from '../pages/context.ts';
import { arrayTypeName, viewAs, type ArrayTypeName } from '../pieces/typed-arrays.ts';
import type { SampleEncoding } from '../sample-encoding.ts';
import type { ValueRange, ValueRangeFinder } from '../value-range.ts';

/** About how many cells a block has. */
export const CELLS_PER_BLOCK = 64_000;

export interface StoredNumbers {
  type: ArrayTypeName;
  blob: BlobRef;
}

/** The values of one array in one block. */
export interface StoredValues extends StoredNumbers {
  /** The least and greatest value, or length of a vector. The greatest is Infinity if a value is NaN. */
  range: ValueRange;
}

/** Lists of any length, end to end, and where each ends. */
export interface StoredLists {
  items: StoredNumbers;
  ends: StoredNumbers;
}

/** Unstructured cells, which number the block's own points. */
export interface StoredCells {
  count: number;
  items: StoredNumbers;
  /** Absent if all cells have equally many points. */
  ends?: StoredNumbers;
  /** VTK's cell types: one for all the cells, or one for each. */
  types: number | StoredNumbers;
  /** For each polyhedron: its number of faces, and then each face's length and points. */
  faces?: StoredLists;
  degrees?: StoredNumbers;
}

/** A box of a structured grid: the indices of its first point in the piece, and its number of points on each axis. */
export interface LatticeBox {
  first: Vec3;
  dims: Vec3;
}

export interface StoredBlock {
  bounds: Box;
  /** In the order of the piece's arrays. */
  values: StoredValues[];
  /** Absent if the piece has `axes`. */
  points?: StoredNumbers;
  shape: StoredCells | LatticeBox;
  /** Those of `readCellFlags`, for a structured grid. An unstructured one stores only the cells that are drawn. */
  flags?: StoredNumbers;
}

export interface GridArray extends DataArray {
  /** Whether it is bytes of red, green, blue and perhaps alpha. */
  holdsColors: boolean;
  /** Whether the file marks it as the one to show. */
  isActive: boolean;
  /** Those of a `ValueRangeFinder`. */
  extremes: number[];
}

export interface StoredGrid extends Pick<GridPiece, 'path' | 'part' | 'innerSides'> {
  blocks: StoredBlock[];
  /** Those on points come first. */
  arrays: GridArray[];
  hasSolids: boolean;
  isImage: boolean;
  /** Of a structured grid: its number of points on each axis. */
  dims?: Vec3;
  /** Of an image or a rectilinear grid: point i, j, k lies at `matrix` × (along[0][i], along[1][j], along[2][k]). */
  axes?: { along: number[][]; matrix: Matrix };
  /** Set if the blocks are the bricks of a volume. `labels` are those of a segmentation, without its background. */
  bricks?: { encoding: SampleEncoding; labels?: number[] };
}

/** The place of an array among a grid's, or -1. */
export const arrayIndex = ({ arrays }: StoredGrid, name: string | undefined): number =>
  arrays.findIndex((array) => array.name === name);

export const isLattice = (shape: StoredBlock['shape']): shape is LatticeBox => 'dims' in shape;

export const writeNumbers = (context: BuildContext, numbers: NumberArray): StoredNumbers => ({
  type: arrayTypeName(numbers),
  blob: context.write(bytesOf(numbers)),
});

export async function readNumbers(blobs: BlobSource, { type, blob }: StoredNumbers): Promise<NumberArray> {
  return viewAs(type, await blobs.read(blob));
}

/** The length of each tuple of `components` numbers. A lone number keeps its sign. */
export function toScalars(numbers: NumberArray, components: number): Float64Array {
  if (components === 1) return new Float64Array(numbers);
  const lengths = new Float64Array(numbers.length / components);
  for (let tuple = 0, at = 0; tuple < lengths.length; tuple++) {
    let squares = 0;
    for (const end = at + components; at < end; at++) squares += numbers[at] * numbers[at];
    lengths[tuple] = Math.sqrt(squares);
  }
  return lengths;
}

function measureRange(scalars: Float64Array): ValueRange {
  let low = Infinity;
  let high = -Infinity;
  for (let at = 0; at < scalars.length; at++) {
    const value = scalars[at];
    if (value < low) low = value;
    if (!(value <= high)) high = Number.isNaN(value) ? Infinity : value;
  }
  return [low, high];
}

/** Stores a block's part of an array. Its values also go to `finder`, except those that `hidden` marks. */
export function writeValues(
  context: BuildContext,
  numbers: NumberArray,
  components: number,
  finder: ValueRangeFinder,
  hidden?: NumberArray,
): StoredValues {
  const scalars = toScalars(numbers, components);
  finder.add(hidden ? scalars.filter((_, at) => !hidden[at]) : scalars);
  return { ...writeNumbers(context, numbers), range: measureRange(scalars) };
}

/** The box around the finite coordinates of some points. */
export function measureBounds(points: NumberArray): Box {
  const box: Box = { min: [0, 0, 0], max: [0, 0, 0] };
  for (let axis = 0; axis < 3; axis++) {
    let low = Infinity;
    let high = -Infinity;
    for (let at = axis; at < points.length; at += 3) {
      const value = points[at];
      if (value < low && value > -Infinity) low = value;
      if (value > high && value < Infinity) high = value;
    }
    [box.min[axis], box.max[axis]] = [low, high];
  }
  return box;
}
