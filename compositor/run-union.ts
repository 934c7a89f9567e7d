// The union of several tiles' runs, and where each tile's pixels fall in it. Operations work through a union in
// chunks that fit the CPU's cache. Nothing here touches a pixel.
import type { Rect } from '../common/geometry.ts';
import type { Allocate } from './buffer-pool.ts';
import { crop } from './crop.ts';
import { newPlane } from './planes.ts';
import type { Tile } from './tile.ts';

export interface RunUnion<T extends Tile> {
  runs: Uint32Array;
  pixelCount: number;
  /** The tiles, cropped, in their order. Those with nothing to show are left out. */
  tiles: T[];
  /** For the planes of the result. */
  allocate: Allocate;
}

/** The pixels that one tile has in a chunk. */
export interface TileSlice<T extends Tile> {
  tile: T;
  /** The tile's own pixels, from `first` up to `end`. */
  first: number;
  end: number;
  /** Two numbers for each of their runs: where it starts in the chunk, and its length. */
  spans: Uint32Array;
}

/** Whole runs of a union: its pixels from `first` up to `end`. */
export interface UnionChunk<T extends Tile> {
  first: number;
  end: number;
  runs: Uint32Array;
  slices: TileSlice<T>[];
}

/** About as many pixels as stay in a core's own cache while they are worked on. */
const CHUNK_PIXELS = 8192;

export function uniteTiles<T extends Tile>(inputs: readonly T[], rect: Rect, allocate: Allocate): RunUnion<T> {
  const tiles = inputs.map((tile) => crop(tile, rect, allocate)).filter(({ runs }) => runs.length > 0);
  const runs = uniteAll(
    tiles.map((tile) => tile.runs),
    allocate,
  );
  let pixelCount = 0;
  for (let run = 2; run < runs.length; run += 3) pixelCount += runs[run];
  return { runs, pixelCount, tiles, allocate };
}

function uniteAll(lists: Uint32Array[], allocate: Allocate): Uint32Array {
  if (lists.length <= 1) return lists[0] ?? new Uint32Array(0);
  const half = lists.length >> 1;
  return unite(uniteAll(lists.slice(0, half), allocate), uniteAll(lists.slice(half), allocate), allocate);
}

function unite(a: Uint32Array, b: Uint32Array, allocate: Allocate): Uint32Array {
  const runs = newPlane(Uint32Array, a.length + b.length, allocate);
  let [i, j, size, lastRow, lastEnd] = [0, 0, 0, -1, 0];
  while (i < a.length || j < b.length) {
    const fromA = j === b.length || (i < a.length && (a[i] < b[j] || (a[i] === b[j] && a[i + 1] <= b[j + 1])));
    const source = fromA ? a : b;
    const at = fromA ? (i += 3) - 3 : (j += 3) - 3;
    if (source[at] !== lastRow || source[at + 1] > lastEnd) {
      runs[size] = lastRow = source[at];
      runs[size + 1] = lastEnd = source[at + 1];
      size += 3;
    }
    lastEnd = Math.max(lastEnd, source[at + 1] + source[at + 2]);
    runs[size - 1] = lastEnd - runs[size - 2];
  }
  return runs.subarray(0, size);
}

/** Cuts a union into chunks. All but the last have at least `pixelsMin` pixels. */
export function* splitIntoChunks<T extends Tile>(
  { runs, tiles, allocate }: RunUnion<T>,
  pixelsMin = CHUNK_PIXELS,
): Generator<UnionChunk<T>> {
  const cursors = tiles.map((tile) => new Cursor(tile, allocate));
  for (let run = 0, end = 0; run < runs.length;) {
    const [firstRun, first] = [run, end];
    for (; run < runs.length && end - first < pixelsMin; run += 3) end += runs[run + 2];
    const chunkRuns = runs.subarray(firstRun, run);
    const slices = cursors.map((cursor) => cursor.take(chunkRuns)).filter(({ spans }) => spans.length > 0);
    yield { first, end, runs: chunkRuns, slices };
  }
}

class Cursor<T extends Tile> {
  readonly #tile: T;
  readonly #spans: Uint32Array;
  #run = 0;
  #pixel = 0;

  constructor(tile: T, allocate: Allocate) {
    this.#tile = tile;
    this.#spans = newPlane(Uint32Array, (tile.runs.length / 3) * 2, allocate);
  }

  /** Moves past the tile's runs that lie within these. */
  take(outer: Uint32Array): TileSlice<T> {
    const [{ runs }, spans, first, firstSpan] = [this.#tile, this.#spans, this.#pixel, (this.#run / 3) * 2];
    let [run, end, span] = [this.#run, first, firstSpan];
    for (let at = 0, offset = 0; at < outer.length; offset += outer[at + 2], at += 3) {
      const right = outer[at + 1] + outer[at + 2];
      for (; run < runs.length && runs[run] === outer[at] && runs[run + 1] < right; run += 3) {
        spans[span++] = offset + runs[run + 1] - outer[at + 1];
        spans[span++] = runs[run + 2];
        end += runs[run + 2];
      }
    }
    [this.#run, this.#pixel] = [run, end];
    return { tile: this.#tile, first, end, spans: spans.subarray(firstSpan, span) };
  }
}
