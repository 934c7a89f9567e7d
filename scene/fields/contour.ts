// The triangles at which a field that is given on a block's points takes one value. A slice is that of a distance.
import { getOrInsert } from '../../common/collections.ts';
import { CellType, findCellShape, type CellShape } from '../../formats/grid/cell-shapes.ts';
import { cellShape } from '../../formats/grid/cells.ts';
import { triangulate } from '../../formats/writers/triangulate.ts';
import { findInnerPoint, linearFaces, polyhedronFaces, type Block } from './block.ts';
import { findContourLoops, type ContourLoop } from './contour-loops.ts';
import type { PatchBuilder } from './patch.ts';

/** Which side of the level a point is on. One that is on the level counts as above. */
const [BELOW, ABOVE, UNDEFINED] = [1, 2, 4];
/** The loops of cells with up to this many points are kept, by which of the points are above. */
const CASE_POINTS_MAX = 12;

const casesByShape = new Map<CellShape, ContourLoop[][]>();

export class Contourer {
  readonly #block: Block;
  readonly #field: Float64Array;
  readonly #builder: PatchBuilder;
  readonly #sides: Uint8Array;
  #level = 0;

  constructor(block: Block, field: Float64Array, builder: PatchBuilder) {
    this.#block = block;
    this.#field = field;
    this.#builder = builder;
    this.#sides = new Uint8Array(field.length);
  }

  /** Adds the surface at one level. Cells with a value that is not finite have none. */
  addLevel(level: number): void {
    const [field, sides] = [this.#field, this.#sides];
    const { items, ends } = this.#block.cells;
    const { flags } = this.#block;
    this.#level = level;
    this.#builder.startLevel();
    for (let point = 0; point < field.length; point++) {
      sides[point] = Number.isFinite(field[point]) ? (field[point] < level ? BELOW : ABOVE) : UNDEFINED;
    }
    for (let cell = 0, at = 0; cell < ends.length; cell++) {
      const start = at;
      let seen = 0;
      for (const end = ends[cell]; at < end; at++) seen |= sides[items[at]];
      if (seen === (BELOW | ABOVE) && !flags?.[cell]) this.#addCell(cell, start, at);
    }
  }

  #addCell(cell: number, start: number, end: number): void {
    const sides = this.#sides;
    const { cells } = this.#block;
    const shape = cellShape(cells, cell)!;
    if (shape.kind !== 'solid') return;
    if (!shape.faces) {
      const loops = findContourLoops(polyhedronFaces(this.#block, cell), (point) => sides[point] === ABOVE);
      for (const loop of loops) this.#addLoop(loop, cell, false);
      return;
    }
    const inner = shape.patches && findInnerPoint(this.#block, cell, shape);
    if (inner === undefined) return this.#addSolid(shape, cells.items, start, end, cell);
    // The faces alone would miss what happens at the inner point, so each is joined to it.
    for (const face of linearFaces(shape)!) {
      const cone = [...face.map((node) => cells.items[start + node]), inner];
      const type = face.length === 3 ? CellType.tetrahedron : CellType.pyramid;
      this.#addSolid(findCellShape(type, cone.length)!, cone, 0, cone.length, cell);
    }
  }

  /** The solid's points are those of `items` from `start` up to `end`. */
  #addSolid(shape: CellShape, items: ArrayLike<number>, start: number, end: number, cell: number): void {
    const sides = this.#sides;
    let mask = 0;
    for (let at = start; at < end; at++) if (sides[items[at]] === ABOVE) mask |= 1 << (at - start);
    const cases = end - start <= CASE_POINTS_MAX ? getOrInsert(casesByShape, shape, () => []) : undefined;
    const loops =
      cases?.[mask] ?? findContourLoops(linearFaces(shape)!, (node) => sides[items[start + node]] === ABOVE);
    if (cases) cases[mask] = loops;
    for (const loop of loops) {
      const edges = loop.map((node) => items[start + node]);
      this.#addLoop(edges, cell, !shape.patches);
    }
  }

  /** `edges` is a loop of the block's points. A fan covers it if the cell is convex. */
  #addLoop(edges: ContourLoop, cell: number, isConvex: boolean): void {
    const builder = this.#builder;
    const vertices: number[] = [];
    for (let at = 0; at < edges.length; at += 2) {
      const vertex = this.#vertexOn(edges[at], edges[at + 1]);
      if (at === 0 || (vertex !== vertices[vertices.length - 1] && vertex !== vertices[0])) vertices.push(vertex);
    }
    if (vertices.length < 3) return;
    if (this.#facesUphill(vertices, edges)) vertices.reverse();
    const corners = isConvex || vertices.length === 3 ? undefined : this.#triangulate(vertices);
    for (let triangle = 0; triangle < vertices.length - 2; triangle++) {
      const at = 3 * triangle;
      if (corners) builder.triangle(corners[at], corners[at + 1], corners[at + 2], cell);
      else builder.triangle(vertices[0], vertices[triangle + 1], vertices[triangle + 2], cell);
    }
  }

  /** Undefined if that leaves out a vertex, which the neighbouring cell has, and so would open a crack. */
  #triangulate(vertices: number[]): number[] | undefined {
    const { positions } = this.#builder;
    const outline = Float64Array.from(vertices.flatMap((vertex) => positions.slice(3 * vertex, 3 * vertex + 3)));
    const corners = triangulate(outline, vertices.length);
    return new Set(corners).size === vertices.length ? corners.map((corner) => vertices[corner]) : undefined;
  }

  /** All the edges that end at a point on the level share one vertex there. */
  #vertexOn(below: number, above: number): number {
    const field = this.#field;
    if (field[above] === this.#level) return this.#builder.vertex(above, above, 0);
    return this.#builder.vertex(below, above, (this.#level - field[below]) / (field[above] - field[below]));
  }

  /** Whether a polygon's normal points to the greater values. The field decides, since files wind cells either way. */
  #facesUphill(vertices: number[], edges: ContourLoop): boolean {
    const { points } = this.#block;
    const p = this.#builder.positions;
    const origin = 3 * vertices[0];
    let product = 0;
    for (let k = 0, i = 1, j = 2; k < 3; i = j, j = k++) {
      let normal = 0;
      let uphill = 0;
      for (let last = 2; last < vertices.length; last++) {
        const a = 3 * vertices[last - 1];
        const b = 3 * vertices[last];
        normal += (p[a + i] - p[origin + i]) * (p[b + j] - p[origin + j]);
        normal -= (p[a + j] - p[origin + j]) * (p[b + i] - p[origin + i]);
      }
      for (let at = 0; at < edges.length; at += 2) uphill += points[3 * edges[at + 1] + k] - points[3 * edges[at] + k];
      product += normal * uphill;
    }
    return product > 0;
  }
}
