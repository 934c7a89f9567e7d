// The coordinator's sockets: one in a private folder for its children, and one behind a gate for everyone else.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { curveKeyPair, Router } from 'zeromq';
import { atExit } from '../common/at-exit.ts';
import { ClusterError, messageOf } from '../common/errors.ts';
import { Compressor } from '../proto/compression.ts';
import { Gate } from '../proto/gate.ts';
import type { Invitation } from '../proto/invitation.ts';
import type { Send } from '../proto/message.ts';
import { makeSocketFolder, senderOf, SOCKET_OPTIONS } from '../proto/sockets.ts';

const FAREWELL_MS = 1000;

export interface Listen {
  address: string;
  port?: number;
}

export interface Connection {
  /** Unique for as long as it lasts. */
  id: string;
  sender(onBroken: () => void): Send;
}

export interface HubListener {
  onMessage(connection: Connection, parts: Uint8Array[]): void;
  /** Some connection has ended. ZeroMQ does not say which, but a send to it will fail. */
  onDisconnect(): void;
}

type Door = Pick<Invitation, 'endpoint' | 'coordinatorKey'>;

export class Hub {
  socketFolder?: string;
  /** How children of this process connect. */
  localDoor: Door = { endpoint: '' };
  /** Absent unless the run has other hosts, or this system has no private sockets. */
  networkDoor?: Door;
  readonly #sockets: Router[] = [];
  readonly #forgetExit = atExit(() => this.#removeFolder());
  #gate?: Gate;
  #networkConnections = 0;
  #onAllGone?: () => void;

  /** Without children there is no folder, since no one would remove it if this process were killed. */
  static async open(listen: Listen | undefined, hasChildren: boolean): Promise<Hub> {
    const hub = new Hub();
    try {
      if (hasChildren) hub.socketFolder = makeSocketFolder();
      if (listen || !hub.socketFolder) hub.localDoor = await hub.#openNetwork(listen ?? { address: '127.0.0.1' });
      if (hub.socketFolder) hub.localDoor = { endpoint: await hub.#bind({}, `ipc://${join(hub.socketFolder, 'hub')}`) };
      return hub;
    } catch (error) {
      await hub.close();
      throw error;
    }
  }

  serve(listener: HubListener): void {
    for (const socket of this.#sockets) {
      socket.events.on('disconnect', () => listener.onDisconnect());
      void this.#read(socket, listener);
    }
  }

  admit(publicKey: string): void {
    this.#gate?.admitKey(publicKey);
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

  async #openNetwork({ address, port }: Listen): Promise<Door> {
    const { publicKey, secretKey } = curveKeyPair();
    this.#gate = await Gate.open();
    const endpoint = await this.#bind(this.#gate.server(secretKey), `tcp://${address}:${port ?? '*'}`);
    const [{ events }] = this.#sockets;
    events.on('accept', () => this.#networkConnections++);
    events.on('disconnect', () => --this.#networkConnections <= 0 && this.#onAllGone?.());
    return (this.networkDoor = { endpoint, coordinatorKey: publicKey });
  }

  async #bind(guard: object, endpoint: string): Promise<string> {
    const socket = new Router({ ...SOCKET_OPTIONS, ...guard, mandatory: true });
    this.#sockets.push(socket);
    await socket.bind(endpoint).catch((error: unknown) => {
      throw new ClusterError(`Cannot listen on ${endpoint}: ${messageOf(error)}.`);
    });
    return socket.lastEndpoint ?? endpoint;
  }

  async #read(socket: Router, listener: HubListener): Promise<void> {
    const encrypted = socket.curveServer;
    for await (const [routingId, ...parts] of socket) {
      const sender = (onBroken: () => void): Send =>
        senderOf(socket, { routingId, onBroken, compressor: encrypted ? new Compressor() : undefined });
      listener.onMessage({ id: `${encrypted} ${routingId.toString('hex')}`, sender }, parts);
    }
  }
}
