// One block of a stored grid in memory, with its points displaced and its cells thresholded.
import { LRUCache } from 'lru-cache';
import { InputError } from '../../common/errors.ts';
import { add, length, scale, subtract, vec3Of, type Vec3 } from '../../common/geometry.ts';
import { HIDDEN_CELL } from '../../formats/grid/cell-flags.ts';
import { CellType, type CellShape } from '../../formats/grid/cell-shapes.ts';
import { cellType, facesInStream, listAt, type CellBlock } from '../../formats/grid/cells.ts';
import { convexHull } from '../../formats/grid/convex-hull.ts';
import { gridCells } from '../../formats/grid/lattice.ts';
import type { NumberArray } from '../../formats/io/numbers.ts';
import type { BlobSource } from '../asset.ts';
import { BRICK_HEADER_BYTES, BRICK_SIDE } from '../brick-format.ts';
import { decodeSample } from '../sample-encoding.ts';
import type { CellFilter } from './derivation.ts';
import { axesInBox, copyBox, latticePoints } from './lattice-boxes.ts';
import { arrayIndex, isLattice, readNumbers, toScalars } from './stored-grid.ts';
import type { GridArray, LatticeBox, StoredBlock, StoredCells, StoredGrid } from './stored-grid.ts';

export interface BlockValues extends Pick<GridArray, 'on' | 'components' | 'holdsColors'> {
  numbers: NumberArray;
}

export interface Block {
  points: Float64Array<ArrayBuffer>;
  cells: CellBlock;
  /** Of a structured block: its number of points on each axis. */
  dims?: Vec3;
  /** As from `readCellFlags`: a cell shows if it has none. Those outside the threshold are hidden. */
  flags?: Uint8Array;
  /** Undefined if the grid lacks the array. */
  read(name: string | undefined): Promise<BlockValues | undefined>;
}

/** Nearly all blocks of a structured grid have one size. */
const latticeCells = new LRUCache<string, CellBlock>({
  max: 8,
  memoMethod: (dims) => gridCells(dims.split(',').map(Number) as Vec3),
});

const evenEndsBySize = new Map<number, Uint32Array<ArrayBuffer>>();

/** Where each of `count` lists of one size ends. Blocks share the array. */
function evenEnds(count: number, size: number): NumberArray {
  let ends = evenEndsBySize.get(size);
  if (!ends || ends.length < count) {
    ends = new Uint32Array(2 * count).map((_, list) => (list + 1) * size);
    evenEndsBySize.set(size, ends);
  }
  return ends.subarray(0, count);
}

async function readCells(stored: StoredCells, blobs: BlobSource): Promise<CellBlock> {
  const items = await readNumbers(blobs, stored.items);
  const ends = stored.ends
    ? await readNumbers(blobs, stored.ends)
    : evenEnds(stored.count, items.length / stored.count);
  const streams = stored.faces && {
    items: await readNumbers(blobs, stored.faces.items),
    ends: await readNumbers(blobs, stored.faces.ends),
  };
  return {
    items,
    ends,
    types: typeof stored.types === 'number' ? stored.types : await readNumbers(blobs, stored.types),
    facesOf: streams && ((cell) => facesInStream(listAt(streams, cell), (cause) => new InputError(cause))),
    degrees: stored.degrees && (await readNumbers(blobs, stored.degrees)),
  };
}

/** A brick's own samples, without its header and its apron. */
function decodeBrick({ bricks, arrays }: StoredGrid, brick: NumberArray, { dims }: LatticeBox): NumberArray {
  const all = brick.subarray(BRICK_HEADER_BYTES / brick.BYTES_PER_ELEMENT);
  const samples = copyBox(all, [BRICK_SIDE, BRICK_SIDE, BRICK_SIDE], { first: [1, 1, 1], dims });
  if (arrays[0].holdsColors) {
    return new Uint8Array(3 * samples.length).map((_, at) => samples[Math.floor(at / 3)] >> (8 * (at % 3)));
  }
  const { encoding } = bricks!;
  const isPlain = encoding.offset === 0 && encoding.scale === 1;
  return isPlain ? samples : new Float64Array(samples).map((sample) => decodeSample(sample, encoding));
}

/** Cell borders halfway between the points, so that each point's value fills the space that is nearest to it. */
const bordersBetween = (along: number[]): number[] =>
  along.length < 2 ? along : [along[0], ...along.slice(1).map((next, at) => (along[at] + next) / 2), along.at(-1)!];

