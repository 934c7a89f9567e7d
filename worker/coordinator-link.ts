// A worker's link to its coordinator. A broken link is final, since the messages sent meanwhile would be missing.
import { curveKeyPair, Dealer } from 'zeromq';
import { ClusterError } from '../common/errors.ts';
import { Compressor } from '../proto/compression.ts';
import type { JoinInfo } from '../proto/join-info.ts';
import { decodeMessage, type ReceivedMessage, type SendMessage } from '../proto/message.ts';
import { curveClientOptions, HEARTBEAT_OPTIONS, createSender, SOCKET_OPTIONS } from '../proto/sockets.ts';

const CONNECT_TIMEOUT_MS = 20_000;

export class CoordinatorLink {
  readonly send: SendMessage;
  /** The key that the coordinator has to be told of, if this worker made its own. */
  readonly newPublicKey?: string;
  /** Resolves, to the cause, when the coordinator can no longer be reached. */
  readonly lost: Promise<Error>;
  readonly #socket: Dealer;

  constructor({ endpoint, coordinatorKey, keys, parent }: JoinInfo) {
    const pair = coordinatorKey ? (keys ?? curveKeyPair()) : undefined;
    if (!keys) this.newPublicKey = pair?.publicKey;
    const curve = coordinatorKey && pair && curveClientOptions(coordinatorKey, pair);
    const socket = new Dealer({ ...SOCKET_OPTIONS, ...curve, ...(!parent && HEARTBEAT_OPTIONS) });
    this.#socket = socket;
    this.send = createSender(socket, { onBroken: () => {}, compressor: curve ? new Compressor() : undefined });
    this.lost = new Promise((resolve) => {
      const lose = (cause: string) => resolve(new ClusterError(`The coordinator at ${endpoint} ${cause}.`));
      let cause = 'did not let this worker in: its run is over, or the join file is of another run';
      const deadline = setTimeout(() => lose('cannot be reached from this host'), CONNECT_TIMEOUT_MS).unref();
      socket.events.on('connect', () => clearTimeout(deadline));
      socket.events.on('handshake', () => (cause = 'has gone'));
      socket.events.on('disconnect', () => lose(cause));
    });
    socket.connect(endpoint);
  }

  async *messages(): AsyncGenerator<ReceivedMessage> {
    for await (const parts of this.#socket) yield decodeMessage(parts);
  }

  close(): void {
    this.#socket.close();
  }
}
