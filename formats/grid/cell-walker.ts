// Checks the cells of a piece, and goes through them a face at a time.
import { sum } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import { isIndex, outOfRange, type CornerList } from '../writers/mesh-writer.ts';
import { isDrawn, isGap } from './cell-flags.ts';
import { CellType, isKnownCellType, type CellShape } from './cell-shapes.ts';
import { cellShape, cellType, findRunEnd, listAt, listStart, type CellBlock } from './cells.ts';
import { convexHull, HULL_POINTS_MAX } from './convex-hull.ts';
import { InnerFaceFilter } from './inner-face-filter.ts';
import { CELL_FACES_MAX, OuterFaceSet } from './outer-faces.ts';
import { facesInwards } from './winding.ts';

/** Called with the walker's `face` filled. `cell` counts through all the blocks. */
export type FaceVisitor = (kind: CellShape['kind'], cell: number) => void;

/** A solid cell. Its faces hold places in `items`, counted from `start`. */
interface Solid extends Pick<CellShape, 'corners' | 'patches'> {
  faces: number[][];
  items: ArrayLike<number>;
  start: number;
}

/** Consecutive cells of one shape, from `first` up to `end` in their block. */
interface CellRun {
  block: CellBlock;
  shape: CellShape;
  first: number;
  end: number;
  /** How many cells the earlier blocks have. */
  blockStart: number;
}

const isTetrahedron = ({ kind, corners }: CellShape): boolean => corners === 4 && kind === 'solid';

function addToFilter({ block, first, end, blockStart }: CellRun, flags: Uint8Array | undefined, to: InnerFaceFilter) {
  for (let index = first; index < end; index++)
    if (!flags || !isGap(flags[blockStart + index])) to.add(block.items, listStart(block, index));
}

function countDrawn({ first, end, blockStart }: CellRun, flags: Uint8Array | undefined): number {
  let count = end - first;
  for (let index = first; flags && index < end; index++) if (!isDrawn(flags[blockStart + index])) count--;
  return count;
}

export class CellWalker {
  readonly face: CornerList;
  readonly pointCount: number;
  readonly cellCount: number;
  readonly hasSolids: boolean;
  readonly #path: string;
  readonly #blocks: CellBlock[];
  readonly #points: ArrayLike<number>;
  /** Most blocks are one run, which is then measured only once. */
  readonly #firstRunEnds: number[] = [];
  #cell = 0;

