// Many rectangles in one typed array. A large plan clips tens of thousands in a frame, and objects would be too slow.
import type { Rect } from '../../common/geometry.ts';

export class RectArray {
  /** Left, top, right and bottom of each. They start empty. */
  readonly #sides: Int32Array;

  constructor(length: number) {
    this.#sides = new Int32Array(4 * length);
  }

  clone(): RectArray {
    const clone = new RectArray(this.#sides.length / 4);
    clone.#sides.set(this.#sides);
    return clone;
  }

  /** Returns `likely` itself if that is the same rectangle. */
  get(index: number, likely?: Rect): Rect {
    const sides = this.#sides;
    const x = sides[4 * index];
    const y = sides[4 * index + 1];
    const width = sides[4 * index + 2] - x;
    const height = sides[4 * index + 3] - y;
    const isSame = likely && likely.x === x && likely.y === y && likely.width === width && likely.height === height;
    return isSame ? likely : { x, y, width, height };
  }

  set(index: number, { x, y, width, height }: Rect): void {
    this.#setSides(4 * index, x, y, x + width, y + height);
  }

  clear(index: number): void {
    this.#setSides(4 * index, 0, 0, 0, 0);
  }

  isEmpty(index: number): boolean {
    const sides = this.#sides;
    return sides[4 * index] >= sides[4 * index + 2] || sides[4 * index + 1] >= sides[4 * index + 3];
  }

  copy(index: number, source: RectArray, sourceIndex: number): void {
    const from = source.#sides;
    const at = 4 * sourceIndex;
    this.#setSides(4 * index, from[at], from[at + 1], from[at + 2], from[at + 3]);
  }

  /** Sets a rectangle to the overlap of three others, and says whether that has any pixels. */
  setOverlap(index: number, ownIndex: number, one: RectArray, oneIndex: number, other: RectArray, otherIndex: number) {
    const a = this.#sides;
    const b = one.#sides;
    const c = other.#sides;
    const i = 4 * ownIndex;
    const j = 4 * oneIndex;
    const k = 4 * otherIndex;
    const left = Math.max(a[i], b[j], c[k]);
    const top = Math.max(a[i + 1], b[j + 1], c[k + 1]);
    const right = Math.min(a[i + 2], b[j + 2], c[k + 2]);
    const bottom = Math.min(a[i + 3], b[j + 3], c[k + 3]);
    this.#setSides(4 * index, left, top, right, bottom);
    return left < right && top < bottom;
  }

  /** Cuts a rectangle down to its overlap with `rect`. */
  clip(index: number, { x, y, width, height }: Rect): void {
    const a = this.#sides;
    const i = 4 * index;
    const right = Math.min(a[i + 2], x + width);
    this.#setSides(i, Math.max(a[i], x), Math.max(a[i + 1], y), right, Math.min(a[i + 3], y + height));
  }

  /** Grows a rectangle to hold one of `other`, which is not empty. */
  unite(index: number, other: RectArray, otherIndex: number): void {
    if (this.isEmpty(index)) return this.copy(index, other, otherIndex);
    const a = this.#sides;
    const b = other.#sides;
    const i = 4 * index;
    const j = 4 * otherIndex;
    a[i] = Math.min(a[i], b[j]);
    a[i + 1] = Math.min(a[i + 1], b[j + 1]);
    a[i + 2] = Math.max(a[i + 2], b[j + 2]);
    a[i + 3] = Math.max(a[i + 3], b[j + 3]);
  }

  #setSides(at: number, left: number, top: number, right: number, bottom: number): void {
    const sides = this.#sides;
    sides[at] = left;
    sides[at + 1] = top;
    sides[at + 2] = right;
    sides[at + 3] = bottom;
  }
}
