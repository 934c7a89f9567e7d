// Blocks and pieces number their points each in their own way, so what they share is matched by position. Each piece
// writes a table of three numbers for every place on the borders of its blocks, and neighbours add their tables up.
// That gives both sides of a border the same normal, or the same mean of the cells around a point.
import type { Box } from '../../common/geometry.ts';
import type { BlobSource } from '../asset.ts';
import type { BuildContext } from '../pages/context.ts';
import { readNumbers, writeNumbers, type StoredNumbers } from './stored-grid.ts';

/** A row is a key and its three sums. */
const ROW_LENGTH = 4;
/** Keys ignore this many of a coordinate's 53 bits, since images with origins of their own differ in the last ones. */
const IGNORED_BITS = 16;

const coordinates = new Float64Array(3);
const words = new Int32Array(coordinates.buffer);

/** Adding this to a coordinate in a box rounds it to the steps that keys tell apart, which are at least `step`. */
export function keyBiasFor({ min, max }: Box, step = 0): number {
  const reach = Math.max(...[...min, ...max].map(Math.abs).filter(Number.isFinite), Number.MIN_VALUE);
  return 1.5 * 2 ** Math.ceil(Math.log2(Math.max(reach * 2 ** IGNORED_BITS, step / Number.EPSILON)));
}

function hashWords(multiplier: number, salt: number): number {
  let hash = salt;
  for (let word = 0; word < words.length; word++) {
    hash = Math.imul(hash ^ words[word], multiplier);
    hash = Math.imul(hash ^ (hash >>> 15), multiplier);
    hash ^= hash >>> 16;
  }
  return hash;
}

/** A 52-bit hash of where a point lies. It is never 0. Points with different whole numbers as `salt` do not match. */
export function positionKey(points: Float64Array, point: number, bias: number, salt = 0): number {
  for (let axis = 0; axis < 3; axis++) coordinates[axis] = points[3 * point + axis] + bias;
  return (hashWords(0x7feb352d, salt) >>> 12) * 2 ** 32 + (hashWords(0x846ca68b, salt) >>> 0) + 1;
}

/** A job's own table, and in a fixed order all the tables that may share keys with it, its own too. */
export interface SeamTables {
  own: StoredNumbers;
  all: StoredNumbers[];
}

export class SeamTable {
  /** Key after key, each followed by its sums. */
  readonly #rows: number[] = [];
  readonly #rowOfKey = new Map<number, number>();

  /** The totals over `all` tables for the keys of `own`. Every piece adds in one order, and so gets the same bits. */
  static async total(blobs: BlobSource, { own, all }: SeamTables): Promise<SeamTable> {
    const table = new SeamTable();
    const ownRows = await readNumbers(blobs, own);
    if (ownRows.length === 0) return table;
    for (let at = 0; at < ownRows.length; at += ROW_LENGTH) table.add(ownRows[at], 0, 0, 0);
    for (const stored of all) {
      const rows = await readNumbers(blobs, stored);
      for (let at = 0; at < rows.length; at += ROW_LENGTH) {
        if (table.#rowOfKey.has(rows[at])) table.add(rows[at], rows[at + 1], rows[at + 2], rows[at + 3]);
      }
    }
    return table;
  }

  add(key: number, first: number, second: number, third: number): void {
    const [rows, row] = [this.#rows, this.#rowOfKey.get(key)];
    if (row === undefined) {
      this.#rowOfKey.set(key, rows.push(key, first, second, third) - ROW_LENGTH);
      return;
    }
    rows[row + 1] += first;
    rows[row + 2] += second;
    rows[row + 3] += third;
  }

  /** Undefined for a key that was never added. */
  get(key: number): number[] | undefined {
    const row = this.#rowOfKey.get(key);
    return row === undefined ? undefined : this.#rows.slice(row + 1, row + ROW_LENGTH);
  }

  write(context: BuildContext): StoredNumbers {
    return writeNumbers(context, new Float64Array(this.#rows));
  }
}