  /** It refuses cells that are of an unknown type, or whose offsets or points are out of range. */
  constructor(path: string, blocks: CellBlock[], points: ArrayLike<number>, face: CornerList) {
    this.face = face;
    this.pointCount = points.length / 3;
    this.cellCount = sum(blocks.map(({ ends }) => ends.length));
    this.#path = path;
    this.#blocks = blocks;
    this.#points = points;
    let hasSolids = false;
    this.#forEachRun((run) => {
      this.#check(run);
      hasSolids ||= run.shape.kind === 'solid';
    });
    this.hasSolids = hasSolids;
  }

  error(cause: string): InputError {
    return new InputError(`${this.#path}: cell ${this.#cell}: ${cause}`);
  }

  /** Visits every face of every cell. Higher-order faces come as several linear ones. */
  walk(visit: FaceVisitor): void {
    this.#forEachRun(({ block, shape, first, end }) => {
      for (let index = first; index < end; index++, this.#cell++) {
        if (shape.kind !== 'solid') this.#visitFlatCell(block, index, shape, visit);
        else {
          const solid = this.#solidAt(block, index, shape);
          for (let face = 0; face < solid.faces.length; face++) this.#visitSolidFace(solid, face, false, visit);
        }
      }
    });
  }

  /**
   * Visits the cells that are not solid, and the faces that only one solid has, which it winds outwards whichever way
   * the cell is wound. Returns the number of solid cells. `flags` are those of `readCellFlags`.
   */
  walkBoundary(flags: Uint8Array | undefined, visit: FaceVisitor): number {
    const outer = this.hasSolids ? this.#findOuterFaces(flags) : new Float64Array();
    let next = 0;
    let solidCount = 0;
    this.#forEachRun((run) => {
      if (run.shape.kind !== 'solid') return this.#visitFlatCells(run, flags, visit);
      solidCount += countDrawn(run, flags);
      next = this.#visitOuterFaces(run, outer, next, flags, visit);
    });
    return solidCount;
  }

  #visitFlatCells({ block, shape, first, end }: CellRun, flags: Uint8Array | undefined, visit: FaceVisitor): void {
    for (let index = first; index < end; index++, this.#cell++)
      if (!flags || isDrawn(flags[this.#cell])) this.#visitFlatCell(block, index, shape, visit);
  }

  /** Visits the faces in `outer` from `next` on, as far as they belong to the run. Returns where it stopped. */
  #visitOuterFaces(run: CellRun, outer: Float64Array, next: number, flags: Uint8Array | undefined, visit: FaceVisitor) {
    const { block, shape, end, blockStart } = run;
    let solid: Solid | undefined;
    for (; next < outer.length && outer[next] < (blockStart + end) * CELL_FACES_MAX; next++) {
      const cell = Math.floor(outer[next] / CELL_FACES_MAX);
      if (flags && !isDrawn(flags[cell])) continue;
      if (!solid || cell !== this.#cell) solid = this.#solidAt(block, (this.#cell = cell) - blockStart, shape);
      const face = outer[next] - cell * CELL_FACES_MAX;
      const isReversed = facesInwards(this.#points, solid.items, solid.start, solid.corners, solid.faces[face]);
      this.#visitSolidFace(solid, face, isReversed, visit);
    }
    return next;
  }

  /** Each call starts with `#cell` at the run's first cell. A run's shape is valid only once it has been checked. */
  #forEachRun(visit: (run: CellRun) => void): void {
    let blockStart = 0;
    for (const [number, block] of this.#blocks.entries()) {
      for (let first = 0, end = 0; first < block.ends.length; first = end) {
        end = first === 0 ? (this.#firstRunEnds[number] ??= findRunEnd(block, 0)) : findRunEnd(block, first);
        this.#cell = blockStart + first;
        visit({ block, shape: cellShape(block, first) as CellShape, first, end, blockStart });
      }
      blockStart += block.ends.length;
    }
  }

  #check({ block, shape, first, end }: CellRun): void {
    const { items, ends } = block;
    const type = cellType(block, first);
    const start = listStart(block, first);
    const size = ends[first] - start;
    if (size < 0 || !isIndex(ends[first], items.length + 1)) {
      throw this.error(`its offset ${ends[first]} is out of order or out of range`);
    }
    if (shape === undefined) {
      const cause = isKnownCellType(type) ? `cannot have ${size} points` : 'is not read';
      throw this.error(`the cell type ${type} ${cause}`);
    }
    // A polyhedron's points are those of its faces, which are checked as they are used.
    if (type !== CellType.polyhedron) this.#checkPoints(items, start, ends[end - 1], size);
  }

  /** Checks the points of consecutive cells, which have `size` each. */
  #checkPoints(items: ArrayLike<number>, start: number, end: number, size = end - start): void {
    const { pointCount } = this;
    let at = start;
    while (at < end && isIndex(items[at], pointCount)) at++;
    if (at === end) return;
    this.#cell += Math.floor((at - start) / size);
    throw this.error(outOfRange(items[at], pointCount, 'points'));
  }

  #findOuterFaces(flags: Uint8Array | undefined): Float64Array {
    const outer = new OuterFaceSet(Math.max(this.cellCount, this.pointCount));
    const filter = new InnerFaceFilter(this.pointCount);
    this.#forEachRun((run) => isTetrahedron(run.shape) && addToFilter(run, flags, filter));
    this.#forEachRun((run) => run.shape.kind === 'solid' && this.#addSolids(run, flags, filter, outer));
    return outer.finish();
  }

  #addSolids(run: CellRun, flags: Uint8Array | undefined, filter: InnerFaceFilter, outer: OuterFaceSet): void {
    const { block, shape, first, end } = run;
    const { corners, faces } = shape;
    const isFiltered = isTetrahedron(shape);
    for (let index = first; index < end; index++, this.#cell++) {
      if (flags && isGap(flags[this.#cell])) continue;
      if (faces) {
        const start = listStart(block, index);
        const wanted = isFiltered ? filter.findCandidates(block.items, start, faces) : ~0;
        if (wanted !== 0) outer.addCell(this.#cell, block.items, start, corners, faces, wanted);
      } else {
        const solid = this.#solidAt(block, index, shape);
        outer.addCell(this.#cell, solid.items, 0, solid.corners, solid.faces);
      }
    }
  }

  #solidAt(block: CellBlock, index: number, { faces, corners, patches }: CellShape): Solid {
    if (faces) return { faces, corners, patches, items: block.items, start: listStart(block, index) };
    const items: number[] = [];
    const places = this.#polyhedronFaces(block, index).map((face) =>
      Array.from(face, (point) => items.push(point) - 1),
    );
    if (places.length > CELL_FACES_MAX) throw this.error(`a polyhedron may have at most ${CELL_FACES_MAX} faces`);
    this.#checkPoints(items, 0, items.length);
    return { faces: places, corners: items.length, items, start: 0 };
  }

  #polyhedronFaces(block: CellBlock, index: number): ArrayLike<number>[] {
    if (cellType(block, index) === CellType.convexPointSet) {
      const members = listAt(block, index);
      if (members.length <= HULL_POINTS_MAX) return convexHull(members, this.#points);
      throw this.error(`a convex point set has ${members.length} points, and the most is ${HULL_POINTS_MAX}`);
    }
    if (block.facesOf === undefined) throw this.error('it is a polyhedron, but the file has no faces');
    return block.facesOf(index);
  }

  #visitFlatCell(block: CellBlock, index: number, { kind, faces, patches }: CellShape, visit: FaceVisitor): void {
    const { face } = this;
    const { items } = block;
    const start = listStart(block, index);
    if (faces) {
      for (const places of patches?.[0] ?? faces) {
        face.count = 0;
        for (const place of places) face.add(items[start + place]);
        visit(kind, this.#cell);
      }
    } else if (kind !== 'empty') {
      face.count = 0;
      for (let at = start; at < block.ends[index]; at++) face.add(items[at]);
      visit(kind, this.#cell);
    }
  }

  #visitSolidFace({ items, start, faces, patches }: Solid, number: number, isReversed: boolean, visit: FaceVisitor) {
    for (const places of patches?.[number] ?? [faces[number]]) {
      // A collapsed edge repeats a point, which is left out.
      this.face.count = 0;
      let previous = items[start + places[isReversed ? 0 : places.length - 1]];
      for (let k = 0; k < places.length; k++) {
        const point = items[start + places[isReversed ? places.length - 1 - k : k]];
        if (point !== previous) this.face.add((previous = point));
      }
      if (this.face.count >= 3) visit('solid', this.#cell);
    }
  }
}
