// One browser's WebSocket. It validates each message, and enforces the limits of limits.ts.
import type { WebSocket } from 'ws';
import {
  BACKLOG_BYTES_MAX,
  HEARTBEAT_MS,
  MESSAGE_BURST_MAX,
  MESSAGES_PER_SECOND_MAX,
  SILENCE_MS_MAX,
} from './limits.ts';
import type { ServerEnvelope, ServerMessage, ClientMessage } from './protocol.ts';
import { parseClientMessage } from './message-schema.ts';

const POLICY_VIOLATION = 1008;

export interface ConnectionHandlers {
  onMessage: (message: ClientMessage) => void;
  /** Called once. */
  onClose: () => void;
}

export class BrowserConnection {
  readonly #socket: WebSocket;
  #tokens = MESSAGE_BURST_MAX;
  #lastHeardMs = performance.now();

  constructor(socket: WebSocket) {
    this.#socket = socket;
  }

  listen({ onMessage, onClose }: ConnectionHandlers): void {
    const socket = this.#socket;
    let open = true;
    // A refused browser's locks end at once, without waiting for it to finish the closing handshake.
    const end = (): void => {
      clearInterval(heartbeat);
      if (open) onClose();
      open = false;
    };
    const refuse = (reason: string): void => {
      socket.close(POLICY_VIOLATION, reason);
      end();
    };
    const isWithinRateLimit = (): boolean => {
      if (open && !this.#takeToken()) refuse('too many messages');
      return open;
    };
    const heartbeat = setInterval(() => {
      if (performance.now() - this.#lastHeardMs > SILENCE_MS_MAX) return socket.terminate();
      // A hidden tab's timers sleep, but it answers pings. A page cannot see pings, so it gets a message too.
      socket.ping();
      this.send({ type: 'alive' });
    }, HEARTBEAT_MS);

    socket.on('close', end).on('error', end).on('ping', isWithinRateLimit).on('pong', isWithinRateLimit);
    socket.on('message', (data: Buffer) => {
      if (!isWithinRateLimit()) return;
      const parsed = parseClientMessage(data.toString());
      if (parsed) onMessage(parsed);
      else refuse('not a valid message');
    });
  }

  send(message: ServerMessage, picture?: Buffer): void {
    if (this.#socket.bufferedAmount > BACKLOG_BYTES_MAX) return this.#socket.terminate();
    const envelope: ServerEnvelope = picture ? { ...message, attached: true } : message;
    this.#socket.send(JSON.stringify(envelope));
    if (picture) this.#socket.send(picture);
  }

  /** Rate limiting by a token bucket: each message takes a token, and tokens come back with time. */
  #takeToken(): boolean {
    const nowMs = performance.now();
    const earned = ((nowMs - this.#lastHeardMs) / 1000) * MESSAGES_PER_SECOND_MAX;
    this.#lastHeardMs = nowMs;
    this.#tokens = Math.min(this.#tokens + earned, MESSAGE_BURST_MAX) - 1;
    return this.#tokens >= 0;
  }
}
