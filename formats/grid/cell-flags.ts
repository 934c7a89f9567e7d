// Which cells of a piece are ghosts or hidden. Readers say so in VTK's ghost arrays, whatever their format.
import type { Vec3 } from '../../common/geometry.ts';
import type { NumberArray } from '../io/numbers.ts';
import { countSamples } from '../writers/volume-writer.ts';
import { CellType } from './cell-shapes.ts';
import { cellType, listAt, type CellBlock } from './cells.ts';
import { fieldIn, GHOST_ARRAY, readAll, type GridPiece, type MeshPiece, type StoredField } from './dataset.ts';
import { cellCornerOffsets, latticeCellDims, latticeDims } from './lattice.ts';

/** A copy of a cell that another piece draws. */
export const GHOST_CELL = 1;
/** Blanked, or replaced by finer cells. */
export const HIDDEN_CELL = 2;
/** Set as well as `HIDDEN_CELL` where finer cells take the cell's place. */
const REFINED_CELL = 4;

/** The bits of `GHOST_ARRAY`. */
export const GhostType = { duplicateCell: 1, refinedCell: 8, hiddenCell: 32, hiddenPoint: 2 } as const;

/** Older VTK files, and VisIt's, mark a ghost cell by any value but 0. */
const OLD_GHOST_ARRAYS = ['vtkGhostLevels', 'avtGhostZones'];

export const isDrawn = (flags: number): boolean => flags === 0;

/** Whether a cell leaves a gap, so that its neighbours' faces show. */
export const isGap = (flags: number): boolean => (flags & (HIDDEN_CELL | REFINED_CELL)) === HIDDEN_CELL;

const findMarks = (piece: GridPiece, name: string, on: StoredField['on']) =>
  fieldIn(piece, { name, on, components: 1 });

/** 1 for each blanked point; undefined if there is none. */
export async function readHiddenPoints(piece: GridPiece, pointCount: number): Promise<Uint8Array | undefined> {
  const field = findMarks(piece, GHOST_ARRAY, 'points');
  const marks = field && new Uint8Array(await readAll(field, pointCount));
  const hidden = marks?.map((mark) => (mark & GhostType.hiddenPoint ? 1 : 0));
  return hidden?.includes(1) ? hidden : undefined;
}

function hideLatticeCells(flags: Uint8Array, hiddenPoints: Uint8Array, dims: Vec3): void {
  const [[width, height], offsets] = [latticeCellDims(dims), cellCornerOffsets(dims)];
  for (let cell = 0; cell < flags.length; cell++) {
    const row = Math.floor(cell / width);
    const first = (cell % width) + dims[0] * ((row % height) + dims[1] * Math.floor(row / height));
    for (const offset of offsets) if (hiddenPoints[first + offset]) flags[cell] |= HIDDEN_CELL;
  }
}

function hideCells(flags: Uint8Array, hiddenPoints: Uint8Array, blocks: CellBlock[]): void {
  const usesHidden = (points: NumberArray) => points.some((point) => hiddenPoints[point]);
  let cell = 0;
  for (const block of blocks) {
    for (let index = 0; index < block.ends.length; index++, cell++) {
      const faces = cellType(block, index) === CellType.polyhedron ? block.facesOf?.(index) : undefined;
      if ((faces ?? [listAt(block, index)]).some(usesHidden)) flags[cell] |= HIDDEN_CELL;
    }
  }
}

/** What the flags of an unstructured piece depend on. */
export interface LoadedCells {
  blocks: CellBlock[];
  pointCount: number;
}

const loadCells = async (piece: MeshPiece): Promise<LoadedCells> => ({
  pointCount: (await piece.points()).length / 3,
  blocks: await piece.cells(),
});

/** Flags for each cell, or undefined if no cell has any. A caller that has read the cells passes them. */
export async function readCellFlags(piece: GridPiece, loaded?: LoadedCells): Promise<Uint8Array | undefined> {
  if (!piece.fields.some(({ name }) => name === GHOST_ARRAY || OLD_GHOST_ARRAYS.includes(name))) return undefined;
  const dims = latticeDims(piece);
  const { blocks, pointCount } = dims
    ? { blocks: [], pointCount: countSamples(dims) }
    : (loaded ?? (await loadCells(piece as MeshPiece)));
  const count = dims ? countSamples(latticeCellDims(dims)) : blocks.reduce((sum, { ends }) => sum + ends.length, 0);

  const flags = new Uint8Array(count);
  for (const name of [GHOST_ARRAY, ...OLD_GHOST_ARRAYS]) {
    const field = findMarks(piece, name, 'cells');
    const marks = field ? await readAll(field, count) : [];
    for (let cell = 0; cell < marks.length; cell++) {
      const mark = name === GHOST_ARRAY ? marks[cell] : marks[cell] && GhostType.duplicateCell;
      if (mark & GhostType.duplicateCell) flags[cell] |= GHOST_CELL;
      if (mark & GhostType.hiddenCell) flags[cell] |= HIDDEN_CELL;
      else if (mark & GhostType.refinedCell) flags[cell] |= HIDDEN_CELL | REFINED_CELL;
    }
  }
  const hiddenPoints = await readHiddenPoints(piece, pointCount);
  if (hiddenPoints && dims) hideLatticeCells(flags, hiddenPoints, dims);
  else if (hiddenPoints) hideCells(flags, hiddenPoints, blocks);
  return flags.every(isDrawn) ? undefined : flags;
}
