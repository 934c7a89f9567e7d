// The coordinator's second socket for workers on other hosts. It carries pixels and pages, sealed as sealing.ts
// describes, since CURVE is too slow for them.
import { randomBytes } from 'node:crypto';
import { Router } from 'zeromq';
import { Compressor } from '../proto/compression.ts';
import type { MessageBody, SendMessage } from '../proto/message.ts';
import { claimedSender, LinkOpener, LinkSealer, makeLinkSecret } from '../proto/sealing.ts';
import { createSender, SOCKET_OPTIONS } from '../proto/sockets.ts';
import type { ZapAuthenticator } from '../proto/zap-authenticator.ts';

export interface BulkConnection {
  /** What the worker needs in order to connect. It holds secrets, so it goes only over the control link. */
  offer: NonNullable<MessageBody<'welcome'>['bulk']>;
  /** Present once the worker has sent something. */
  send?: SendMessage;
  close(): void;
}

export interface BulkHandler {
  onMessage(parts: Uint8Array[]): void;
  /** A message was forged, replayed or reordered. */
  onRefused(): void;
  onClosed(): void;
}

export class BulkListener {
  readonly #socket: Router;
  /** It only keeps strangers from filling the socket's queue. The seals do not depend on it. */
  readonly #password = randomBytes(24).toString('hex');
  readonly #receivers = new Map<number, (routingId: Buffer, sealed: Buffer[]) => void>();
  #connectionCount = 0;

  constructor(authenticator: ZapAuthenticator) {
    authenticator.allowPassword(this.#password);
    this.#socket = new Router({ ...SOCKET_OPTIONS, ...authenticator.serverOptions(), mandatory: true });
  }

  async bind(address: string): Promise<void> {
    await this.#socket.bind(`tcp://${address}:*`);
    void this.#read();
  }

  /** Makes fresh secrets for one worker, which may then connect. */
  offerConnection(handler: BulkHandler): BulkConnection {
    const sender = ++this.#connectionCount;
    const [toCoordinator, toWorker] = [makeLinkSecret(), makeLinkSecret()];
    const port = Number(new URL(this.#socket.lastEndpoint ?? '').port);
    const connection: BulkConnection = {
      offer: { port, password: this.#password, sender, toCoordinator, toWorker },
      close: () => this.#receivers.delete(sender),
    };
    const opener = new LinkOpener(toCoordinator);
    this.#receivers.set(sender, (routingId, sealed) =>
      opener.open(sealed, (parts) => {
        if (!this.#receivers.has(sender)) return;
        if (!parts) return handler.onRefused();
        connection.send ??= createSender(this.#socket, {
          routingId,
          compressor: new Compressor(),
          sealer: new LinkSealer(toWorker, 0),
          onBroken: () => handler.onClosed(),
        });
        handler.onMessage(parts);
      }),
    );
    return connection;
  }

  close(): void {
    this.#socket.close();
  }

  async #read(): Promise<void> {
    for await (const [routingId, ...sealed] of this.#socket) {
      this.#receivers.get(claimedSender(sealed) ?? 0)?.(routingId, sealed);
    }
  }
}
