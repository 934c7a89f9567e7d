// Sorts the cells of an unstructured piece into blocks, each of which numbers its own points.
import { InputError } from '../../common/errors.ts';
import { readCellFlags, readHiddenPoints } from '../../formats/grid/cell-flags.ts';
import { CellType } from '../../formats/grid/cell-shapes.ts';
import { CellWalker } from '../../formats/grid/cell-walker.ts';
import { cellType, listStart, type CellBlock } from '../../formats/grid/cells.ts';
import { readAll, type MeshPiece } from '../../formats/grid/dataset.ts';
import { allocateLike, type NumberArray } from '../../formats/io/numbers.ts';
import { CornerList, isIndex, outOfRange } from '../../formats/writers/mesh-writer.ts';
import type { BuildContext } from '../pages/context.ts';
import { compactGroups } from '../pages/median-split.ts';
import type { ValueRangeFinder } from '../value-range.ts';
import { CELLS_PER_BLOCK, measureBounds, writeNumbers, writeValues } from './stored-grid.ts';
import type { StoredBlock, StoredCells, StoredGrid } from './stored-grid.ts';

/** The share of the time that the cells take. The arrays take the rest. */
const CELLS_SHARE = 0.7;
const NONE = -1;

/** Particle codes often write points and no cells. */
function vertexCells(count: number): CellBlock {
  const items = new Uint32Array(count).map((_, point) => point);
  return { items, ends: items.map((point) => point + 1), types: CellType.vertex };
}

/** For each point, the number of its leaf in a k-d tree with `leafCount` leaves. */
function groupPoints(points: NumberArray, leafCount: number): Int32Array {
  const leaves = new Int32Array(points.length / 3);
  if (leafCount < 2) return leaves;
  const [offsets, { min }] = [new Float32Array(4 * leaves.length), measureBounds(points)];
  for (let point = 0; point < leaves.length; point++) {
    for (let axis = 0; axis < 3; axis++) offsets[4 * point + axis] = points[3 * point + axis] - min[axis] || 0;
  }
  compactGroups(offsets, Math.max(leaves.length / leafCount, 1)).forEach((group, leaf) => {
    for (let at = 0; at < group.length; at++) leaves[group[at]] = leaf;
  });
  return leaves;
}

/** The numbers of the cells of each block, rising. A cell goes with its first point, and one with flags is left out. */
function groupCells(lists: CellBlock[], points: NumberArray, cellCount: number, flags?: Uint8Array): Uint32Array[] {
  const leafCount = Math.ceil(cellCount / CELLS_PER_BLOCK);
  const [leafOfPoint, leafOfCell] = [groupPoints(points, leafCount), new Int32Array(cellCount).fill(NONE)];
  const sizes = new Uint32Array(leafCount + 1);
  let cell = 0;
  for (const list of lists) {
    for (let index = 0, start = 0; index < list.ends.length; start = list.ends[index++], cell++) {
      if (start === list.ends[index] || flags?.[cell]) continue;
      const first = cellType(list, index) === CellType.polyhedron ? list.facesOf?.(index)[0]?.[0] : list.items[start];
      sizes[(leafOfCell[cell] = leafOfPoint[first ?? 0] ?? 0)]++;
    }
  }
  const groups = Array.from(sizes, (size) => new Uint32Array(size));
  for (cell = cellCount - 1; cell >= 0; cell--) {
    if (leafOfCell[cell] !== NONE) groups[leafOfCell[cell]][--sizes[leafOfCell[cell]]] = cell;
  }
  return groups.filter(({ length }) => length > 0);
}

function pickTuples(numbers: NumberArray, tuples: Uint32Array, components: number): NumberArray {
  const picked = allocateLike(numbers, tuples.length * components);
  for (let at = 0, to = 0; at < tuples.length; at++) {
    for (let k = 0, from = tuples[at] * components; k < components; k++) picked[to++] = numbers[from + k];
  }
  return picked;
}

/** Copies cells out of a piece, a block at a time, and numbers each block's points from 0. */
class CellCopier {
  readonly #path: string;
  readonly #lists: CellBlock[];
  readonly #newNumbers: Int32Array;
  #used: number[] = [];
  #items = new Uint32Array(1024);

  constructor(path: string, lists: CellBlock[], pointCount: number) {
    this.#path = path;
    this.#lists = lists;
    this.#newNumbers = new Int32Array(pointCount).fill(NONE);
  }

