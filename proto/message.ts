// Turns messages into ZeroMQ parts and back, within limits.
import { ClusterError, InputError, messageOf } from '../common/errors.ts';
import { TILES_PER_SEND_MAX } from '../common/plan.ts';
import { decompress, type Compressor } from './compression.ts';
import * as wire from './generated/wire.js';

/** Enough for a 16384x16384 picture in one part. A socket drops the peer that announces a larger part. */
export const PART_BYTES_MAX = 2 ** 30;
export const HEADER_BYTES_MAX = 2 ** 24;
/** The five planes of a layered tile, for each tile of a send. */
export const PARTS_MAX = 5 * TILES_PER_SEND_MAX;

/** The other end sent something that no sortlast of this version sends. */
export class ProtocolError extends ClusterError {}

type Scalar = string | number | boolean;

/** What the decoder makes of a message: absent scalars and lists have their defaults, and absent messages are null. */
export type Decoded<T> = {
  [K in Exclude<keyof T, '$unknowns'>]-?: NonNullable<T[K]> extends Scalar | Scalar[]
    ? NonNullable<T[K]>
    : NonNullable<T[K]> extends (infer Item)[]
      ? Decoded<Item>[]
      : Decoded<NonNullable<T[K]>> | null;
};

type Kind = NonNullable<wire.Message['body']>;
export type MessageBody<K extends Kind> = Decoded<NonNullable<wire.Message[K]>>;
export type ReceivedMessage = { [K in Kind]: { kind: K; body: MessageBody<K>; parts: Uint8Array[] } }[Kind];
export type OutgoingMessage = Pick<wire.Message.$Properties, Kind>;

/** Sends a message, and says how many bytes went onto the link. The parts are not copied: never write them again. */
export type SendMessage = (message: OutgoingMessage, parts?: readonly Uint8Array[]) => number;

export function encodeMessage(message: OutgoingMessage, parts: readonly Uint8Array[] = [], compressor?: Compressor) {
  const large = parts.find((part) => part.length > PART_BYTES_MAX);
  if (large) {
    throw new InputError(`${large.length} bytes are too many for one message, whose limit is ${PART_BYTES_MAX}.`);
  }
  let compressed = 0;
  const payload = parts.map((part, index) => {
    const smaller = compressor?.compress(`${Object.keys(message)[0]} ${parts.length} ${index}`, part);
    if (smaller) compressed |= 1 << index;
    return smaller ?? part;
  });
  return [wire.Message.encode({ ...message, compressed }).finish(), ...payload];
}

/** The kind of a message, without touching its parts. Returns nothing for one that cannot be read. */
export function peekKind([header]: readonly Uint8Array[]): Kind | undefined {
  try {
    return wire.Message.decode(header).body;
  } catch {
    return undefined;
  }
}

export function decodeMessage([header, ...payload]: readonly Uint8Array[]): ReceivedMessage {
  if (header.length > HEADER_BYTES_MAX || payload.length > PARTS_MAX) throw new ProtocolError('an oversized message');
  try {
    const message = wire.Message.decode(header);
    if (!message.body) throw new Error('it is of no known kind');
    const parts = payload.map((part, index) =>
      (message.compressed >> index) & 1 ? decompress(part, PART_BYTES_MAX) : part,
    );
    return { kind: message.body, body: message[message.body], parts } as ReceivedMessage;
  } catch (error) {
    throw new ProtocolError(`an unreadable message (${messageOf(error)})`);
  }
}

/** How many blobs a worker may have asked for and not yet received. */
export const FETCHES_IN_FLIGHT_MAX = 16;
