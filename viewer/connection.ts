// One browser's WebSocket, held to the limits.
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
  request: (request: ClientMessage) => void;
  /** Called once. */
  closed: () => void;
}

export class BrowserConnection {
  readonly #socket: WebSocket;
  #allowance = MESSAGE_BURST_MAX;
  #heardMs = performance.now();

  constructor(socket: WebSocket) {
    this.#socket = socket;
  }

  listen({ request, closed }: ConnectionHandlers): void {
    const socket = this.#socket;
    let open = true;
    // A browser that has been turned away need not say goodbye for its locks to end.
    const end = (): void => {
      clearInterval(heartbeat);
      if (open) closed();
      open = false;
    };
    const refuse = (reason: string): void => {
      socket.close(POLICY_VIOLATION, reason);
      end();
    };
    const admit = (): boolean => {
      if (open && !this.#spend()) refuse('too many messages');
      return open;
    };
    const heartbeat = setInterval(() => {
      if (performance.now() - this.#heardMs > SILENCE_MS_MAX) socket.terminate();
      else socket.ping();
    }, HEARTBEAT_MS);

    socket.on('close', end).on('error', end).on('ping', admit).on('pong', admit);
    socket.on('message', (data: Buffer) => {
      if (!admit()) return;
      const parsed = parseClientMessage(data.toString());
      if (parsed) request(parsed);
      else refuse('not a valid message');
    });
  }

  send(news: ServerMessage, picture?: Buffer): void {
    if (this.#socket.bufferedAmount > BACKLOG_BYTES_MAX) return this.#socket.terminate();
    const envelope: ServerEnvelope = picture ? { ...news, attached: true } : news;
    this.#socket.send(JSON.stringify(envelope));
    if (picture) this.#socket.send(picture);
  }

  /** Takes one message from an allowance that refills with time. */
  #spend(): boolean {
    const nowMs = performance.now();
    const earned = ((nowMs - this.#heardMs) / 1000) * MESSAGES_PER_SECOND_MAX;
    this.#heardMs = nowMs;
    this.#allowance = Math.min(this.#allowance + earned, MESSAGE_BURST_MAX) - 1;
    return this.#allowance >= 0;
  }
}
