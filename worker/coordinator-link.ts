// A worker's link to its coordinator. A broken link is final, since the messages sent meanwhile would be missing.
// From another host it is two connections: CURVE for control, and a "bulk" one, sealed with AES, for pixels and pages.
import { curveKeyPair, Dealer } from 'zeromq';
import { ClusterError } from '../common/errors.ts';
import { Compressor } from '../proto/compression.ts';
import type { JoinInfo } from '../proto/join-info.ts';
import { decodeMessage, type MessageBody, type ReceivedMessage, type SendMessage } from '../proto/message.ts';
import { LinkOpener, LinkSealer } from '../proto/sealing.ts';
import { createSender, curveClientOptions, endpointHost, passwordClientOptions } from '../proto/sockets.ts';
import { HEARTBEAT_OPTIONS, SOCKET_OPTIONS } from '../proto/sockets.ts';

const CONNECT_TIMEOUT_MS = 20_000;
const BULK_CONNECT_TIMEOUT_MS = 3000;
/** `done` must not overtake its frame's pixels, and a `fetch` shows the coordinator where to send the answer. */
const BULK_KINDS = ['presented', 'tile', 'done', 'fetch', 'blob'] as const;

export class CoordinatorLink {
  /** The key that the coordinator has to be told of, if this worker made its own. */
  readonly newPublicKey?: string;
  /** Resolves, to the cause, when the coordinator can no longer be reached. */
  readonly lost: Promise<Error>;
  readonly #endpoint: string;
  readonly #control: Dealer;
  readonly #sendControl: SendMessage;
  #bulk?: Dealer;
  #sendBulk?: SendMessage;
  #lose!: (cause: string) => void;

  constructor({ endpoint, coordinatorKey, keys, parent }: JoinInfo) {
    const pair = coordinatorKey ? (keys ?? curveKeyPair()) : undefined;
    if (!keys) this.newPublicKey = pair?.publicKey;
    const curve = coordinatorKey && pair && curveClientOptions(coordinatorKey, pair);
    const socket = new Dealer({ ...SOCKET_OPTIONS, ...curve, ...(!parent && HEARTBEAT_OPTIONS) });
    this.#endpoint = endpoint;
    this.#control = socket;
    this.#sendControl = createSender(socket, { onBroken: () => {}, compressor: curve ? new Compressor() : undefined });
    this.lost = new Promise((resolve) => {
      this.#lose = (cause) => resolve(new ClusterError(`The coordinator at ${endpoint} ${cause}.`));
    });
    let cause = 'did not let this worker in: its run is over, or the join file is of another run';
    const deadline = setTimeout(() => this.#lose('cannot be reached from this host'), CONNECT_TIMEOUT_MS).unref();
    socket.events.on('connect', () => clearTimeout(deadline));
    socket.events.on('handshake', () => (cause = 'has gone'));
    socket.events.on('disconnect', () => this.#lose(cause));
    socket.connect(endpoint);
  }

  readonly send: SendMessage = (message, parts) => {
    const isBulk = BULK_KINDS.some((kind) => message[kind]);
    return ((isBulk && this.#sendBulk) || this.#sendControl)(message, parts);
  };

  /** The messages of the control connection. */
  async *messages(): AsyncGenerator<ReceivedMessage> {
    for await (const parts of this.#control) yield decodeMessage(parts);
  }

  /**
   * Call it before any pixels are sent. If the port cannot be reached, as through a tunnel for the control port alone,
   * everything stays on the control connection.
   */
  async connectBulk(
    { port, password, sender, toCoordinator, toWorker }: NonNullable<MessageBody<'welcome'>['bulk']>,
    onMessage: (message: ReceivedMessage) => void,
  ): Promise<void> {
    const socket = new Dealer({ ...SOCKET_OPTIONS, ...HEARTBEAT_OPTIONS, ...passwordClientOptions(password) });
    this.#bulk = socket;
    const connected = await new Promise((resolve) => {
      const deadline = setTimeout(() => resolve(false), BULK_CONNECT_TIMEOUT_MS);
      // The handshake itself may take long, since it waits for a coordinator that is busy.
      socket.events.on('connect', () => clearTimeout(deadline));
      socket.events.on('handshake', () => resolve(true));
      socket.events.on('disconnect', () => (this.#sendBulk ? this.#lose('has gone') : resolve(false)));
      socket.connect(`tcp://${endpointHost(this.#endpoint)}:${port}`);
    });
    if (!connected) return socket.close();
    const sealer = new LinkSealer(toCoordinator, sender);
    this.#sendBulk = createSender(socket, { onBroken: () => {}, sealer, compressor: new Compressor() });
    void this.#readBulk(socket, new LinkOpener(toWorker), onMessage);
  }

  close(): void {
    this.#control.close();
    this.#bulk?.close();
  }

  async #readBulk(socket: Dealer, opener: LinkOpener, onMessage: (message: ReceivedMessage) => void): Promise<void> {
    for await (const sealed of socket) {
      opener.open(sealed, (parts) =>
        parts ? onMessage(decodeMessage(parts)) : this.#lose('sent a message that was changed on its way'),
      );
    }
  }
}
