// A worker as the job scheduler sees it, and the coordinator's answers when that worker needs a blob.
import { ClusterError, messageOf, StorageError } from '../common/errors.ts';
import type { Inbox } from '../proto/assignment.ts';
import { BlobClient, BlobServer, decodeBlobRef } from '../proto/blob-requests.ts';
import { required } from '../proto/fields.ts';
import { ProtocolError, type MessageBody, type ReceivedMessage, type SendMessage } from '../proto/message.ts';
import { serializeError } from '../proto/serialized-error.ts';
import type { BlobRef } from '../scene/asset.ts';
import { decodeJson, encodeJson } from '../scene/cache/codec.ts';
import { blobFile } from '../scene/cache/layout.ts';
import type { Builder, BuildRequest, JobOrder, JobOutcome, ReadCount } from '../scene/jobs/job.ts';
import { buildCapacity } from '../scene/jobs/local-builder.ts';
import type { JobResults } from '../scene/jobs/results.ts';

/** What the builders of one cluster share. */
export interface BuilderGroup {
  jobs: JobResults;
  memoryMb?: number;
  /** Whether a blob belongs to a version of the scene that may still be drawn. */
  isInScene(blob: BlobRef): boolean;
  countByHost: Map<string, number>;
  routeCount: number;
}

export interface BuilderIdentity {
  worker: number;
  name: string;
  hostname: string;
  isChild: boolean;
  readCount: ReadCount;
}

interface RunningJob extends Pick<BuildRequest, 'onProgress'> {
  order: JobOrder;
  resolve(outcome: JobOutcome): void;
  reject(error: Error): void;
}

export class RemoteBuilder implements Builder {
  readonly name: string;
  readonly host?: string;
  readonly readCount: ReadCount;
  readonly #identity: BuilderIdentity;
  readonly #send: SendMessage;
  readonly #group: BuilderGroup;
  readonly #client: BlobClient;
  readonly #server: BlobServer;
  readonly #running = new Map<number, RunningJob>();
  /** The routes by which it fetches from other workers. */
  readonly #routes = new WeakMap<RemoteBuilder, number>();
  /** Present once it has asked for jobs. */
  #offer?: Omit<MessageBody<'builder'>, 'inbox'> & { inbox: Inbox };
  #jobCount = 0;
  #isClosed = false;

  constructor(identity: BuilderIdentity, send: SendMessage, group: BuilderGroup) {
    this.name = `worker ${identity.name}`;
    this.host = identity.isChild ? undefined : identity.hostname;
    this.readCount = identity.readCount;
    this.#identity = identity;
    this.#send = (message, parts) => (this.#isClosed ? 0 : send(message, parts));
    this.#group = group;
    this.#client = new BlobClient(this.#send);
    this.#server = new BlobServer(this.#send, { read: async (blob) => group.jobs.read(this.#permitted(blob)) });
  }

