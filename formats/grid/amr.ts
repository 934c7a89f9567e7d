// Overlapping adaptive mesh refinement (AMR). Coarse cells are stored under finer boxes too, and must not count twice.
import { InputError } from '../../common/errors.ts';
import { AXES, vec3Of, type Vec3 } from '../../common/geometry.ts';
import { countSamples } from '../writers/volume-writer.ts';
import { GhostType } from './cell-flags.ts';
import { fieldIn, GHOST_ARRAY, readAll, type GridPiece, type IndexExtent } from './dataset.ts';
import { latticeCellDims, latticeDims } from './lattice.ts';

export interface AmrLevel {
  /** The first and last cell of each box, in this level's indices. */
  boxes: IndexExtent[];
  /** How many cells of the next level lie along one of this level's, on each axis. */
  ratio: Vec3;
}

/** What reading one box needs to know of the others. */
export interface AmrPlacement {
  box: IndexExtent;
  /** The parts of it that the next level covers, in that level's indices. They may end in the middle of its cells. */
  covered: IndexExtent[];
  ratio: Vec3;
  innerSides: boolean[];
}

/** `bounds` is the first and last cell on x, then on y and z. A flat axis may have its last cell before its first. */
export const toAmrBox = (bounds: ArrayLike<number>): IndexExtent => ({
  first: vec3Of((k) => bounds[2 * k]),
  last: vec3Of((k) => Math.max(bounds[2 * k], bounds[2 * k + 1])),
});

export const refinementRatio = (coarse: number[], fine: number[] = coarse): Vec3 =>
  vec3Of((k) => Math.round(coarse[k] / fine[k]) || 1);

const countCells = ({ first, last }: IndexExtent): Vec3 => vec3Of((k) => Math.max(0, last[k] - first[k] + 1));

const intersect = (a: IndexExtent, b: IndexExtent): IndexExtent => ({
  first: vec3Of((k) => Math.max(a.first[k], b.first[k])),
  last: vec3Of((k) => Math.min(a.last[k], b.last[k])),
});

const overlaps = (a: IndexExtent, b: IndexExtent): boolean =>
  AXES.every((k) => a.first[k] <= b.last[k] && b.first[k] <= a.last[k]);

/** Whether the layer of cells beyond a side of a box lies within the coarsest level, which is `scale` times coarser. */
function isInnerSide({ first, last }: IndexExtent, side: number, scale: Vec3, coarsest: IndexExtent[]): boolean {
  const axis = side >> 1;
  const beyond = side & 1 ? last[axis] + 1 : first[axis] - 1;
  const coarsen = (corner: Vec3) => vec3Of((k) => Math.floor((k === axis ? beyond : corner[k]) / scale[k]));
  const layer = { first: coarsen(first), last: coarsen(last) };
  const parts = coarsest.filter((box) => overlaps(box, layer)).map((box) => intersect(box, layer));
  return parts.reduce((sum, part) => sum + countSamples(countCells(part)), 0) >= countSamples(countCells(layer));
}

/** For each box of each level, coarsest first. */
export function placeAmrBoxes(levels: AmrLevel[]): AmrPlacement[][] {
  const isFlat = AXES.map((k) => levels.every(({ boxes }) => boxes.every(({ first, last }) => first[k] === last[k])));
  let scale: Vec3 = [1, 1, 1];
  return levels.map(({ boxes, ratio: given }, level) => {
    const ratio = vec3Of((k) => (isFlat[k] ? 1 : given[k]));
    const finer = levels[level + 1]?.boxes ?? [];
    const findCovered = ({ first, last }: IndexExtent): IndexExtent[] => {
      const refined = { first: vec3Of((k) => first[k] * ratio[k]), last: vec3Of((k) => (last[k] + 1) * ratio[k] - 1) };
      return finer.filter((other) => overlaps(refined, other)).map((other) => intersect(refined, other));
    };
    const placements = boxes.map((box) => ({
      box,
      covered: findCovered(box),
      ratio,
      innerSides: Array.from(
        { length: 6 },
        (_, side) => !isFlat[side >> 1] && isInnerSide(box, side, scale, levels[0].boxes),
      ),
    }));
    scale = vec3Of((k) => scale[k] * ratio[k]);
    return placements;
  });
}

function forEachCell({ first, last }: IndexExtent, visit: (x: number, y: number, z: number) => void): void {
  for (let z = first[2]; z <= last[2]; z++) {
    for (let y = first[1]; y <= last[1]; y++) for (let x = first[0]; x <= last[0]; x++) visit(x, y, z);
  }
}

/** Marks the covered cells of a box's grid, and as ghosts any layers of cells that the grid has around the box. */
export function withAmrBlanking(piece: GridPiece, { box, covered, ratio, innerSides }: AmrPlacement): GridPiece {
  const [sizes, boxSizes] = [latticeCellDims(latticeDims(piece) ?? [0, 0, 0]), countCells(box)];
  const margin = vec3Of((k) => (sizes[k] - boxSizes[k]) / 2);
  if (!margin.every((layers) => Number.isInteger(layers) && layers >= 0)) {
    throw new InputError(
      `${piece.path}: it has ${sizes.join(' x ')} cells, but its AMR box has ${boxSizes.join(' x ')}`,
    );
  }
  const shift = vec3Of((k) => margin[k] - box.first[k]);
  const like = { name: GHOST_ARRAY, on: 'cells', components: 1 } as const;
  const stored = fieldIn(piece, like);
  async function* read(count: number) {
    const marks = stored ? new Uint8Array(await readAll(stored, count)) : new Uint8Array(count);
    const cellAt = (x: number, y: number, z: number) =>
      x + shift[0] + sizes[0] * (y + shift[1] + sizes[1] * (z + shift[2]));
    for (let cell = 0; cell < count; cell++) marks[cell] |= GhostType.duplicateCell;
    forEachCell(box, (x, y, z) => (marks[cellAt(x, y, z)] &= ~GhostType.duplicateCell));

    // Several fine boxes may cover one cell between them, so the fine cells in each are counted.
    const fineCounts = new Uint32Array(count);
    for (const { first, last } of covered) {
      const [from, to] = [first, last].map((corner) => vec3Of((k) => Math.floor(corner[k] / ratio[k])));
      const along = (k: number, index: number) =>
        Math.min(last[k] + 1, (index + 1) * ratio[k]) - Math.max(first[k], index * ratio[k]);
      forEachCell(
        { first: from, last: to },
        (x, y, z) => (fineCounts[cellAt(x, y, z)] += along(0, x) * along(1, y) * along(2, z)),
      );
    }
    const whole = countSamples(ratio);
    yield marks.map((mark, cell) =>
      fineCounts[cell] < whole ? mark : (mark & ~GhostType.hiddenCell) | GhostType.refinedCell,
    );
  }
  const fields = piece.fields.filter((field) => field !== stored);
  return { ...piece, innerSides, fields: [...fields, { ...like, type: 'uint8', read }] };
}
