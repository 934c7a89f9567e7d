// The socket at which the ranks of a simulation announce their steps. Their data never passes through it.
import { curveKeyPair, Router, type Dealer } from 'zeromq';
import * as z from 'zod';
import { ClusterError, InputError } from '../common/errors.ts';
import { RpcReply, RpcRequest } from '../proto/generated/rpc.js';
import { PART_BYTES_MAX } from '../proto/message.ts';
import { connectToRank } from '../proto/rank-link.ts';
import { encodeAddress } from '../proto/rpc-address.ts';
import { serializeError } from '../proto/serialized-error.ts';
import { SOCKET_OPTIONS } from '../proto/sockets.ts';
import { ZapAuthenticator } from '../proto/zap-authenticator.ts';
import { validate } from '../scene/graph/validate.ts';
import type { StepQueue } from '../scene/streams/step-queue.ts';
import type { StreamTarget } from './contract.ts';

const count = z.int().min(0);
const openSchema = z.object({
  name: z.string(),
  rankCount: z.int().min(1),
  whenBusy: z.enum(['wait', 'drop']),
  rank: count,
  host: z.string(),
  endpoint: z.string().regex(/^tcp:\/\/[\d.]+:\d+$/),
  serverKey: z.string().length(40),
  token: z.string(),
});
const publishSchema = z.object({
  step: count,
  time: z.number(),
  piece: z.object({ kind: z.enum(['image', 'mesh']), bytes: count.max(PART_BYTES_MAX) }).optional(),
});

export class StreamListener {
  readonly #target: StreamTarget;
  readonly #queue: StepQueue;
  /** By the client's name. `watch` is a link that does nothing but break when the rank dies. */
  readonly #ranks = new Map<string, { rank: number; watch: Dealer }>();
  #authenticator?: ZapAuthenticator;
  #socket?: Router;

  constructor(target: StreamTarget) {
    this.#target = target;
    this.#queue = target.queue;
  }

  /** Gives what the join file tells the ranks. */
  async listen(host: string): Promise<string> {
    const [server, keys] = [curveKeyPair(), curveKeyPair()];
    this.#authenticator = await ZapAuthenticator.open();
    this.#authenticator.allowKey(keys.publicKey);
    this.#socket = new Router({ ...SOCKET_OPTIONS, ...this.#authenticator.serverOptions(server.secretKey) });
    await this.#socket.bind(`tcp://${host}:*`);
    void this.#receive(this.#socket);
    return encodeAddress({ endpoint: this.#socket.lastEndpoint!, serverKey: server.publicKey, keys });
  }

  close(): void {
    this.#queue.fail(new ClusterError('The cluster has ended.'));
    for (const { watch } of this.#ranks.values()) if (!watch.closed) watch.close();
    this.#socket?.close();
    this.#authenticator?.close();
  }

  async #receive(socket: Router): Promise<void> {
    for await (const [routingId, header] of socket) {
      // A message that cannot be decoded, or a rank that has gone, gets no reply.
      this.#answer(header)
        .then((reply) => socket.send([routingId, RpcReply.encode(reply).finish()]))
        .catch(() => {});
    }
  }

  async #answer(header: Uint8Array): Promise<RpcReply.$Properties> {
    const { id, client, method, parameters } = RpcRequest.decode(header);
    try {
      return { id, value: JSON.stringify((await this.#call(client, method, JSON.parse(parameters))) ?? null) };
    } catch (error) {
      const { name, message } = serializeError(error);
      return { id, error: name, message };
    }
  }

  async #call(client: string, method: string, parameters: unknown): Promise<unknown> {
    const rank = this.#ranks.get(client)?.rank;
    if (rank === undefined && method === 'open') return this.#open(client, validate(openSchema, parameters));
    if (rank !== undefined && method === 'publish')
      return this.#queue.publish(rank, validate(publishSchema, parameters));
    if (rank !== undefined && method === 'close') {
      return this.#queue.close(rank, validate(z.object({ stepCount: count }), parameters).stepCount);
    }
    throw new InputError('A join file lets a rank open a stream, publish steps and close it, and nothing else.');
  }

  async #open(client: string, { name, rankCount, whenBusy, ...address }: z.output<typeof openSchema>): Promise<void> {
    const shown = await this.#target.findName();
    if (shown !== name) {
      throw new InputError(
        `The scene shows ${shown === undefined ? 'no stream' : `the stream "${shown}"`}, and not "${name}".`,
      );
    }
    this.#queue.open({ name, rankCount, whenBusy }, address);
    const { rank } = address;
    const watch = connectToRank(address, () => {
      this.#queue.fail(new ClusterError(`${this.#queue.describe(rank)} has died or cannot be reached.`));
      if (!watch.closed) watch.close();
    });
    this.#ranks.set(client, { rank, watch });
  }
}
