// A worker's main thread: joins the sockets, the executor and the GPU thread for the length of a run.
import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { cardInUse, type Card } from '../common/cards.ts';
import { hostClockMs } from '../common/clock.ts';
import { ClusterError, InputError, StorageError } from '../common/errors.ts';
import { finalTilePlanes } from '../compositor/wire.ts';
import { decodeAssignment } from '../proto/assignment.ts';
import { serializeError } from '../proto/serialized-error.ts';
import { required, decodeStamp, type FrameStamp } from '../proto/fields.ts';
import { wireVersion, type JoinInfo } from '../proto/join-info.ts';
import { decodeMessage, ProtocolError, type MessageBody, type ReceivedMessage } from '../proto/message.ts';
import { makeSocketFolder } from '../proto/sockets.ts';
import { sendTile, decodeTile } from '../proto/tile.ts';
import { Executor, type ExecutorOutput } from './executor.ts';
import { FetchQueue } from './fetch-queue.ts';
import type { GpuClient } from './gpu-client.ts';
import { peakRssMb } from './peak-memory.ts';
import { PeerLinks } from './peer-links.ts';
import { Preparer } from './preparer.ts';
import { CoordinatorLink } from './coordinator-link.ts';

export interface CardAssignment {
  cards: Card[];
  chosen?: Card;
}

export class WorkerSession {
  readonly uplink: CoordinatorLink;
  readonly #invitation: JoinInfo;
  readonly #gpu: GpuClient;
  readonly #placement: CardAssignment;
  readonly #executor: Executor;
  readonly #peers: PeerLinks;
  readonly #fetches: FetchQueue;
  #preparer?: Preparer;
  #ownSocketFolder?: string;
  #failure?: unknown;

  constructor(invitation: JoinInfo, gpu: GpuClient, placement: CardAssignment) {
    this.#invitation = invitation;
    this.#gpu = gpu;
    this.#placement = placement;
    this.uplink = new CoordinatorLink(invitation);
    this.#fetches = new FetchQueue(this.uplink.send);
    this.#executor = new Executor(gpu, this.#outlet());
    this.#peers = new PeerLinks({
      onMessage: (parts) => this.#takeTile(parts),
      onUnreachable: (worker, epoch) => this.uplink.send({ unreachable: { worker, epoch } }),
    });
    gpu.onFetch = (id, blob) => this.#fetches.add(id, blob);
  }

  /** Resolves at the end of the run, and rejects if the coordinator sends this worker away. */
  async serve(): Promise<void> {
    const { launch } = this.#invitation;
    this.uplink.send({ hello: { version: wireVersion(), launch, host: hostname(), pid: process.pid } });
    void this.#gpu.broken.then((error) => this.#giveUp(error));
    for await (const message of this.uplink.messages()) {
      if (message.kind === 'stop') {
        if (!message.body.reason) return;
        throw this.#failure ?? new ClusterError(message.body.reason);
      }
      this.#take(message);
    }
  }

  close(): void {
    this.uplink.close();
    this.#peers.close();
    if (this.#ownSocketFolder) rmSync(this.#ownSocketFolder, { recursive: true, force: true });
  }

  /** The worker stays until it is told to stop, so that the coordinator hears the cause before it sees an exit. */
  #giveUp(error: unknown): void {
    this.#failure ??= error;
    this.uplink.send({ failed: { fault: serializeError(error) } });
  }

  #take({ kind, body, parts }: ReceivedMessage): void {
    switch (kind) {
      case 'welcome':
        return void this.#getReady(body).catch((error: unknown) => this.#giveUp(error));
      case 'ping':
        return void this.uplink.send({ pong: { sentMs: body.sentMs, workerMs: hostClockMs(), usage: this.#usage() } });
      case 'scene': {
        const { version, oldestVersion, key } = body;
        const bytes = required(parts.at(0), 'content');
        return this.#gpu.post({ kind: 'scene', update: { version, oldestVersion, key, bytes } });
      }
      case 'assignment': {
        const { assignment, inboxes } = decodeAssignment(body);
        this.#peers.enterEpoch(assignment.stamp.epoch, inboxes);
        return this.#executor.start(assignment);
      }
      case 'cancel':
        this.#peers.enterEpoch(body.epoch);
        return this.#executor.enter(body.epoch);
      case 'blob': {
        this.#fetches.answered();
        const fault = body.fault ? { name: body.fault.name, message: body.fault.message } : undefined;
        return this.#gpu.post({ kind: 'blob', id: body.id, bytes: parts.at(0), fault });
      }
      case 'prepare':
        this.#preparer ??= new Preparer(required(this.#invitation.parent, 'cache folder').cacheFolder);
        return void this.#preparer.prepare(body).then(() => this.uplink.send({ prepared: { id: body.id } }));
      default:
        throw new ProtocolError(`The coordinator sent a "${kind}" message, which only workers send.`);
    }
  }

  async #getReady({ guard }: MessageBody<'welcome'>): Promise<void> {
    const { parent } = this.#invitation;
    if (!parent) this.#ownSocketFolder = makeSocketFolder();
    await this.#peers.listen(parent?.socketFolder ?? this.#ownSocketFolder, guard);
    const { adapter, software } = await this.#gpu.opened;
    const { cards, chosen } = this.#placement;
    const cardSeen = software || cards.length < 2 ? undefined : await cardInUse();
    const cardChosen = chosen?.address;
    this.uplink.send({ ready: { inbox: this.#peers.inbox, adapter, software, cards, cardChosen, cardSeen } });
  }

  /** What cannot be read is dropped. If it names a frame, that frame fails instead of waiting for ever. */
  #takeTile(parts: Uint8Array[]): void {
    let stamp: FrameStamp | undefined;
    try {
      const message = decodeMessage(parts);
      if (message.kind !== 'tile') return;
      stamp = decodeStamp(message.body.stamp);
      this.#executor.receive(stamp, message.body.id, decodeTile(message.body, message.parts));
    } catch (error) {
      if (stamp) this.uplink.send({ failed: { stamp, fault: serializeError(error) } });
    }
  }

  #usage() {
    return { ...this.#gpu.usage, peakRssMb: peakRssMb() };
  }

  #outlet(): ExecutorOutput {
    const { send } = this.uplink;
    return {
      sendTransfer: (stamp, { id, worker }, tile) => sendTile(this.#peers.senderTo(worker), stamp, id, tile),
      sendPresented: (stamp, task, patch) => send({ piece: { stamp, task } }, finalTilePlanes(patch)),
      keepTile: (stamp, task, tile) => sendTile(send, stamp, task, tile),
      done: (stamp, spans, hit) => send({ done: { stamp, spans, hit, usage: this.#usage() } }),
      failed: (stamp, error) => {
        const isFrameAtFault = error instanceof InputError || error instanceof StorageError;
        if (isFrameAtFault) send({ failed: { stamp, fault: serializeError(error) } });
        else this.#giveUp(error);
      },
    };
  }
}
