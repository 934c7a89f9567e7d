// A view as the shaders see it. The eye is subtracted in double precision, so models may lie far from the origin.
import { dot, subtract, type Box, type Matrix, type Rect, type Vec3 } from '../common/geometry.ts';
import { projectBox, type View } from '../common/view.ts';

/** Three rows of four numbers: an affine transform into eye space. */
export type Rows = number[];

/** The pixels that something may cover, and its least depth in eye space. */
export interface Sighting {
  rect: Rect;
  nearest: number;
}

export class Eye {
  readonly view: View;
  readonly axes: [Vec3, Vec3, Vec3];
  /** Eye space counts in 2 to this power of world units, so that floats serve molecules and galaxies alike. */
  readonly exponent: number;
  readonly unit: number;
  readonly near: number;
  readonly focal: [number, number];
  /** Where the forward axis meets the grid, with the first pixel's centre at 0. */
  readonly centre: [number, number];

  constructor(view: View) {
    const { left, right, bottom, top } = view.window;
    const [across, down] = [view.width / (right - left), view.height / (bottom - top)];
    this.view = view;
    this.axes = [view.right, view.up, view.forward];
    this.exponent = Math.round(Math.log2(view.near)) + 20;
    this.unit = 2 ** this.exponent;
    this.near = view.near / this.unit;
    this.focal = view.orthographic ? [across * this.unit, down * this.unit] : [across, down];
    this.centre = [-left * across - 0.5, -top * down - 0.5];
  }

  /** From the coordinates that `matrix` takes to the world. */
  rowsOf(matrix: Matrix): Rows {
    const shift = subtract([matrix[12], matrix[13], matrix[14]], this.view.eye);
    const rows: Rows = [];
    for (const [x, y, z] of this.axes) {
      for (let at = 0; at < 12; at += 4)
        rows.push((x * matrix[at] + y * matrix[at + 1] + z * matrix[at + 2]) / this.unit);
      rows.push(dot([x, y, z], shift) / this.unit);
    }
    return rows;
  }

  /** From eye space to the world. */
  get toWorld(): Matrix {
    return [...this.axes.flatMap((axis) => [...axis.map((v) => v * this.unit), 0]), ...this.view.eye, 1];
  }

  turn(direction: Vec3): Vec3 {
    return [dot(this.axes[0], direction), dot(this.axes[1], direction), dot(this.axes[2], direction)];
  }

  /** How many grid pixels a unit of eye space spans at a depth, at most, across the view. */
  pixelsPerUnit(depth: number): number {
    const focal = Math.max(Math.abs(this.focal[0]), Math.abs(this.focal[1]));
    return this.view.orthographic ? focal : focal / Math.max(depth, this.near);
  }

  /** Where in `within` a box may show, give or take `margin` pixels. */
  sight(rows: Rows, box: Box, within: Rect, margin: number): Sighting {
    const { left, right, bottom, top, nearest, farthest } = projectBox(rows, box, this.view.orthographic);
    if (!(farthest >= this.near / 2)) return { rect: { ...within, width: 0, height: 0 }, nearest };
    if (nearest < this.near / 2 && !this.view.orthographic) return { rect: within, nearest };
    const [x0, x1] = [left * this.focal[0] + this.centre[0], right * this.focal[0] + this.centre[0]];
    const [y0, y1] = [top * this.focal[1] + this.centre[1], bottom * this.focal[1] + this.centre[1]];
    const x = Math.max(within.x, Math.floor(x0 - margin));
    const y = Math.max(within.y, Math.floor(y0 - margin));
    const width = Math.max(0, Math.min(within.x + within.width, Math.ceil(x1 + margin) + 1) - x);
    const height = Math.max(0, Math.min(within.y + within.height, Math.ceil(y1 + margin) + 1) - y);
    return { rect: { x, y, width, height }, nearest };
  }
}

/** A bound on how much a transform stretches any length, which is exact unless it shears. */
export function stretchOf(rows: Rows): number {
  const product = (i: number, j: number): number =>
    Math.abs(rows[i] * rows[j] + rows[4 + i] * rows[4 + j] + rows[8 + i] * rows[8 + j]);
  return Math.sqrt(Math.max(...[0, 1, 2].map((i) => product(i, 0) + product(i, 1) + product(i, 2))));
}
