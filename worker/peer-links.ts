// The links that carry tiles and pages between workers: socket files within a host, and sealed TCP between hosts.
// A link runs one way, from a PUSH socket to the other worker's PULL socket, which is that worker's "inbox".
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { context, Pull, Push } from 'zeromq';
import { ClusterError } from '../common/errors.ts';
import type { Inbox } from '../proto/assignment.ts';
import { Compressor } from '../proto/compression.ts';
import { peekKind, type MessageBody, type SendMessage } from '../proto/message.ts';
import { claimedSender, LinkOpener, LinkSealer, makeLinkSecret } from '../proto/sealing.ts';
import { createSender, endpointHost, localAddressFor, passwordClientOptions } from '../proto/sockets.ts';
import { HEARTBEAT_OPTIONS, RECEIVER_OPTIONS, SENDER_OPTIONS } from '../proto/sockets.ts';
import { ZapAuthenticator } from '../proto/zap-authenticator.ts';

const CONNECT_TIMEOUT_MS = 15_000;

// A link and its monitor are three sockets, so the default limit would allow some 340 peers. Set before any socket opens.
context.maxSockets = 16_384;

type PeerSettings = Pick<MessageBody<'welcome'>, 'worker' | 'network'>;

export interface PeerListener {
  onMessage(parts: Uint8Array[]): void;
  /** Messages to or from that worker may have been lost. `epoch` is the last in which the link was used. */
  onUnreachable(worker: number, epoch: number): void;
}

interface Link {
  send: SendMessage;
  lastEpoch: number;
  close(): void;
}

export class PeerLinks {
  readonly inbox: Inbox = { ipc: '', tcp: '', secret: '' };
  readonly #listener: PeerListener;
  readonly #sockets: Pull[] = [];
  readonly #inboxes = new Map<number, Inbox>();
  readonly #links = new Map<number, Link>();
  #settings: PeerSettings = { worker: 0, network: null };
  #authenticator?: ZapAuthenticator;
  #epoch = 0;

  constructor(listener: PeerListener) {
    this.#listener = listener;
  }

  async listen(socketFolder: string | undefined, settings: PeerSettings): Promise<void> {
    this.#settings = settings;
    if (socketFolder) {
      const endpoint = `ipc://${join(socketFolder, `${process.pid}`)}`;
      this.inbox.ipc = await this.#bind({}, endpoint, (parts) => this.#listener.onMessage(parts));
    }
    const { network } = settings;
    if (!network) return;
    const address = await localAddressFor(network.address);
    if (!address) throw new ClusterError(`it has no route to ${network.address}.`);
    this.#authenticator = await ZapAuthenticator.open();
    this.#authenticator.allowPassword(network.password);
    this.inbox.secret = makeLinkSecret();
    const opener = new LinkOpener(this.inbox.secret);
    const onMessage = (parts: Buffer[]) => this.#onNetworkMessage(opener, parts);
    this.inbox.tcp = await this.#bind(this.#authenticator.serverOptions(), `tcp://${address}:*`, onMessage);
  }

  /** Links outlive an epoch, so the loss of one worker closes only the links to that worker. */
  enterEpoch(epoch: number, inboxes: ReadonlyMap<number, Inbox> = new Map()): void {
    this.#epoch = Math.max(epoch, this.#epoch);
    for (const [worker, inbox] of inboxes) this.setInbox(worker, inbox);
  }

  /** A worker that has been started again has another inbox, and needs a new link. */
  setInbox(worker: number, inbox: Inbox): void {
    const known = this.#inboxes.get(worker);
    this.#inboxes.set(worker, inbox);
    if (known?.ipc !== inbox.ipc || known.secret !== inbox.secret) this.#links.get(worker)?.close();
  }

  /** Whether both workers are children of the coordinator, which gives its children one socket folder. */
  isSibling(worker: number): boolean {
    const ipc = this.#inboxes.get(worker)?.ipc;
    return Boolean(ipc && this.inbox.ipc && dirname(ipc) === dirname(this.inbox.ipc));
  }

  senderTo(worker: number): SendMessage {
    const link = this.#links.get(worker) ?? this.#connect(worker);
    link.lastEpoch = this.#epoch;
    return link.send;
  }

  close(): void {
    for (const link of this.#links.values()) link.close();
    for (const socket of this.#sockets) socket.close();
    this.#authenticator?.close();
  }

  async #bind(security: object, endpoint: string, onMessage: (parts: Buffer[]) => void): Promise<string> {
    const socket = new Pull({ ...RECEIVER_OPTIONS, ...security });
    this.#sockets.push(socket);
    await socket.bind(endpoint);
    const read = async () => {
      for await (const parts of socket) onMessage(parts);
    };
    void read();
    return socket.lastEndpoint ?? endpoint;
  }

  /** A refused message may stand in for one that a frame is waiting for, so it counts as a broken link. */
  #onNetworkMessage(opener: LinkOpener, parts: Buffer[]): void {
    const sender = claimedSender(parts);
    if (sender !== undefined) {
      opener.open(parts, (opened) =>
        opened ? this.#listener.onMessage(opened) : this.#listener.onUnreachable(sender, this.#epoch),
      );
    } else if (this.#settings.network?.plainTiles && peekKind(parts) === 'tiles') this.#listener.onMessage(parts);
  }

  /** The file must exist too, since containers on one host may each have a temporary folder of their own. */
  #canUseSocketFile({ ipc, tcp }: Inbox): boolean {
    const sameHost = !tcp || endpointHost(tcp) === endpointHost(this.inbox.tcp);
    return ipc !== '' && sameHost && (!tcp || existsSync(ipc.slice('ipc://'.length)));
  }

  #connect(worker: number): Link {
    const inbox = this.#inboxes.get(worker) ?? { ipc: '', tcp: '', secret: '' };
    const network = this.#canUseSocketFile(inbox) ? null : this.#settings.network;
    const security = network && { ...HEARTBEAT_OPTIONS, ...passwordClientOptions(network.password) };
    const socket = new Push({ ...SENDER_OPTIONS, ...security });
    const onBroken = () => {
      if (socket.closed) return;
      link.close();
      this.#listener.onUnreachable(worker, link.lastEpoch);
    };
    const deadline = setTimeout(onBroken, CONNECT_TIMEOUT_MS);
    socket.events.on('handshake', () => clearTimeout(deadline));
    socket.events.on('disconnect', onBroken);
    socket.connect(network ? inbox.tcp : inbox.ipc);

    const sealer = network && new LinkSealer(inbox.secret, this.#settings.worker);
    const sendPlain = createSender(socket, { onBroken });
    const sendSealed = sealer ? createSender(socket, { onBroken, sealer, compressor: new Compressor() }) : sendPlain;
    const link: Link = {
      send: (message, parts) => (network?.plainTiles && message.tiles ? sendPlain : sendSealed)(message, parts),
      lastEpoch: this.#epoch,
      close: () => {
        clearTimeout(deadline);
        socket.close();
        this.#links.delete(worker);
      },
    };
    this.#links.set(worker, link);
    return link;
  }
}
