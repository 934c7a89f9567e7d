// Runs jobs in this process, and keeps their cache entries from being evicted while they are wanted.
import { availableParallelism, totalmem } from 'node:os';
import { MessageChannel } from 'node:worker_threads';
import type { Tinypool } from 'tinypool';
import { messageOf, StorageError } from '../../common/errors.ts';
import { builtFile } from '../../common/package-files.ts';
import type { BlobRef, BlobSource } from '../asset.ts';
import { readFromEntry } from '../cache/blobs.ts';
import { CacheLease, Evictor, ignoringFileErrors, removeIfUnused } from '../cache/eviction.ts';
import { entryFolder, parseEntryId, TRANSIENT_PREFIX } from '../cache/layout.ts';
import type { BuildContext } from '../pages/context.ts';
import type { FromBuilderThread, ThreadJob, ToBuilderThread } from './builder-thread.ts';
import { executeJob, findResult } from './execute.ts';
import type { Builder, BuildRequest, JobOrder, JobOutcome, JobResult } from './job.ts';

/** About what a thread takes besides its job's data. */
const THREAD_BYTES = 70 << 20;
/** V8 would let it grow to 48 MB in each thread, though jobs keep their data in typed arrays. */
const YOUNG_GENERATION_MB = 12;
/** So many threads may run however small the budget is. */
const THREADS_ALWAYS = 4;
/** The share of a host's memory that the data of its running jobs may take, unless there is a budget. */
const MEMORY_SHARE = 0.25;
/** An idle thread waits this long, so that a new slice or step finds it warm. */
const IDLE_MS = 60_000;
/** The scheduler limits the jobs that run at once, so the pool must never make one wait. */
const POOL_THREADS_MAX = 4096;

export const hostMemoryBytes = (): number => Math.min(totalmem(), process.constrainedMemory() || Infinity);

/** What a builder may run at once on these cores and in this share of its host's memory, or within a budget. */
export function buildCapacity(cores: number, memoryBytes: number, budgetBytes?: number): Builder['capacity'] {
  const bytes = budgetBytes ?? MEMORY_SHARE * memoryBytes;
  return { threads: Math.min(cores, THREADS_ALWAYS + Math.floor(bytes / THREAD_BYTES)), bytes };
}

export class LocalBuilder implements Builder {
  readonly name = 'the coordinator';
  readonly capacity = buildCapacity(availableParallelism(), hostMemoryBytes());
  readonly readCount = { piecesRead: 0, bytesRead: 0 };
  readonly folder: string;
  readonly evictor: Evictor;
  /** Fetching needs a socket, so whoever has those sets this. */
  fetchPiece: BuildContext['fetch'] = () => Promise.reject(new StorageError('this process cannot reach ranks'));
  readonly #inputs: BlobSource;
  readonly #isWorker: boolean;
  readonly #leases = new Map<string, Set<CacheLease | undefined>>();
  #pool?: Promise<Tinypool>;

  /** `inputs` has the blobs of earlier jobs. */
  constructor(folder: string, inputs: BlobSource, role: 'coordinator' | 'worker') {
    this.folder = folder;
    this.evictor = new Evictor(folder);
    this.#inputs = inputs;
    this.#isWorker = role === 'worker';
  }

  /** A result that is in the cache already. It is kept until `hold` aborts. */
  find(order: JobOrder, hold: AbortSignal): JobResult | undefined {
    const result = findResult(this.folder, order);
    if (result) this.#keep(order, result, hold);
    return result;
  }

  /** Runs a job on a thread of the pool. */
  async build(order: JobOrder, { threads, onProgress, hold }: BuildRequest): Promise<JobOutcome> {
    const { port1, port2: port } = new MessageChannel();
    const answer = (message: ToBuilderThread): void => port1.postMessage(message);
    port1.on('message', (message: FromBuilderThread) => {
      if ('fraction' in message) return onProgress(message.fraction);
      const { wanted } = message;
      ('rank' in wanted ? this.fetchPiece(wanted) : this.#inputs.read(wanted)).then(
        (bytes) => answer({ id: message.id, bytes }),
        (error: unknown) => answer({ id: message.id, error: messageOf(error) }),
      );
    });
    const cancelled = new Int32Array(new SharedArrayBuffer(4)).fill(Number(hold.aborted));
    hold.addEventListener('abort', () => Atomics.store(cancelled, 0, 1));
    const job: ThreadJob = { order, port, cancelled, threads, folder: this.folder, isWorker: this.#isWorker };
    try {
      const pool = await (this.#pool ??= startPool());
      return this.#finish(order, await pool.run(job, { transferList: [port] as never }), hold);
    } finally {
      port1.close();
    }
  }

  /** Runs a job on the calling thread, which saves the start of another. */
  async buildInline(order: JobOrder, { threads, onProgress, hold }: BuildRequest): Promise<JobOutcome> {
    const progress = (fraction: number): void => {
      hold.throwIfAborted();
      onProgress(fraction);
    };
    const read = (blob: BlobRef) => this.#inputs.read(blob);
    const environment = {
      folder: this.folder,
      isWorker: this.#isWorker,
      threads,
      progress,
      read,
      fetch: this.fetchPiece,
    };
    return this.#finish(order, await executeJob(order, environment), hold);
  }

  /** Only the blobs of the results that it keeps can be read. */
  async read(blob: BlobRef): Promise<Uint8Array> {
    const bytes = this.#leases.has(parseEntryId(blob)) && (await readFromEntry(this.folder, blob));
    if (!bytes) throw new StorageError(`a part of ${blob.file} is missing or damaged`);
    return bytes;
  }

  /** Ends the threads, even in the middle of a job. */
  async close(): Promise<void> {
    const pool = this.#pool;
    this.#pool = undefined;
    await (await pool)?.destroy();
  }

  #finish(order: JobOrder, outcome: JobOutcome, hold: AbortSignal): JobOutcome {
    if (outcome.kind !== 'done') return outcome;
    this.#keep(order, outcome.result, hold);
    if (!outcome.wasCached) this.evictor.added(outcome.result.blobBytes);
    return outcome;
  }

  /** If the entry has side files, their list is in a folder of its own, which is named by the key. */
  #keep({ key }: JobOrder, result: JobResult, hold: AbortSignal): void {
    for (const id of new Set([key, result.id])) {
      const path = entryFolder(this.folder, id);
      // A cache that cannot be written takes no lease, and loses no entry either.
      const lease = ignoringFileErrors(() => new CacheLease(path));
      const leases = this.#leases.get(id) ?? new Set();
      this.#leases.set(id, leases.add(lease));
      const release = (): void => {
        lease?.end();
        leases.delete(lease);
        if (leases.size === 0) this.#leases.delete(id);
        if (id.startsWith(TRANSIENT_PREFIX)) removeIfUnused(path);
      };
      if (hold.aborted) release();
      else hold.addEventListener('abort', release);
    }
  }
}

async function startPool(): Promise<Tinypool> {
  const { Tinypool } = await import('tinypool');
  return new Tinypool({
    filename: builtFile('scene/jobs/builder-thread.js').href,
    minThreads: 0,
    maxThreads: POOL_THREADS_MAX,
    idleTimeout: IDLE_MS,
    // A thread that waited in Atomics.wait would never collect the garbage of its last job.
    useAtomics: false,
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    execArgv: [],
  });
}
