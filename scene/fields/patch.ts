// The triangles of a slice or an isosurface that come from one block of cells.
import type { BlobSource } from '../asset.ts';
import type { BuildContext } from '../pages/context.ts';
import type { BlockValues } from './block.ts';
import { readNumbers, toScalars, writeNumbers, type StoredNumbers } from './stored-grid.ts';

export interface ContourPatch {
  positions: Float64Array;
  /** Three vertices for each triangle. */
  corners: Uint32Array;
  /** For each triangle, 1 if it lies in the same cell as the one before. */
  continues: Uint8Array;
  /** A value, or the components of a colour: for each vertex if the array is on points, else for each triangle. */
  paint?: Float64Array;
  /** For each vertex of an isosurface: the sum of the normals around it, and its seam key if that sum is incomplete. */
  normals?: Float32Array;
  vertexKeys?: Float64Array;
}

export type StoredPatch = { [Name in keyof ContourPatch]: StoredNumbers };

export const writePatch = (context: BuildContext, patch: ContourPatch): StoredPatch =>
  Object.fromEntries(
    Object.entries(patch).flatMap(([name, numbers]) => (numbers ? [[name, writeNumbers(context, numbers)]] : [])),
  ) as StoredPatch;

export async function readPatch(blobs: BlobSource, stored: StoredPatch): Promise<ContourPatch> {
  const entries = Object.entries(stored).map(async ([name, numbers]) => [name, await readNumbers(blobs, numbers)]);
  return Object.fromEntries(await Promise.all(entries));
}

const NONE = -1;

/** Collects triangles whose vertices lie on the edges of a block's cells. Each vertex is made once. */
export class PatchBuilder {
  /** Three coordinates for each vertex. */
  readonly positions: number[] = [];
  readonly #points: Float64Array;
  readonly #corners: number[] = [];
  /** For each triangle, its cell. */
  readonly #cells: number[] = [];
  /** For each vertex: the points at the ends of its edge, and how far along the edge it lies. */
  readonly #from: number[] = [];
  readonly #to: number[] = [];
  readonly #shares: number[] = [];
  /** The vertices whose edges start at one point form a linked list. */
  readonly #firstAt: Int32Array;
  readonly #next: number[] = [];

  constructor(points: Float64Array) {
    this.#points = points;
    this.#firstAt = new Int32Array(points.length / 3);
  }

  get isEmpty(): boolean {
    return this.#corners.length === 0;
  }

  /** Call it before each level. Vertices of earlier levels are then no longer reused. */
  startLevel(): void {
    this.#firstAt.fill(NONE);
  }

  /** Blocks that take an edge in the same direction get the same position, to the last bit. */
  vertex(from: number, to: number, share: number): number {
    for (let vertex = this.#firstAt[from]; vertex !== NONE; vertex = this.#next[vertex]) {
      if (this.#to[vertex] === to) return vertex;
    }
    for (let axis = 0; axis < 3; axis++) {
      const start = this.#points[3 * from + axis];
      this.positions.push(start + share * (this.#points[3 * to + axis] - start));
    }
    this.#from.push(from);
    this.#to.push(to);
    this.#shares.push(share);
    return (this.#firstAt[from] = this.#next.push(this.#firstAt[from]) - 1);
  }

  triangle(a: number, b: number, c: number, cell: number): void {
    if (a === b || b === c || c === a) return;
    this.#corners.push(a, b, c);
    this.#cells.push(cell);
  }

  finish(paint?: BlockValues): ContourPatch {
    const [positions, corners] = [new Float64Array(this.positions), new Uint32Array(this.#corners)];
    const continues = Uint8Array.from(this.#cells, (cell, at) => Number(cell === this.#cells[at - 1]));
    return { positions, corners, continues, paint: paint && this.#paint(paint) };
  }

  #paint({ numbers, components, on, holdsColors }: BlockValues): Float64Array {
    const [values, width] = holdsColors ? [new Float64Array(numbers), components] : [toScalars(numbers, components), 1];
    const [from, to] = on === 'points' ? [this.#from, this.#to] : [this.#cells, this.#cells];
    const paint = new Float64Array(from.length * width);
    for (let item = 0, at = 0; item < from.length; item++) {
      for (let k = 0; k < width; k++) {
        const start = values[from[item] * width + k];
        const end = values[to[item] * width + k];
        paint[at++] = start === end ? start : start + this.#shares[item] * (end - start);
      }
    }
    return paint;
  }
}
