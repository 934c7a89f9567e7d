// Links to a rank of a simulation, which serves its own pieces. A request is an `RpcRequest` whose `client` is the
// rank's token and whose `id` is the step. The reply is an `RpcReply`, and then the piece if the rank still has it.
import { Context, curveKeyPair, Dealer } from 'zeromq';
import { StorageError } from '../common/errors.ts';
import type { RankAddress, RankPiece } from '../scene/streams/step-queue.ts';
import { RpcRequest } from './generated/rpc.js';
import { curveClientOptions, HEARTBEAT_OPTIONS, SOCKET_OPTIONS } from './sockets.ts';

const CONNECT_TIMEOUT_MS = 10_000;

/** The default context has room for too few sockets to watch a thousand ranks. */
let context: Context | undefined;

/** `onBroken` is called when the rank has gone, or cannot be reached. */
export function connectToRank({ endpoint, serverKey }: RankAddress, onBroken: () => void): Dealer {
  context ??= new Context({ blocky: false, maxSockets: 65_535 });
  const security = curveClientOptions(serverKey, curveKeyPair());
  const timeouts = { ...HEARTBEAT_OPTIONS, connectTimeout: CONNECT_TIMEOUT_MS };
  const socket = new Dealer({ ...SOCKET_OPTIONS, ...timeouts, ...security, context });
  for (const event of ['disconnect', 'connect:retry'] as const) socket.events.on(event, onBroken);
  socket.connect(endpoint);
  return socket;
}

export async function fetchRankPiece(piece: RankPiece): Promise<Uint8Array> {
  const socket = connectToRank(piece, () => socket.close());
  try {
    await socket.send(RpcRequest.encode({ client: piece.token, id: piece.step }).finish());
    const [, bytes] = await socket.receive();
    if (bytes?.length !== piece.bytes) throw new Error('it no longer has the piece');
    return bytes;
  } catch (cause) {
    throw new StorageError(`Rank ${piece.rank} of the stream has died or cannot be reached.`, { cause });
  } finally {
    if (!socket.closed) socket.close();
  }
}