  /** `usedPoints` has the piece's number of each of the block's points. */
  store(members: Uint32Array, context: BuildContext): { shape: StoredCells; usedPoints: Uint32Array } {
    const [lists, count] = [this.#lists, members.length];
    const [ends, faceEnds, types] = [new Uint32Array(count), new Uint32Array(count), new Uint8Array(count)];
    const degrees = lists.some((list) => list.degrees) ? new Uint8Array(3 * count) : undefined;
    const faces: number[] = [];
    let isUniform = true;
    for (let at = 0, number = 0, firstCell = 0, filled = 0; at < count; at++) {
      while (members[at] - firstCell >= lists[number].ends.length) firstCell += lists[number++].ends.length;
      const list = lists[number];
      const index = members[at] - firstCell;
      types[at] = cellType(list, index);
      if (types[at] === CellType.polyhedron) {
        const points = this.#copyFaces(list.facesOf?.(index), members[at], faces);
        filled = this.#copyPoints(points, 0, points.length, filled);
      } else filled = this.#copyPoints(list.items, listStart(list, index), list.ends[index], filled);
      if (list.degrees) degrees?.set(list.degrees.subarray(3 * index, 3 * index + 3), 3 * at);
      ends[at] = filled;
      faceEnds[at] = faces.length;
      isUniform &&= types[at] === types[0] && filled === (at + 1) * ends[0];
    }
    const usedPoints = new Uint32Array(this.#used.splice(0));
    for (const point of usedPoints) this.#newNumbers[point] = NONE;

    const items = this.#items.subarray(0, ends[count - 1]);
    const write = (numbers: NumberArray) => writeNumbers(context, numbers);
    const shape = {
      count,
      items: write(usedPoints.length <= 2 ** 16 ? new Uint16Array(items) : items),
      ends: isUniform ? undefined : write(ends),
      types: isUniform ? types[0] : write(types),
      faces: faces.length > 0 ? { items: write(new Uint32Array(faces)), ends: write(faceEnds) } : undefined,
      degrees: degrees && write(degrees),
    };
    return { shape, usedPoints };
  }

  #renumber(point: number): number {
    const known = this.#newNumbers[point];
    return known === NONE ? (this.#newNumbers[point] = this.#used.push(point) - 1) : known;
  }

  #copyPoints(points: ArrayLike<number>, start: number, end: number, filled: number): number {
    if (filled + end - start > this.#items.length) {
      const shorter = this.#items;
      (this.#items = new Uint32Array(2 * (filled + end - start))).set(shorter);
    }
    for (let at = start; at < end; at++) this.#items[filled++] = this.#renumber(points[at]);
    return filled;
  }

  /** Adds a polyhedron's faces to `stream`, and returns its distinct points. */
  #copyFaces(faces: NumberArray[] | undefined, cell: number, stream: number[]): number[] {
    const refuse = (cause: string) => new InputError(`${this.#path}: cell ${cell}: ${cause}`);
    if (!faces) throw refuse('it is a polyhedron, but the file has no faces');
    const [points, pointCount] = [new Set<number>(), this.#newNumbers.length];
    stream.push(faces.length);
    for (const face of faces) {
      stream.push(face.length);
      for (const point of face) {
        if (!isIndex(point, pointCount)) throw refuse(outOfRange(point, pointCount, 'points'));
        stream.push(this.#renumber(point));
        points.add(point);
      }
    }
    return [...points];
  }
}

export async function storeUnstructured(
  piece: MeshPiece,
  finders: ValueRangeFinder[],
  context: BuildContext,
): Promise<Pick<StoredGrid, 'blocks' | 'hasSolids'>> {
  const [points, given] = [await piece.points(), await piece.cells()];
  // Making a walker checks the cells.
  const { pointCount, cellCount, hasSolids } = new CellWalker(piece.path, given, points, new CornerList(1));
  const lists = cellCount > 0 ? given : [vertexCells(pointCount)];
  const flags = await (cellCount > 0
    ? readCellFlags(piece, { blocks: lists, pointCount })
    : readHiddenPoints(piece, pointCount));
  const groups = groupCells(lists, points, cellCount || pointCount, flags);

  const copier = new CellCopier(piece.path, lists, pointCount);
  const pointsOfBlocks: Uint32Array[] = [];
  const blocks = groups.map((members, done): StoredBlock => {
    context.progress((CELLS_SHARE * done) / groups.length);
    const { shape, usedPoints } = copier.store(members, context);
    const own = pickTuples(points, usedPoints, 3);
    pointsOfBlocks.push(usedPoints);
    return { shape, points: writeNumbers(context, own), bounds: measureBounds(own), values: [] };
  });

  for (const [index, field] of piece.fields.entries()) {
    const { on, components } = field;
    const all = await readAll(field, components * (on === 'points' ? pointCount : cellCount));
    for (const [number, { values }] of blocks.entries()) {
      const own = pickTuples(all, (on === 'points' ? pointsOfBlocks : groups)[number], components);
      values.push(writeValues(context, own, components, finders[index]));
    }
    context.progress(CELLS_SHARE + ((1 - CELLS_SHARE) * (index + 1)) / piece.fields.length);
  }
  return { blocks, hasSolids };
}
