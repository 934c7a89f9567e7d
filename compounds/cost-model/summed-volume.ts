// A summed-volume table: the sum over any box of a 3D grid from eight look-ups.
import { AXES, type Vec3 } from '../../common/geometry.ts';

export class SummedVolume {
  /** One number for each corner of the grid's cells, with x running fastest. */
  readonly values: Float64Array;
  readonly #corners: Vec3;
  readonly #strides: Vec3;
  /** Of the selected column: four corners on each of the two axes across it. */
  readonly #columnOffsets = new Int32Array(8);
  readonly #columnWeights = new Float64Array(8);
  #columnStride = 0;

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

  /**
   * Picks a column along an axis for `sumInColumn`: between `low` and `high` on the other two axes, which may lie
   * between corners. Each cell's value fills it evenly, so each side of the column is interpolated between two corners.
   */
  selectColumn(axis: number, low: ArrayLike<number>, high: ArrayLike<number>): void {
    this.#columnStride = this.#strides[axis];
    for (let side = 0; side < 4; side++) {
      const across = (axis + 1 + (side >> 1)) % 3;
      const at = (side & 1 ? high : low)[across];
      const sign = side & 1 ? 1 : -1;
      const corner = Math.min(at | 0, this.#corners[across] - 2);
      this.#columnOffsets[2 * side] = corner * this.#strides[across];
      this.#columnOffsets[2 * side + 1] = (corner + 1) * this.#strides[across];
      this.#columnWeights[2 * side] = sign * (corner + 1 - at);
      this.#columnWeights[2 * side + 1] = sign * (at - corner);
    }
  }

  /** The sum in the selected column below corner `at` along its axis. */
  sumInColumn(at: number): number {
    const { values } = this;
    const offsets = this.#columnOffsets;
    const weights = this.#columnWeights;
    let sum = 0;
    for (let row = 4; row < 8; row++) {
      const start = at * this.#columnStride + offsets[row];
      const below = weights[0] * values[start + offsets[0]] + weights[1] * values[start + offsets[1]];
      sum += weights[row] * (below + weights[2] * values[start + offsets[2]] + weights[3] * values[start + offsets[3]]);
    }
    return sum;
  }
}
