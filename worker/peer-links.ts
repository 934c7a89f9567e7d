// The links that carry tiles and blobs between workers: socket files within a host, and guarded TCP between hosts.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { context, Pull, Push } from 'zeromq';
import { ClusterError } from '../common/errors.ts';
import type { Inbox } from '../proto/assignment.ts';
import { Compressor } from '../proto/compression.ts';
import { ZapAuthenticator } from '../proto/zap-authenticator.ts';
import type { MessageBody, SendMessage } from '../proto/message.ts';
import { endpointHost, localAddressFor, curveClientOptions, createSender } from '../proto/sockets.ts';
import { HEARTBEAT_OPTIONS, RECEIVER_OPTIONS, SENDER_OPTIONS } from '../proto/sockets.ts';

const CONNECT_TIMEOUT_MS = 15_000;

// A link and the watch on it are three sockets, so the default would allow some 340 peers. It is read at the first socket.
context.maxSockets = 16_384;

type Guard = MessageBody<'welcome'>['guard'];

export interface PeerListener {
  onMessage(parts: Uint8Array[]): void;
  /** Whatever was sent on that link may be lost. */
  onUnreachable(worker: number, epoch: number): void;
}

interface Link {
  send: SendMessage;
  close(): void;
}

export class PeerLinks {
  readonly inbox: Inbox = { ipc: '', tcp: '' };
  readonly #listener: PeerListener;
  readonly #sockets: Pull[] = [];
  readonly #inboxes = new Map<number, Inbox>();
  readonly #links = new Map<number, Link>();
  #guard: Guard = null;
  #gate?: ZapAuthenticator;
  #epoch = 0;

  constructor(listener: PeerListener) {
    this.#listener = listener;
  }

  async listen(socketFolder: string | undefined, guard: Guard): Promise<void> {
    this.#guard = guard;
    if (socketFolder) this.inbox.ipc = await this.#bind({}, `ipc://${join(socketFolder, `${process.pid}`)}`);
    if (!guard) return;
    const address = await localAddressFor(guard.address);
    if (!address) throw new ClusterError(`it has no route to ${guard.address}.`);
    this.#gate = await ZapAuthenticator.open();
    if (guard.password) this.#gate.allowPassword(guard.password);
    else this.#gate.allowKey(guard.publicKey);
    this.inbox.tcp = await this.#bind(this.#gate.serverOptions(guard.secretKey), `tcp://${address}:*`);
  }

  /** A new epoch may have other processes behind the same numbers, and wants nothing that is still queued. */
  enterEpoch(epoch: number, inboxes: ReadonlyMap<number, Inbox> = new Map()): void {
    if (epoch > this.#epoch) this.#hangUp();
    this.#epoch = Math.max(epoch, this.#epoch);
    for (const [worker, inbox] of inboxes) this.setInbox(worker, inbox);
  }

  /** A worker that has been started again has another inbox, and needs a new link. */
  setInbox(worker: number, inbox: Inbox): void {
    const known = this.#inboxes.get(worker);
    this.#inboxes.set(worker, inbox);
    if (known?.ipc === inbox.ipc && known.tcp === inbox.tcp) return;
    this.#links.get(worker)?.close();
    this.#links.delete(worker);
  }

  senderTo(worker: number): SendMessage {
    const link = this.#links.get(worker) ?? this.#connect(worker);
    this.#links.set(worker, link);
    return link.send;
  }

  close(): void {
    this.#hangUp();
    for (const socket of this.#sockets) socket.close();
    this.#gate?.close();
  }

  #hangUp(): void {
    for (const link of this.#links.values()) link.close();
    this.#links.clear();
  }

  async #bind(guard: object, endpoint: string): Promise<string> {
    const socket = new Pull({ ...RECEIVER_OPTIONS, ...guard });
    this.#sockets.push(socket);
    await socket.bind(endpoint);
    void this.#read(socket);
    return socket.lastEndpoint ?? endpoint;
  }

  async #read(socket: Pull): Promise<void> {
    for await (const parts of socket) this.#listener.onMessage(parts);
  }

  /** Containers on one host may each have a temporary folder of their own. */
  #isNear({ ipc, tcp }: Inbox): boolean {
    const sameHost = !tcp || endpointHost(tcp) === endpointHost(this.inbox.tcp);
    return ipc !== '' && sameHost && (!tcp || existsSync(ipc.slice('ipc://'.length)));
  }

  #connect(worker: number): Link {
    const inbox = this.#inboxes.get(worker) ?? { ipc: '', tcp: '' };
    const guard = this.#isNear(inbox) ? null : this.#guard;
    const socket = new Push({ ...SENDER_OPTIONS, ...(guard && { ...HEARTBEAT_OPTIONS, ...credentialsOf(guard) }) });
    const epoch = this.#epoch;
    const onBroken = () => socket.closed || this.#listener.onUnreachable(worker, epoch);
    const deadline = setTimeout(onBroken, CONNECT_TIMEOUT_MS);
    socket.events.on('handshake', () => clearTimeout(deadline));
    socket.events.on('disconnect', onBroken);
    socket.connect(guard ? inbox.tcp : inbox.ipc);
    const compressor = guard?.secretKey ? new Compressor() : undefined;
    const close = () => {
      clearTimeout(deadline);
      socket.close();
    };
    return { send: createSender(socket, { onBroken, compressor }), close };
  }
}

const credentialsOf = (guard: NonNullable<Guard>) =>
  guard.password
    ? { plainUsername: 'worker', plainPassword: guard.password }
    : curveClientOptions(guard.publicKey, guard);
