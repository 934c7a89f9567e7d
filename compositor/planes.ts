// Helpers for a tile's planes: the arrays that hold one value for each of its pixels or layers.
import type { Rect } from '../common/geometry.ts';
import type { TilePlanes } from '../common/plan.ts';
import type { Allocate } from './buffer-pool.ts';
import type { OpaqueTile, Tile } from './tile.ts';

/** The greatest value of a colour component in flat and layered tiles. */
export const COMPONENT_MAX = 65535;

/** Below this many words, a loop is quicker than making a view to copy from. */
const SHORT_COPY_WORDS = 48;

export const asWords = (view: ArrayBufferView): Uint32Array =>
  new Uint32Array(view.buffer, view.byteOffset, view.byteLength / 4);

export interface PlaneType<Plane> {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): Plane;
  BYTES_PER_ELEMENT: number;
}

/** A plane that is not cleared, and so must be written in full. */
export const newPlane = <Plane>(type: PlaneType<Plane>, length: number, allocate: Allocate): Plane =>
  new type(allocate(length * type.BYTES_PER_ELEMENT), 0, length);

export function copyWords(source: Uint32Array, from: number, target: Uint32Array, to: number, count: number): void {
  if (count >= SHORT_COPY_WORDS) target.set(source.subarray(from, from + count), to);
  else for (let i = 0; i < count; i++) target[to + i] = source[from + i];
}

export function sumCounts(counts: Uint32Array, from = 0, to = counts.length): number {
  let sum = 0;
  for (let i = from; i < to; i++) sum += counts[i];
  return sum;
}

export function pixelCountOf(tile: Tile): number {
  if (tile.kind === 'flat') return tile.color.length / 4;
  return tile.kind === 'layered' ? tile.counts.length : Math.max(tile.depth.length, tile.color.length);
}

/** Drops the colours, for a tile that is sent only to hide things. */
export const depthOnly = (tile: OpaqueTile): OpaqueTile => ({ ...tile, color: new Uint32Array(0) });

export const isDepthOnly = (tile: Tile): boolean => tile.kind === 'opaque' && tile.color.length < tile.depth.length;

export const isColorOnly = (tile: Tile): boolean => tile.kind === 'opaque' && tile.depth.length < tile.color.length;

/** Empties the planes of an opaque tile that are not wanted. Other tiles stay as they are. */
export function selectPlanes<T extends Tile>(tile: T, planes: TilePlanes): T {
  if (tile.kind !== 'opaque' || planes === 'all') return tile;
  const none = new Uint32Array(0);
  return planes === 'depth' ? { ...tile, color: none } : { ...tile, depth: new Float32Array(0), place: none };
}

/** The buffers under a tile's planes. An empty plane may be a constant that many tiles share, so it does not count. */
export function buffersOf(tile: Tile): ArrayBuffer[] {
  const planes = Object.values(tile).filter((value) => ArrayBuffer.isView(value) && value.byteLength > 0);
  return [...new Set(planes.map(({ buffer }) => buffer))];
}

/** A copy of an occluder's planes that shares no memory with anything, and so can be transferred to another thread. */
export function copyDepth({ rect, runs, depth, place }: OpaqueTile, allocate: Allocate): OpaqueTile {
  const buffer = allocate(runs.byteLength + depth.byteLength + place.byteLength);
  const copy = {
    runs: new Uint32Array(buffer, 0, runs.length),
    depth: new Float32Array(buffer, runs.byteLength, depth.length),
    place: new Uint32Array(buffer, runs.byteLength + depth.byteLength, place.length),
  };
  copy.runs.set(runs);
  copy.depth.set(depth);
  copy.place.set(place);
  return { kind: 'opaque', rect, color: new Uint32Array(0), ...copy };
}

/** A tile that covers nothing. */
export function emptyTile<Kind extends Tile['kind']>(kind: Kind, rect: Rect): Extract<Tile, { kind: Kind }>;
export function emptyTile(kind: Tile['kind'], rect: Rect): Tile {
  const [runs, depth, place] = [new Uint32Array(0), new Float32Array(0), new Uint32Array(0)];
  if (kind === 'opaque') return { kind, rect, runs, color: new Uint32Array(0), depth, place };
  if (kind === 'flat') return { kind, rect, runs, color: new Uint16Array(0) };
  return { kind, rect, runs, counts: new Uint32Array(0), color: new Uint16Array(0), depth, place };
}
