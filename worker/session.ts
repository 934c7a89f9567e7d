// A worker's main thread: connects the sockets, the executor and the GPU thread for the length of a run.
import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { hostClockMs } from '../common/clock.ts';
import { ClusterError, InputError, StorageError } from '../common/errors.ts';
import { peakRssMb } from '../common/peak-memory.ts';
import { decodeAssignment } from '../proto/assignment.ts';
import { serializeError } from '../proto/serialized-error.ts';
import { required, decodeStamp, type FrameStamp } from '../proto/fields.ts';
import { wireVersion, type JoinInfo } from '../proto/join-info.ts';
import { decodeMessage, ProtocolError, type MessageBody, type ReceivedMessage } from '../proto/message.ts';
import { readSharedParts, SenderEndedError, SharedMemoryWriter } from '../proto/shared-memory.ts';
import { makeSocketFolder } from '../proto/sockets.ts';
import { decodeTiles, sendKeptTile, sendPresented, sendTiles } from '../proto/tile.ts';
import { Executor, type ExecutorOutput } from './executor.ts';
import type { GpuClient } from './gpu-client.ts';
import { PeerLinks } from './peer-links.ts';
import { JobService } from './job-service.ts';
import { CoordinatorLink } from './coordinator-link.ts';

export class WorkerSession {
  readonly coordinator: CoordinatorLink;
  readonly #joinInfo: JoinInfo;
  readonly #gpu: GpuClient;
  readonly #executor: Executor;
  readonly #peers: PeerLinks;
  readonly #jobs: JobService;
  readonly #sharedMemory = new SharedMemoryWriter();
  #ownSocketFolder?: string;
  #failure?: unknown;

