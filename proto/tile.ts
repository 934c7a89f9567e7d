// Tiles as messages: a header, and then the planes of each tile as they lie in memory.
import { sum } from '../common/collections.ts';
import { messageOf } from '../common/errors.ts';
import type { TileSend } from '../common/plan.ts';
import type { FinalTile, Tile } from '../compositor/tile.ts';
import { finalTilePlanes, planeCountOf, planesOf, tileFromPlanes } from '../compositor/wire.ts';
import { decodeRect, decodeStamp, oneOf, type FrameStamp } from './fields.ts';
import { ProtocolError, type MessageBody, type SendMessage } from './message.ts';
import type { SharedMemoryWriter } from './shared-memory.ts';

/** What one `TileSend` of a plan brings: the tiles of the tasks from `firstTask` on. */
export interface SentTiles {
  stamp: FrameStamp;
  send: number;
  firstTask: number;
  tiles: Tile[];
}

const TILE_KINDS = ['opaque', 'flat', 'layered'] as const;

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
