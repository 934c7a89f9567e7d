// Tiles as messages: a header, and then the planes of each tile as they lie in memory.
import { messageOf } from '../common/errors.ts';
import type { TileSend } from '../common/plan.ts';
import type { Tile } from '../compositor/tile.ts';
import { planeCountOf, planesOf, tileFromPlanes } from '../compositor/wire.ts';
import { decodeRect, decodeStamp, oneOf, type FrameStamp } from './fields.ts';
import { ProtocolError, type MessageBody, type SendMessage } from './message.ts';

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

export function sendTiles(send: SendMessage, stamp: FrameStamp, { id, task, rect }: TileSend, tiles: Tile[]): number {
  const kinds = tiles.map(({ kind }) => kind);
  return send({ tiles: { stamp, send: id, firstTask: task, kinds, rect } }, tiles.flatMap(planesOf));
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
