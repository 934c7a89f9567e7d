import { messageOf } from '../common/errors.ts';
import type { Tile } from '../compositor/tile.ts';
import { planesOf, tileFromPlanes } from '../compositor/wire.ts';
import { oneOf, rectOf, type Stamp } from './fields.ts';
import { ProtocolError, type Body, type Send } from './message.ts';

export const sendTile = (send: Send, stamp: Stamp, id: number, tile: Tile): number =>
  send({ tile: { stamp, id, kind: tile.kind, rect: tile.rect } }, planesOf(tile));

export function tileOf({ kind, rect }: Body<'tile'>, planes: Uint8Array[]): Tile {
  try {
    return tileFromPlanes(oneOf(kind, ['opaque', 'flat', 'layered']), rectOf(rect), planes);
  } catch (error) {
    throw new ProtocolError(`a malformed tile (${messageOf(error)})`);
  }
}
