// Tiles as messages: a header, and then the planes of each tile as they lie in memory.
import { sum } from '../common/collections.ts';
import { messageOf } from '../common/errors.ts';
import type { Rect } from '../common/geometry.ts';
import type { TileSend } from '../common/plan.ts';
import type { FinalTile, Tile } from '../compositor/tile.ts';
import { checkRuns, finalTilePlanes, planeCountOf, planesOf, tileFromPlanes } from '../compositor/wire.ts';
import { decodeRect, decodeStamp, oneOf, type FrameStamp } from './fields.ts';
import { ProtocolError, type MessageBody, type SendMessage } from './message.ts';
import { SharedPartsReader, type SharedMemoryWriter, type SharedParts } from './shared-memory.ts';

/** What one `TileSend` of a plan brings: the tiles of the tasks from `firstTask` on. */
export interface SentTiles {
  stamp: FrameStamp;
  send: number;
  firstTask: number;
  tiles: Tile[];
}

const TILE_KINDS = ['opaque', 'flat', 'layered'] as const;
const BAND_PIXELS = 1 << 16;

let bandColors = new Uint32Array(0);

/** Sends the coordinator a draw's tile. */
export const sendKeptTile = (send: SendMessage, stamp: FrameStamp, id: number, tile: Tile): number =>
  send({ tile: { stamp, id, kind: tile.kind, rect: tile.rect } }, planesOf(tile));

/** `memory` is given if the receiver can read it. These two return the bytes that went by either way. */
export function sendTiles(
  send: SendMessage,
  stamp: FrameStamp,
  { id, from, task, rect }: TileSend,
  tiles: Tile[],
  memory?: SharedMemoryWriter,
): number {
  const [kinds, parts] = [tiles.map(({ kind }) => kind), tiles.flatMap(planesOf)];
  const shared = memory?.write(stamp.frame, parts);
  const message = { tiles: { stamp, send: id, from, firstTask: task, kinds, rect, shared } };
  return shared ? send(message) + sum(shared.lengths) : send(message, parts);
}

export function sendPresented(
  send: SendMessage,
  stamp: FrameStamp,
  task: number,
  tile: FinalTile,
  memory?: SharedMemoryWriter,
): number {
  const parts = finalTilePlanes(tile);
  const shared = memory?.write(stamp.frame, parts);
  const message = { presented: { stamp, task, shared } };
  return shared ? send(message) + sum(shared.lengths) : send(message, parts);
}

/**
 * Reads a finished tile from shared memory in bands of rows, which stay in the CPU's cache until they have been used.
 * Each band is valid only until the next is read.
 */
export function* readSharedBands(shared: SharedParts, rect: Rect): Generator<FinalTile> {
  const reader = new SharedPartsReader(shared);
  try {
    const [runBytes, colorBytes] = shared.lengths;
    const runs = reader.fill(new Uint32Array(runBytes >>> 2));
    if (runBytes !== runs.byteLength || colorBytes !== 4 * checkRuns(runs, rect))
      throw new ProtocolError('a finished tile whose planes do not agree');
    const [rows, bottom] = [Math.ceil(BAND_PIXELS / rect.width), rect.y + rect.height];
    if (bandColors.length < rows * rect.width) bandColors = new Uint32Array(2 * rows * rect.width);
    for (let y = rect.y, end = 0; y < bottom; y += rows) {
      const first = end;
      let pixels = 0;
      for (; end < runs.length && runs[end] < y + rows; end += 3) pixels += runs[end + 2];
      const color = reader.fill(bandColors.subarray(0, pixels));
      yield { rect: { ...rect, y, height: Math.min(rows, bottom - y) }, runs: runs.subarray(first, end), color };
    }
  } finally {
    reader.close();
  }
}

export function decodeTile({ kind, rect }: Pick<MessageBody<'tile'>, 'kind' | 'rect'>, planes: Uint8Array[]): Tile {
  try {
    return tileFromPlanes(oneOf(kind, TILE_KINDS), decodeRect(rect), planes);
  } catch (error) {
    throw new ProtocolError(`a malformed tile (${messageOf(error)})`);
  }
}

export function decodeTiles(
  { stamp, send, firstTask, kinds, rect }: MessageBody<'tiles'>,
  parts: Uint8Array[],
): SentTiles {
  const planes = [...parts];
  const tiles = kinds.map((kind) =>
    decodeTile({ kind, rect }, planes.splice(0, planeCountOf(oneOf(kind, TILE_KINDS)))),
  );
  return { stamp: decodeStamp(stamp), send, firstTask, tiles };
}
