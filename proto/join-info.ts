// What a worker must know before it can connect. It loads no library, so that a worker can start its GPU first.
import { readManifest } from '../common/package-files.ts';
import { InputError } from '../common/errors.ts';

export interface CurveKeyPair {
  publicKey: string;
  secretKey: string;
}

/** On a launched worker's command line, where it holds no secret, or in a join file, where it holds `keys`. */
export interface JoinInfo {
  endpoint: string;
  /** The public key of a `tcp` endpoint. */
  coordinatorKey?: string;
  keys?: CurveKeyPair;
  /** Tells the coordinator which of its launches this is. */
  launch?: number;
  /** For a child of the coordinator, which shares these folders and exits when its standard input ends. */
  parent?: { cacheFolder: string; socketFolder?: string };
  /** Which of its host's cards to use. It fails without that one. */
  device?: number;
  /** How many workers of its host come before it. Without a device, they take the cards in turn. */
  localRank?: number;
  memoryMb?: number;
}

/** Raise it with any change to wire.proto that an older worker would misread. */
const PROTOCOL = 2;

export function wireVersion(): string {
  const { version } = readManifest();
  return `${version} (protocol ${PROTOCOL})`;
}

/**
 * A launched worker makes its own key pair, and prints the public half after this word. The launcher carries that
 * line to the coordinator, so no secret ever leaves the process that made it.
 */
export const KEY_PREFIX = 'sortlast-key';
/** Likewise, before the number of cards that a host has. */
export const CARDS_PREFIX = 'sortlast-cards';

/** One word that no shell treats specially, however many it passes through. */
export const encodeJoinInfo = (invitation: JoinInfo): string =>
  Buffer.from(JSON.stringify(invitation)).toString('base64url');

export function decodeJoinInfo(word: string, origin: string): JoinInfo {
  try {
    const invitation: JoinInfo = JSON.parse(Buffer.from(word.trim(), 'base64url').toString());
    if (/^(tcp|ipc):\/\//.test(invitation.endpoint)) return invitation;
  } catch {
    // The parser's message would quote the text, which may hold a key.
  }
  throw new InputError(`${origin} is not an invitation from a sortlast coordinator.`);
}