  constructor(joinInfo: JoinInfo, gpu: GpuClient, cacheFolder: string) {
    this.#joinInfo = joinInfo;
    this.#gpu = gpu;
    this.coordinator = new CoordinatorLink(joinInfo);
    this.#executor = new Executor(gpu, this.#executorOutput());
    this.#peers = new PeerLinks({
      onMessage: (parts) => this.#onPeerMessage(parts),
      onUnreachable: (worker, epoch) => {
        this.coordinator.send({ unreachable: { worker, epoch } });
        this.#jobs.blobs.retryRequests(worker);
      },
    });
    this.#jobs = new JobService(cacheFolder, this.coordinator.send, this.#peers);
    gpu.onBudgetLowered = () => this.coordinator.send({ budgetLowered: { memoryMb: gpu.memoryMb } });
    gpu.onFetch = (id, blob) =>
      void this.#jobs.blobs.read(blob).then(
        (bytes) => gpu.post({ kind: 'blob', id, bytes }),
        (error: unknown) => gpu.post({ kind: 'blob', id, fault: serializeError(error) }),
      );
  }

  /** Resolves at the end of the run, and rejects if the coordinator sends this worker away. */
  async serve(): Promise<void> {
    const { launch } = this.#joinInfo;
    this.coordinator.send({ hello: { version: wireVersion(), launch, host: hostname(), pid: process.pid } });
    void this.#gpu.broken.then((error) => this.#reportFailure(error));
    for await (const message of this.coordinator.messages()) {
      if (message.kind === 'stop') {
        if (!message.body.reason) return;
        throw this.#failure ?? new ClusterError(message.body.reason);
      }
      if (!this.#jobs.handle(message)) this.#onCoordinatorMessage(message);
    }
  }

  close(): void {
    this.coordinator.close();
    this.#peers.close();
    this.#jobs.close();
    if (this.#ownSocketFolder) rmSync(this.#ownSocketFolder, { recursive: true, force: true });
  }

  /** The worker stays until it is told to stop, so that the coordinator hears the cause before it sees an exit. */
  #reportFailure(error: unknown): void {
    this.#failure ??= error;
    this.coordinator.send({ failed: { fault: serializeError(error) } });
  }

  #onCoordinatorMessage({ kind, body, parts }: ReceivedMessage): void {
    switch (kind) {
      case 'welcome':
        return void this.#onWelcome(body).catch((error: unknown) => this.#reportFailure(error));
      case 'ping':
        return void this.coordinator.send({
          pong: { sentMs: body.sentMs, workerMs: hostClockMs(), usage: this.#usage() },
        });
      case 'scene': {
        const { version, oldestVersion, key } = body;
        const bytes = required(parts.at(0), 'content');
        return this.#gpu.post({ kind: 'scene', update: { version, oldestVersion, key, bytes } });
      }
      case 'assignment': {
        const { assignment, inboxes } = decodeAssignment(body);
        this.#peers.enterEpoch(assignment.stamp.epoch, inboxes);
        this.#sharedMemory.releaseBefore(assignment.oldestFrame);
        return this.#executor.start(assignment);
      }
      case 'cancel':
        this.#jobs.blobs.retryRequests();
        this.#peers.enterEpoch(body.epoch);
        return this.#executor.enter(body.epoch);
      default:
        throw new ProtocolError(`The coordinator sent a "${kind}" message, which only workers send.`);
    }
  }

  async #onWelcome({ worker, network, bulk }: MessageBody<'welcome'>): Promise<void> {
    const { parent } = this.#joinInfo;
    if (!parent) this.#ownSocketFolder = makeSocketFolder();
    await this.#peers.listen(parent?.socketFolder ?? this.#ownSocketFolder, { worker, network });
    if (bulk) await this.coordinator.connectBulk(bulk, (message) => this.#jobs.handle(message));
    this.#jobs.start(this.#peers.inbox);
    this.coordinator.send({ ready: { ...(await this.#gpu.opened), inbox: this.#peers.inbox, usage: this.#usage() } });
  }

  /** An unreadable message is dropped. If it names a frame, that frame fails instead of waiting for ever. */
  #onPeerMessage(parts: Uint8Array[]): void {
    let stamp: FrameStamp | undefined;
    try {
      const message = decodeMessage(parts);
      if (message.kind === 'fetch') this.#jobs.blobs.onPeerRequest(message.body);
      if (message.kind === 'blob') this.#jobs.blobs.onPeerAnswer(message.body, message.parts);
      if (message.kind !== 'tiles') return;
      stamp = decodeStamp(message.body.stamp);
      this.#onTiles(stamp, message.body, message.parts);
    } catch (error) {
      if (stamp) this.coordinator.send({ failed: { stamp, fault: serializeError(error) } });
    }
  }

  #onTiles({ frame, epoch }: FrameStamp, body: MessageBody<'tiles'>, parts: Uint8Array[]): void {
    try {
      const planes = body.shared ? readSharedParts(body.shared, this.#executor.allocatorFor(frame)) : parts;
      this.#executor.receive(decodeTiles(body, planes));
    } catch (error) {
      if (!(error instanceof SenderEndedError)) throw error;
      this.coordinator.send({ unreachable: { worker: body.from, epoch } });
    }
  }

  #usage() {
    return { ...this.#gpu.usage, memoryMb: this.#gpu.memoryMb, peakRssMb: peakRssMb() };
  }

  #executorOutput(): ExecutorOutput {
    const { send } = this.coordinator;
    const memoryIf = (isReadable: boolean) => (isReadable ? this.#sharedMemory : undefined);
    return {
      sendTiles: (stamp, tileSend, tiles) =>
        sendTiles(
          this.#peers.senderTo(tileSend.to),
          stamp,
          tileSend,
          tiles,
          memoryIf(this.#peers.isSibling(tileSend.to)),
        ),
      sendPresented: (stamp, task, tile) =>
        sendPresented(send, stamp, task, tile, memoryIf(Boolean(this.#joinInfo.parent))),
      keepTile: (stamp, task, tile) => sendKeptTile(send, stamp, task, tile),
      done: (stamp, spans, hit) => send({ done: { stamp, spans, hit, usage: this.#usage() } }),
      failed: (stamp, error) => {
        const isFrameAtFault = error instanceof InputError || error instanceof StorageError;
        if (isFrameAtFault) send({ failed: { stamp, fault: serializeError(error) } });
        else this.#reportFailure(error);
      },
    };
  }
}
