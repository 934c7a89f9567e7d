// A summed-volume table: the sum over any box of a 3D grid from eight look-ups.
import { AXES, type Vec3 } from '../../common/geometry.ts';

export class SummedVolume {
  /** One number for each corner of the grid's cells, with x running fastest. */
  readonly values: Float64Array;
  readonly #corners: Vec3;
  readonly #strides: Vec3;

  constructor(corners: Vec3) {
    this.#corners = corners;
    this.#strides = [1, corners[0], corners[0] * corners[1]];
    this.values = new Float64Array(corners[0] * corners[1] * corners[2]);
  }

  indexOf(x: number, y: number, z: number): number {
    return x + y * this.#strides[1] + z * this.#strides[2];
  }

  /** Replaces each value by the sum of all that are at or below it on every axis. */
  accumulate(): void {
    const { values } = this;
    for (const axis of AXES) {
      const stride = this.#strides[axis];
      const blockSize = stride * this.#corners[axis];
      for (let block = 0; block < values.length; block += blockSize)
        for (let at = block + stride; at < block + blockSize; at++) values[at] += values[at - stride];
    }
  }

  /** The sum below corner `at` along an axis, and between the corners `low` and `high` on the other two. */
  sumBelow(axis: number, at: number, low: Vec3, high: Vec3): number {
    const strides = this.#strides;
    const { values } = this;
    const u = (axis + 1) % 3;
    const v = (axis + 2) % 3;
    const lowRow = at * strides[axis] + low[v] * strides[v];
    const highRow = at * strides[axis] + high[v] * strides[v];
    const left = low[u] * strides[u];
    const right = high[u] * strides[u];
    return values[highRow + right] - values[highRow + left] - (values[lowRow + right] - values[lowRow + left]);
  }

  /** The same where `low` and `high` lie between corners, and each cell's value fills it evenly. */
  interpolateBelow(axis: number, at: number, low: Vec3, high: Vec3): number {
    const u = (axis + 1) % 3;
    const v = (axis + 2) % 3;
    const base = at * this.#strides[axis];
    const upper = this.#bilinear(base, u, high[u], v, high[v]) - this.#bilinear(base, u, low[u], v, high[v]);
    return upper - (this.#bilinear(base, u, high[u], v, low[v]) - this.#bilinear(base, u, low[u], v, low[v]));
  }

  #bilinear(base: number, u: number, atU: number, v: number, atV: number): number {
    const { values } = this;
    const column = Math.min(atU | 0, this.#corners[u] - 2);
    const row = Math.min(atV | 0, this.#corners[v] - 2);
    const across = this.#strides[u];
    const near = base + column * across + row * this.#strides[v];
    const far = near + this.#strides[v];
    const below = values[near] + (atU - column) * (values[near + across] - values[near]);
    const above = values[far] + (atU - column) * (values[far + across] - values[far]);
    return below + (atV - row) * (above - below);
  }
}
