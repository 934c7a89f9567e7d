// What every socket of a run has in common, and where sockets may be put.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { capability, type Writable } from 'zeromq';
import type { Compressor } from './compression.ts';
import type { CurveKeyPair } from './join-info.ts';
import { encodeMessage, PART_BYTES_MAX, type SendMessage } from './message.ts';
import type { LinkSealer } from './sealing.ts';

/**
 * A process may be too busy to run its JavaScript for minutes, as when it reads a model. Meanwhile it completes no
 * handshake, and a socket with a full queue would answer no heartbeat. So neither has a limit that it could reach.
 */
export const RECEIVER_OPTIONS = {
  linger: 0,
  maxMessageSize: PART_BYTES_MAX,
  receiveHighWaterMark: 0,
  handshakeInterval: 600_000,
};

/**
 * With no high-water mark and no timeout a send is queued at once or fails at once, so sends need no queue of ours.
 * The limits on frames and fetches in flight bound what is queued.
 */
export const SENDER_OPTIONS = { linger: 0, maxMessageSize: PART_BYTES_MAX, sendTimeout: 0, sendHighWaterMark: 0 };
export const SOCKET_OPTIONS = { ...RECEIVER_OPTIONS, ...SENDER_OPTIONS };

/** ZeroMQ's own thread answers these, so they find a cut link or a dead host, and never mistake a busy peer for one. */
export const HEARTBEAT_OPTIONS = { heartbeatInterval: 1000, heartbeatTimeout: 10_000 };

/** macOS allows a socket's path 103 bytes. This leaves room for the run's folder and a file's name. */
const PARENT_BYTES_MAX = 72;

/** A new folder for socket files that only this user can enter, on a system that has such sockets and such folders. */
export function makeSocketFolder(): string | undefined {
  if (!capability.ipc || process.platform === 'win32') return undefined;
  return mkdtempSync(join(Buffer.byteLength(tmpdir()) <= PARENT_BYTES_MAX ? tmpdir() : '/tmp', 'sortlast-'));
}

/** This host's address on the route to another, or nothing if there is no route. No packet is sent. */
export async function localAddressFor(host: string): Promise<string | undefined> {
  const probe = createSocket('udp4');
  try {
    probe.connect(9, host);
    await once(probe, 'connect');
    return probe.address().address;
  } catch {
    return undefined;
  } finally {
    probe.close();
  }
}

export const endpointHost = (endpoint: string): string => new URL(endpoint).hostname;

interface SenderOptions {
  /** Which peer, on a ROUTER. */
  routingId?: Buffer;
  compressor?: Compressor;
  sealer?: LinkSealer;
  /** The peer has gone. It is called later, never from within a send. */
  onBroken(): void;
}

export function createSender(socket: Writable & { readonly closed: boolean }, options: SenderOptions): SendMessage {
  const write = (parts: Uint8Array[]): void => {
    if (!socket.closed)
      socket.send(options.routingId ? [options.routingId, ...parts] : parts).catch(() => options.onBroken());
  };
  return (message, parts) => {
    if (socket.closed) return 0;
    const encoded = encodeMessage(message, parts, options.compressor);
    if (options.sealer) options.sealer.seal(encoded, write);
    else write(encoded);
    return encoded.reduce((bytes, part) => bytes + part.length, 0);
  };
}

export const passwordClientOptions = (password: string) => ({ plainUsername: 'worker', plainPassword: password });

export const curveClientOptions = (serverKey: string, { publicKey, secretKey }: CurveKeyPair) => ({
  curveServerKey: serverKey,
  curvePublicKey: publicKey,
  curveSecretKey: secretKey,
});
