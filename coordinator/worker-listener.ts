// The coordinator's sockets: one in a private folder for its children, and an authenticated one for everyone else.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { curveKeyPair, Router } from 'zeromq';
import { atExit } from '../common/at-exit.ts';
import { ClusterError, messageOf } from '../common/errors.ts';
import { Compressor } from '../proto/compression.ts';
import { ZapAuthenticator } from '../proto/zap-authenticator.ts';
import type { JoinInfo } from '../proto/join-info.ts';
import type { SendMessage } from '../proto/message.ts';
import { makeSocketFolder, createSender, SOCKET_OPTIONS } from '../proto/sockets.ts';
import { BulkListener } from './bulk-listener.ts';

const DISCONNECT_WAIT_MS = 1000;

export interface ListenAddress {
  address: string;
  port?: number;
}

export interface WorkerConnection {
  /** Unique for as long as it lasts. */
  id: string;
  sender(onBroken: () => void): SendMessage;
}

export interface ConnectionHandler {
  onMessage(connection: WorkerConnection, parts: Uint8Array[]): void;
  /** Some connection has ended. ZeroMQ does not say which, but a send to it will fail. */
  onDisconnect(): void;
}

type Endpoint = Pick<JoinInfo, 'endpoint' | 'coordinatorKey'>;

export class WorkerListener {
  socketFolder?: string;
  /** How children of this process connect. */
  localEndpoint: Endpoint = { endpoint: '' };
  /** Absent unless the run has other hosts, or this system has no private sockets. */
  networkEndpoint?: Endpoint;
  /** Present with `networkEndpoint`. */
  bulk?: BulkListener;
  readonly #sockets: Router[] = [];
  readonly #forgetExit = atExit(() => this.#removeFolder());
  #authenticator?: ZapAuthenticator;
  #networkConnections = 0;
  #onAllGone?: () => void;

  /** Without children there is no folder, since no one would remove it if this process were killed. */
  static async open(listen: ListenAddress | undefined, hasChildren: boolean): Promise<WorkerListener> {
    const listener = new WorkerListener();
    try {
      if (hasChildren) listener.socketFolder = makeSocketFolder();
      const folder = listener.socketFolder;
      if (listen || !folder) listener.localEndpoint = await listener.#openNetwork(listen ?? { address: '127.0.0.1' });
      if (folder) listener.localEndpoint = { endpoint: await listener.#bind({}, `ipc://${join(folder, 'control')}`) };
      return listener;
    } catch (error) {
      await listener.close();
      throw error;
    }
  }

  serve(handler: ConnectionHandler): void {
    for (const socket of this.#sockets) {
      socket.events.on('disconnect', () => handler.onDisconnect());
      void this.#read(socket, handler);
    }
  }

  allowKey(publicKey: string): void {
    this.#authenticator?.allowKey(publicKey);
  }

  /** Waits a little for workers on other hosts to hang up, since closing discards what was last sent to them. */
  async close(): Promise<void> {
    if (this.#networkConnections > 0) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, DISCONNECT_WAIT_MS);
        this.#onAllGone = () => resolve(clearTimeout(timer));
      });
    }
    for (const socket of this.#sockets) socket.close();
    this.bulk?.close();
    this.#authenticator?.close();
    this.#forgetExit();
    this.#removeFolder();
  }

  #removeFolder(): void {
    if (this.socketFolder) rmSync(this.socketFolder, { recursive: true, force: true });
  }

  async #openNetwork({ address, port }: ListenAddress): Promise<Endpoint> {
    const { publicKey, secretKey } = curveKeyPair();
    this.#authenticator = await ZapAuthenticator.open();
    const endpoint = await this.#bind(this.#authenticator.serverOptions(secretKey), `tcp://${address}:${port ?? '*'}`);
    this.bulk = new BulkListener(this.#authenticator);
    await this.bulk.bind(address);
    const [{ events }] = this.#sockets;
    events.on('accept', () => this.#networkConnections++);
    events.on('disconnect', () => --this.#networkConnections <= 0 && this.#onAllGone?.());
    return (this.networkEndpoint = { endpoint, coordinatorKey: publicKey });
  }

  async #bind(security: object, endpoint: string): Promise<string> {
    const socket = new Router({ ...SOCKET_OPTIONS, ...security, mandatory: true });
    this.#sockets.push(socket);
    await socket.bind(endpoint).catch((error: unknown) => {
      throw new ClusterError(`Cannot listen on ${endpoint}: ${messageOf(error)}.`);
    });
    return socket.lastEndpoint ?? endpoint;
  }

  async #read(socket: Router, handler: ConnectionHandler): Promise<void> {
    const encrypted = socket.curveServer;
    for await (const [routingId, ...parts] of socket) {
      const sender = (onBroken: () => void): SendMessage =>
        createSender(socket, { routingId, onBroken, compressor: encrypted ? new Compressor() : undefined });
      handler.onMessage({ id: `${encrypted} ${routingId.toString('hex')}`, sender }, parts);
    }
  }
}
