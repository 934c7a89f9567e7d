// Small facts about a tile's arrays, which every operation needs.
import type { Rect } from '../common/geometry.ts';
import type { OpaqueTile, Tile } from './tile.ts';

/** The value of a whole component in flat and layered tiles. */
export const COMPONENT_MAX = 65535;

/** Below this many words, a loop is quicker than making a view to copy from. */
const SHORT_COPY_WORDS = 48;

export const asWords = (view: ArrayBufferView): Uint32Array =>
  new Uint32Array(view.buffer, view.byteOffset, view.byteLength / 4);

/** Memory that is not cleared, for a plane that is about to be written in full. */
export const allocate = (byteCount: number): ArrayBuffer => Buffer.allocUnsafeSlow(byteCount).buffer;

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
  return (tile.kind === 'layered' ? tile.counts : tile.depth).length;
}

/** Drops the colours, for a tile that is sent only to hide things. */
export const depthOnly = (tile: OpaqueTile): OpaqueTile => ({ ...tile, color: new Uint32Array(0) });

export const isDepthOnly = (tile: Tile): boolean => tile.kind === 'opaque' && tile.color.length < tile.depth.length;

/** A tile that covers nothing. */
export function emptyTile<Kind extends Tile['kind']>(kind: Kind, rect: Rect): Extract<Tile, { kind: Kind }>;
export function emptyTile(kind: Tile['kind'], rect: Rect): Tile {
  const [runs, depth, place] = [new Uint32Array(0), new Float32Array(0), new Uint32Array(0)];
  if (kind === 'opaque') return { kind, rect, runs, color: new Uint32Array(0), depth, place };
  if (kind === 'flat') return { kind, rect, runs, color: new Uint16Array(0) };
  return { kind, rect, runs, counts: new Uint32Array(0), color: new Uint16Array(0), depth, place };
}