function displacePoints(points: Float64Array, { numbers, components }: BlockValues, factor: number): void {
  for (let point = 0; 3 * point < points.length; point++) {
    for (let k = 0; k < components; k++) points[3 * point + k] += factor * numbers[point * components + k];
  }
}

/** Hides the cells with a value that fails a test: their own, or that of any of their points. */
function hideCells(block: Block, values: BlockValues, passes: (value: number) => boolean): void {
  const { items, ends } = block.cells;
  const scalars = toScalars(values.numbers, values.components);
  const fails = new Uint8Array(scalars.length);
  for (let at = 0; at < scalars.length; at++) fails[at] = passes(scalars[at]) ? 0 : 1;
  const flags = (block.flags ??= new Uint8Array(ends.length));
  for (let cell = 0, at = 0; cell < ends.length; cell++) {
    let failed = 0;
    if (values.on === 'cells') failed = fails[cell];
    else for (; at < ends[cell]; at++) failed |= fails[items[at]];
    if (failed) flags[cell] = HIDDEN_CELL;
  }
}

export async function loadBlock(
  grid: StoredGrid,
  stored: StoredBlock,
  { threshold, displace, voxels }: CellFilter,
  blobs: BlobSource,
): Promise<Block> {
  const { shape } = stored;
  const own = grid.axes && axesInBox(grid.axes.along, shape as LatticeBox);
  const along = voxels ? own?.map(bordersBetween) : own;
  const dims = along ? vec3Of((axis) => along[axis].length) : isLattice(shape) ? shape.dims : undefined;
  const block: Block = {
    dims,
    points: along
      ? latticePoints(along, grid.axes!.matrix)
      : new Float64Array(await readNumbers(blobs, stored.points!)),
    cells: dims ? latticeCells.memo(dims.join()) : await readCells(shape as StoredCells, blobs),
    flags: stored.flags && new Uint8Array(await readNumbers(blobs, stored.flags)),
    async read(name) {
      const index = arrayIndex(grid, name);
      if (index < 0) return undefined;
      const { on, components, holdsColors } = grid.arrays[index];
      const raw = await readNumbers(blobs, stored.values[index]);
      const numbers = grid.bricks ? decodeBrick(grid, raw, shape as LatticeBox) : raw;
      return { numbers, on: voxels ? 'cells' : on, components, holdsColors };
    },
  };

  const vectors = displace && (await block.read(displace.array));
  if (vectors) displacePoints(block.points, vectors, displace.scale);
  const tested = threshold && (await block.read(threshold.array));
  if (tested) hideCells(block, tested, (value) => value >= threshold.range[0] && value <= threshold.range[1]);
  else if (voxels && grid.bricks?.labels) {
    const labels = new Set(grid.bricks.labels);
    hideCells(block, (await block.read(''))!, (value) => labels.has(value));
  }
  return block;
}

/** The faces of a polyhedron or a convex point set, which have no fixed shape, as the block's points. */
export const polyhedronFaces = ({ cells, points }: Block, cell: number): ArrayLike<number>[] =>
  cellType(cells, cell) === CellType.polyhedron ? cells.facesOf!(cell) : convexHull(listAt(cells, cell), points);

/** The faces of any other solid, as places in its list of points. Curved faces come as several flat ones. */
export const linearFaces = ({ faces, patches }: CellShape): number[][] | undefined => patches?.flat() ?? faces;

/**
 * Of a higher-order cell that has nodes inside it, such as a hexahedron of 27: the point of the one nearest its middle.
 * VTK lists them last.
 */
export function findInnerPoint({ cells, points }: Block, cell: number, { patches, corners }: CellShape) {
  const members = listAt(cells, cell);
  const firstInner = patches ? Math.max(...patches.flat(2)) + 1 : members.length;
  if (firstInner >= members.length) return undefined;
  const pointAt = (point: number) => vec3Of((axis) => points[3 * point + axis]);
  const middle = scale(Array.from(members.subarray(0, corners), pointAt).reduce(add), 1 / corners);
  const distance = (point: number) => length(subtract(pointAt(point), middle));
  return Array.from(members.subarray(firstInner)).reduce((a, b) => (distance(b) < distance(a) ? b : a));
}
