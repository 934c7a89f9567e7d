// The coordinator's sockets: one in a private folder for its children, and one behind a gate for everyone else.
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

const FAREWELL_MS = 1000;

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

type Door = Pick<JoinInfo, 'endpoint' | 'coordinatorKey'>;

export class WorkerListener {
  socketFolder?: string;
  /** How children of this process connect. */
  localEndpoint: Door = { endpoint: '' };
  /** Absent unless the run has other hosts, or this system has no private sockets. */
  networkEndpoint?: Door;
  readonly #sockets: Router[] = [];
  readonly #forgetExit = atExit(() => this.#removeFolder());
  #gate?: ZapAuthenticator;
  #networkConnections = 0;
  #onAllGone?: () => void;

  /** Without children there is no folder, since no one would remove it if this process were killed. */
  static async open(listen: ListenAddress | undefined, hasChildren: boolean): Promise<WorkerListener> {
    const hub = new WorkerListener();
    try {
      if (hasChildren) hub.socketFolder = makeSocketFolder();
      if (listen || !hub.socketFolder) hub.localEndpoint = await hub.#openNetwork(listen ?? { address: '127.0.0.1' });
      if (hub.socketFolder)
        hub.localEndpoint = { endpoint: await hub.#bind({}, `ipc://${join(hub.socketFolder, 'hub')}`) };
      return hub;
    } catch (error) {
      await hub.close();
      throw error;
    }
  }

  serve(listener: ConnectionHandler): void {
    for (const socket of this.#sockets) {
      socket.events.on('disconnect', () => listener.onDisconnect());
      void this.#read(socket, listener);
    }
  }

  allowKey(publicKey: string): void {
    this.#gate?.allowKey(publicKey);
  }

  /** Waits a little for workers on other hosts to hang up, since closing discards what was last sent to them. */
  async close(): Promise<void> {
    if (this.#networkConnections > 0) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, FAREWELL_MS);
        this.#onAllGone = () => resolve(clearTimeout(timer));
      });
    }
    for (const socket of this.#sockets) socket.close();
    this.#gate?.close();
    this.#forgetExit();
    this.#removeFolder();
  }

  #removeFolder(): void {
    if (this.socketFolder) rmSync(this.socketFolder, { recursive: true, force: true });
  }

  async #openNetwork({ address, port }: ListenAddress): Promise<Door> {
    const { publicKey, secretKey } = curveKeyPair();
    this.#gate = await ZapAuthenticator.open();
    const endpoint = await this.#bind(this.#gate.serverOptions(secretKey), `tcp://${address}:${port ?? '*'}`);
    const [{ events }] = this.#sockets;
    events.on('accept', () => this.#networkConnections++);
    events.on('disconnect', () => --this.#networkConnections <= 0 && this.#onAllGone?.());
    return (this.networkEndpoint = { endpoint, coordinatorKey: publicKey });
  }

  async #bind(guard: object, endpoint: string): Promise<string> {
    const socket = new Router({ ...SOCKET_OPTIONS, ...guard, mandatory: true });
    this.#sockets.push(socket);
    await socket.bind(endpoint).catch((error: unknown) => {
      throw new ClusterError(`Cannot listen on ${endpoint}: ${messageOf(error)}.`);
    });
    return socket.lastEndpoint ?? endpoint;
  }

  async #read(socket: Router, listener: ConnectionHandler): Promise<void> {
    const encrypted = socket.curveServer;
    for await (const [routingId, ...parts] of socket) {
      const sender = (onBroken: () => void): SendMessage =>
        createSender(socket, { routingId, onBroken, compressor: encrypted ? new Compressor() : undefined });
      listener.onMessage({ id: `${encrypted} ${routingId.toString('hex')}`, sender }, parts);
    }
  }
}