  /** The workers of one host share its cores and its memory. */
  get capacity(): Builder['capacity'] {
    const { cores, hostCores, hostMemoryBytes } = required(this.#offer, 'offer');
    const { countByHost, memoryMb } = this.#group;
    const sharers = countByHost.get(this.#identity.hostname) || 1;
    const budgetBytes = memoryMb === undefined ? undefined : memoryMb * 2 ** 20;
    return buildCapacity(Math.min(cores, Math.ceil(hostCores / sharers)), hostMemoryBytes / sharers, budgetBytes);
  }

  build(order: JobOrder, { threads, onProgress, hold }: BuildRequest): Promise<JobOutcome> {
    const id = ++this.#jobCount;
    this.#send({ job: { id, threads } }, [encodeJson(order)]);
    hold.addEventListener('abort', () => this.#send({ release: { id } }));
    return new Promise((resolve, reject) => this.#running.set(id, { order, onProgress, resolve, reject }));
  }

  async read(blob: BlobRef): Promise<Uint8Array> {
    if (this.#isClosed) throw this.#lost();
    return this.#client.read(blob);
  }

  /** Returns false for a message that is not about jobs or blobs. */
  handle({ kind, body, parts }: ReceivedMessage): boolean {
    if (kind === 'builder') this.#join(body);
    else if (kind === 'jobProgress') this.#running.get(body.id)?.onProgress(body.fraction);
    else if (kind === 'jobDone') this.#finish(body.id, parts);
    else if (kind === 'locate') void this.#locate(body, decodeBlobRef(body.blob));
    else if (kind === 'fetch') this.#server.onRequest(body);
    else if (kind === 'blob') this.#client.onAnswer(body, parts);
    else return false;
    return true;
  }

  /** Its unfinished jobs go to others, and what it held is built again when that is next needed. */
  close(): void {
    if (this.#offer && !this.#isClosed) this.#countOnHost(-1);
    this.#isClosed = true;
    this.#group.jobs.scheduler.removeWorker(this);
    for (const job of this.#running.values()) job.reject(this.#lost());
    this.#running.clear();
    this.#client.rejectAll();
  }

  #lost(): ClusterError {
    return new ClusterError(`${this.name} was lost`);
  }

  #countOnHost(change: number): void {
    const [{ countByHost }, { hostname }] = [this.#group, this.#identity];
    countByHost.set(hostname, (countByHost.get(hostname) ?? 0) + change);
  }

  #join({ inbox, cores, hostCores, hostMemoryBytes }: MessageBody<'builder'>): void {
    if (this.#offer || !(cores > 0 && hostCores > 0 && hostMemoryBytes > 0))
      throw new ProtocolError('a malformed offer');
    this.#offer = { inbox: required(inbox, 'inbox'), cores, hostCores, hostMemoryBytes };
    this.#countOnHost(1);
    this.#group.jobs.scheduler.addWorker(this);
  }

  #finish(id: number, [bytes]: Uint8Array[]): void {
    try {
      this.#running.get(id)?.resolve(decodeJson(bytes) as JobOutcome);
      this.#running.delete(id);
    } catch (error) {
      throw new ProtocolError(`an unreadable result (${messageOf(error)})`);
    }
  }

  /** A worker may have the blobs of the scene, and the inputs of the jobs that it is running. */
  #permitted(blob: BlobRef): BlobRef {
    const isInput = ({ order }: RunningJob) => order.inputEntries.some((id) => blobFile(id) === blob.file);
    if (this.#group.isInScene(blob) || [...this.#running.values()].some(isInput)) return blob;
    throw new StorageError('A worker asked for data that is not in the scene.');
  }

  async #locate({ id, hasFailed }: MessageBody<'locate'>, blob: BlobRef): Promise<void> {
    const { jobs } = this.#group;
    try {
      this.#permitted(blob);
      // Reading the blob here finds out whether it is lost or damaged, and if so has it built again.
      if (hasFailed) await jobs.read(blob);
      const holder = await jobs.locate(blob);
      const isPeer = holder !== this && holder instanceof RemoteBuilder && holder.#group === this.#group;
      this.#send({ located: { id, isOwn: holder === this, route: isPeer ? this.#routeTo(holder) : 0 } });
    } catch (error) {
      this.#send({ located: { id, fault: serializeError(error) } });
    }
  }

  /** Tells each of two workers where the other takes messages. Returns 0 if this one has no inbox. */
  #routeTo(holder: RemoteBuilder): number {
    const known = this.#routes.get(holder);
    if (known !== undefined || !this.#offer) return known ?? 0;
    const route = ++this.#group.routeCount;
    this.#routes.set(holder, route);
    holder.#send({ route: { route, worker: this.#identity.worker, inbox: this.#offer.inbox } });
    this.#send({ route: { route, worker: holder.#identity.worker, inbox: holder.#offer?.inbox } });
    return route;
  }
}
