// Serves the library over ZeroMQ. The Python package is its client.
import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import { LRUCache } from 'lru-cache';
import { curveKeyPair, Router } from 'zeromq';
import { atExit } from '../common/at-exit.ts';
import { messageOf } from '../common/errors.ts';
import { InputError, launch, type Cluster, type LaunchOptions, type SortlastEvent } from '../library/index.ts';
import { RpcReply, RpcRequest } from '../proto/generated/rpc.js';
import type { RpcAddress } from '../proto/rpc-address.ts';
import { serializeError } from '../proto/serialized-error.ts';
import { makeSocketFolder, SOCKET_OPTIONS } from '../proto/sockets.ts';
import { ZapAuthenticator } from '../proto/zap-authenticator.ts';
import { BinaryResult, decodeArrays } from './arrays.ts';
import { METHODS } from './methods.ts';
import { RpcSession, serveCluster, type ServedCluster } from './session.ts';

export { encodeAddress } from '../proto/rpc-address.ts';
export { writeConnectFile } from './connect-file.ts';

/** A client may die without a word, so the one that has been silent longest gives way to a new one. */
const SESSIONS_MAX = 64;

export interface RpcOptions {
  /** A running cluster, which `close` leaves running. Without one, a client launches it. */
  cluster?: Cluster;
  /** The interface to listen on. By default the server is for this host alone. */
  host?: string;
}

export class RpcServer {
  #socket?: Router;
  #served?: ServedCluster;
  #launching?: Promise<void>;
  readonly #closing = new AbortController();
  readonly #cleanUps: (() => unknown)[] = [];
  readonly #sessions = new LRUCache<string, RpcSession>({
    max: SESSIONS_MAX,
    dispose: (session) => void session.close(),
  });

  /** Whoever has the address can do all that this process can. */
  async listen({ cluster, host }: RpcOptions = {}): Promise<RpcAddress> {
    if (cluster) {
      this.#served = serveCluster(cluster);
      this.#cleanUps.push(cluster.subscribe((event) => this.#broadcast(event)));
    }
    const authenticator = await ZapAuthenticator.open();
    this.#cleanUps.push(() => authenticator.close());
    const folder = host === undefined ? makeSocketFolder() : undefined;
    const address = await (folder ? this.#bindFile(authenticator, folder) : this.#bindPort(authenticator, host));
    void this.#receive(this.#socket!);
    return address;
  }

  async close(): Promise<void> {
    this.#socket?.close();
    this.#closing.abort();
    await Promise.all([...this.#sessions.values()].map((session) => session.close()));
    await this.#launching?.catch(() => {});
    for (const cleanUp of this.#cleanUps.splice(0)) await cleanUp();
    this.#served?.dataSets.close();
  }

  async #bindFile(authenticator: ZapAuthenticator, folder: string): Promise<RpcAddress> {
    const remove = () => rmSync(folder, { recursive: true, force: true });
    this.#cleanUps.push(remove, atExit(remove));
    const [endpoint, password] = [`ipc://${folder}/rpc`, randomBytes(24).toString('base64url')];
    authenticator.allowPassword(password);
    this.#socket = new Router({ ...SOCKET_OPTIONS, ...authenticator.serverOptions() });
    await this.#socket.bind(endpoint);
    return { endpoint, password };
  }

  async #bindPort(authenticator: ZapAuthenticator, host = '127.0.0.1'): Promise<RpcAddress> {
    const [server, keys] = [curveKeyPair(), curveKeyPair()];
    authenticator.allowKey(keys.publicKey);
    const ipv6 = isIPv6(host);
    this.#socket = new Router({ ...SOCKET_OPTIONS, ...authenticator.serverOptions(server.secretKey), ipv6 });
    await this.#socket.bind(`tcp://${ipv6 ? `[${host}]` : host}:*`).catch((error: unknown) => {
      throw new InputError(`cannot listen on ${host}: ${messageOf(error)}`);
    });
    const endpoint = this.#socket.lastEndpoint!.replace(/(?<=\/\/)(0\.0\.0\.0|\[::\])/, hostname());
    return { endpoint, serverKey: server.publicKey, keys };
  }

  async #receive(socket: Router): Promise<void> {
    for await (const [routingId, header, ...parts] of socket) {
      let request: RpcRequest;
      try {
        request = RpcRequest.decode(header);
      } catch {
        // It has no id that an answer could name.
        continue;
      }
      const session = this.#sessions.get(request.client) ?? new RpcSession();
      this.#sessions.set(request.client, Object.assign(session, { routingId }));
      if (request.method === '') session.calls.get(request.id)?.abort();
      else void this.#answer(session, request, parts);
    }
  }

  async #answer(session: RpcSession, request: RpcRequest, parts: Uint8Array[]): Promise<void> {
    const [{ id }, call] = [request, new AbortController()];
    session.calls.set(id, call);
    this.#sendEvents(session);
    try {
      const method = METHODS.get(request.method);
      if (!method) throw new InputError(`This version of sortlast has no method "${request.method}".`);
      const result = await method(JSON.parse(request.parameters), {
        arrays: decodeArrays(request.arrays, parts),
        signal: call.signal,
        session,
        served: this.#served,
        launch: (inputs, options) => this.#launchOnce(inputs, options),
      });
      if (result instanceof BinaryResult) {
        const arrays = [{ name: 'bytes', type: 'uint8', parts: 1 }];
        this.#send(session, { id, value: JSON.stringify(result.value ?? null), arrays }, [result.bytes]);
      } else this.#send(session, { id, value: JSON.stringify(result ?? null) });
    } catch (error) {
      const { name, message } = serializeError(error);
      this.#send(session, { id, error: name, message });
    } finally {
      session.calls.delete(id);
    }
  }

  #launchOnce(inputs: string[], options: LaunchOptions): Promise<void> {
    if (this.#served || this.#launching) throw new InputError('A cluster has been launched already.');
    const onEvent = (event: SortlastEvent) => this.#broadcast(event);
    this.#launching = launch(inputs, { ...options, onEvent, signal: this.#closing.signal }).then((cluster) => {
      this.#served = serveCluster(cluster);
      this.#cleanUps.push(() => cluster.close());
    });
    return this.#launching;
  }

  #broadcast(event: SortlastEvent): void {
    for (const session of this.#sessions.values()) {
      session.queueEvent(event);
      this.#sendEvents(session);
    }
  }

  #sendEvents(session: RpcSession): void {
    for (const event of session.takeEvents()) this.#send(session, { value: JSON.stringify(event) });
  }

  /** A reply to a client that has gone is dropped. */
  #send({ routingId }: RpcSession, reply: RpcReply.$Properties, parts: Uint8Array[] = []): void {
    if (this.#socket?.closed !== false) return;
    this.#socket.send([routingId, RpcReply.encode(reply).finish(), ...parts]).catch(() => {});
  }
}
