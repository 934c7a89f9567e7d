// Goes through the cells of a piece, a face at a time, and checks them on the way.
import { InputError } from '../../common/errors.ts';
import { isIndex, outOfRange, type CornerList } from '../writers/mesh-writer.ts';
import type { NumberArray } from '../io/numbers.ts';
import { cornersAmong, SHAPES, type CellBlock, type CellShape } from './cells.ts';

/** Called with the walker's `face` filled. `cell` counts through all the blocks. */
export type FaceVisitor = (kind: CellShape['kind'], cell: number) => void;

export class CellWalker {
  readonly face: CornerList;
  readonly pointCount: number;
  readonly cellCount: number;
  readonly hasSolids: boolean;
  readonly #path: string;
  readonly #blocks: CellBlock[];
  #cell = 0;

  constructor(path: string, blocks: CellBlock[], pointCount: number, face: CornerList) {
    this.face = face;
    this.pointCount = pointCount;
    this.cellCount = blocks.reduce((sum, { ends }) => sum + ends.length, 0);
    this.hasSolids = blocks.some(({ types }) => (typeof types === 'number' ? [types] : types).some(isSolid));
    this.#path = path;
    this.#blocks = blocks;
  }

  error(cause: string): InputError {
    return new InputError(`${this.#path}: cell ${this.#cell}: ${cause}`);
  }

  walk(visit: FaceVisitor): void {
    this.#cell = 0;
    for (const block of this.#blocks) {
      for (let index = 0; index < block.ends.length; index++, this.#cell++) this.#visitCell(block, index, visit);
    }
  }

  #visitCell({ items, ends, types, facesOf }: CellBlock, index: number, visit: FaceVisitor): void {
    const type = typeof types === 'number' ? types : types[index];
    const start = index > 0 ? ends[index - 1] : 0;
    const end = ends[index];
    if (!(start <= end && end <= items.length)) throw this.error(`its offset ${end} is out of order or out of range`);
    const shape = SHAPES.get(type);
    if (shape === undefined) throw this.error(`the cell type ${type} is not read`);
    const { kind, faces } = shape;
    if (faces) {
      for (const places of faces) {
        this.face.count = 0;
        for (const place of places) {
          if (start + place >= end) throw this.error(`${end - start} points are too few for the cell type ${type}`);
          this.#add(items[start + place], kind);
        }
        this.#finish(kind, visit);
      }
    } else if (kind === 'solid') {
      if (facesOf === undefined) throw this.error('it is a polyhedron, but the file has no faces');
      for (const points of facesOf(index)) this.#visitRun(points, 0, points.length, kind, visit);
    } else if (kind !== 'empty') this.#visitRun(items, start, start + cornersAmong(type, end - start), kind, visit);
  }

  #visitRun(points: NumberArray, start: number, end: number, kind: CellShape['kind'], visit: FaceVisitor): void {
    this.face.count = 0;
    for (let at = start; at < end; at++) this.#add(points[at], kind);
    this.#finish(kind, visit);
  }

  /** Solvers store wedges and pyramids as hexahedra with repeated points, which must match their true neighbours. */
  #add(point: number, kind: CellShape['kind']): void {
    const { face } = this;
    if (!isIndex(point, this.pointCount)) throw this.error(outOfRange(point, this.pointCount, 'points'));
    if (kind !== 'solid' || face.count === 0 || face.indices[face.count - 1] !== point) face.add(point);
  }

  #finish(kind: CellShape['kind'], visit: FaceVisitor): void {
    const { face } = this;
    if (kind === 'solid' && face.count > 1 && face.indices[0] === face.indices[face.count - 1]) face.count--;
    if (kind !== 'solid' || face.count >= 3) visit(kind, this.#cell);
  }
}

const isSolid = (type: number): boolean => SHAPES.get(type)?.kind === 'solid';
