// Checks the cells of a piece, and goes through them a face at a time.
import { InputError } from '../../common/errors.ts';
import { isIndex, outOfRange, type CornerList } from '../writers/mesh-writer.ts';
import { isDrawn, isGap } from './cell-flags.ts';
import { CellType, isKnownCellType, type CellShape } from './cell-shapes.ts';
import { cellShape, cellType, listAt, listStart, type CellBlock } from './cells.ts';
import { convexHull, HULL_POINTS_MAX } from './convex-hull.ts';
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

export class CellWalker {
  readonly face: CornerList;
  readonly pointCount: number;
  readonly cellCount: number;
  readonly hasSolids: boolean;
  readonly #path: string;
  readonly #blocks: CellBlock[];
  readonly #points: ArrayLike<number>;
  #cell = 0;

  /** It refuses cells that are of an unknown type, or whose offsets or points are out of range. */
  constructor(path: string, blocks: CellBlock[], points: ArrayLike<number>, face: CornerList) {
    this.face = face;
    this.pointCount = points.length / 3;
    this.#path = path;
    this.#blocks = blocks;
    this.#points = points;
    this.hasSolids = blocks.map((block) => this.#check(block)).includes(true);
    this.cellCount = this.#cell;
  }

  error(cause: string): InputError {
    return new InputError(`${this.#path}: cell ${this.#cell}: ${cause}`);
  }

  /** Visits every face of every cell. Higher-order faces come as several linear ones. */
  walk(visit: FaceVisitor): void {
    this.#cell = 0;
    for (const block of this.#blocks) {
      for (let index = 0; index < block.ends.length; index++, this.#cell++) {
        const shape = cellShape(block, index) as CellShape;
        if (shape.kind !== 'solid') this.#visitFlatCell(block, index, shape, visit);
        else {
          const solid = this.#solidAt(block, index, shape);
          for (let face = 0; face < solid.faces.length; face++) this.#visitSolidFace(solid, face, false, visit);
        }
      }
    }
  }

  /**
   * Visits the cells that are not solid, and the faces that only one solid has, which it winds outwards whichever way
   * the cell is wound. Returns the number of solid cells. `flags` are those of `readCellFlags`.
   */
  walkBoundary(flags: Uint8Array | undefined, visit: FaceVisitor): number {
    const outer = this.hasSolids ? this.#findOuterFaces(flags) : [];
    let next = 0;
    let solidCount = 0;
    this.#cell = 0;
    for (const block of this.#blocks) {
      for (let index = 0; index < block.ends.length; index++, this.#cell++) {
        const shape = cellShape(block, index) as CellShape;
        const first = next;
        while (next < outer.length && outer[next] < (this.#cell + 1) * CELL_FACES_MAX) next++;
        if (flags && !isDrawn(flags[this.#cell])) continue;
        if (shape.kind === 'solid') solidCount++;
        else this.#visitFlatCell(block, index, shape, visit);
        if (next === first) continue;
        const solid = this.#solidAt(block, index, shape);
        for (let at = first; at < next; at++) {
          const face = outer[at] % CELL_FACES_MAX;
          const isReversed = facesInwards(this.#points, solid.items, solid.start, solid.corners, solid.faces[face]);
          this.#visitSolidFace(solid, face, isReversed, visit);
        }
      }
    }
    return solidCount;
  }

  /** Returns whether any of the block's cells is solid. */
  #check(block: CellBlock): boolean {
    const { items, ends } = block;
    let hasSolids = false;
    for (let index = 0, start = 0; index < ends.length; start = ends[index++], this.#cell++) {
      const end = ends[index];
      const type = cellType(block, index);
      if (end < start || !isIndex(end, items.length + 1)) {
        throw this.error(`its offset ${end} is out of order or out of range`);
      }
      const shape = cellShape(block, index);
      if (shape === undefined) {
        const cause = isKnownCellType(type) ? `cannot have ${end - start} points` : 'is not read';
        throw this.error(`the cell type ${type} ${cause}`);
      }
      hasSolids ||= shape.kind === 'solid';
      // A polyhedron's points are those of its faces, which are checked as they are used.
      if (type !== CellType.polyhedron) this.#checkPoints(items, start, end);
    }
    return hasSolids;
  }

  #checkPoints(items: ArrayLike<number>, start: number, end: number): void {
    const { pointCount } = this;
    for (let at = start; at < end; at++) {
      if (!isIndex(items[at], pointCount)) throw this.error(outOfRange(items[at], pointCount, 'points'));
    }
  }

  #findOuterFaces(flags: Uint8Array | undefined): Float64Array {
    const outer = new OuterFaceSet(Math.max(this.cellCount, this.pointCount));
    this.#cell = 0;
    for (const block of this.#blocks) {
      for (let index = 0; index < block.ends.length; index++, this.#cell++) {
        const shape = cellShape(block, index) as CellShape;
        if (shape.kind !== 'solid' || (flags && isGap(flags[this.#cell]))) continue;
        if (shape.faces) outer.addCell(this.#cell, block.items, listStart(block, index), shape.corners, shape.faces);
        else {
          const { items, corners, faces } = this.#solidAt(block, index, shape);
          outer.addCell(this.#cell, items, 0, corners, faces);
        }
      }
    }
    return outer.finish();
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
