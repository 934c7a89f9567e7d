import { messageOf } from '../common/errors.ts';
import type { Tile } from '../compositor/tile.ts';
import { planesOf, tileFromPlanes } from '../compositor/wire.ts';
import { oneOf, decodeRect, type FrameStamp } from './fields.ts';
import { ProtocolError, type MessageBody, type SendMessage } from './message.ts';

export const sendTile = (send: SendMessage, stamp: FrameStamp, id: number, tile: Tile): number =>
  send({ tile: { stamp, id, kind: tile.kind, rect: tile.rect } }, planesOf(tile));

export function decodeTile({ kind, rect }: MessageBody<'tile'>, planes: Uint8Array[]): Tile {
  try {
    return tileFromPlanes(oneOf(kind, ['opaque', 'flat', 'layered']), decodeRect(rect), planes);
  } catch (error) {
    throw new ProtocolError(`a malformed tile (${messageOf(error)})`);
  }
}
