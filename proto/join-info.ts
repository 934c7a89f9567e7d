// What a worker must know before it can connect. This file loads no library, so that a worker can start its GPU first.
import { InputError } from '../common/errors.ts';
import { readManifest } from '../common/package-files.ts';

export interface CurveKeyPair {
  publicKey: string;
  secretKey: string;
}

/** It is on a launched worker's command line, where it holds no secret, or in a join file, where it holds `keys`. */
export interface JoinInfo {
  endpoint: string;
  /** The public key of a `tcp` endpoint. */
  coordinatorKey?: string;
  keys?: CurveKeyPair;
  /** In a join file: the encoded address at which a simulation's ranks open a stream. */
  streams?: string;
  /** Tells the coordinator which of its launches this is. Absent for a worker that was started by hand. */
  launch?: number;
  /** For a child of the coordinator, which shares these folders and exits when its standard input ends. */
  parent?: { cacheFolder: string; socketFolder?: string };
  /** The index of the card to use. The worker fails if its host has no such card. */
  device?: number;
  /** The worker's index among the `localCount` workers of its host. It picks the card if there is no `device`. */
  localRank?: number;
  localCount?: number;
  memoryMb?: number;
}

/** Raise it with any change to wire.proto that an older worker would misread. */
const PROTOCOL = 4;

export const wireVersion = (): string => `${readManifest().version} (protocol ${PROTOCOL})`;

// A launched worker prints these lines, and its launcher carries them to the coordinator.

/** The first line on standard output. It shows that the login is over, so that the next one can begin. */
export const STARTED_LINE = 'sortlast-started';
/** Precedes the public half of the key pair that the worker made. The secret half never leaves the worker. */
export const KEY_PREFIX = 'sortlast-key';
/** Precedes the number of cards on the host, in answer to `--count-cards`. */
export const CARDS_PREFIX = 'sortlast-cards';
/** On standard error once the GPU is open. Whatever the drivers printed before it was harmless. */
export const READY_LINE = 'sortlast-ready';

/** Gives one word that no shell treats specially, however many it passes through. */
export const encodeJoinInfo = (joinInfo: JoinInfo): string =>
  Buffer.from(JSON.stringify(joinInfo)).toString('base64url');

export function decodeJoinInfo(word: string, origin: string): JoinInfo {
  try {
    const joinInfo: JoinInfo = JSON.parse(Buffer.from(word.trim(), 'base64url').toString());
    if (/^(tcp|ipc):\/\//.test(joinInfo.endpoint)) return joinInfo;
  } catch {
    // The parser's message would quote the text, which may hold a key.
  }
  throw new InputError(`${origin} was not written by a sortlast coordinator.`);
}
