// The results that open sources use: which process holds each, and how one that is lost or damaged is built again.
import { readFileSync } from 'node:fs';
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { StorageError } from '../../common/errors.ts';
import type { BlobRef, BlobSource } from '../asset.ts';
import { isIntact, readFromEntry } from '../cache/blobs.ts';
import { ignoringFileErrors } from '../cache/eviction.ts';
import { entryFolder, parseEntryId, publish, TRANSIENT_PREFIX } from '../cache/layout.ts';
import { findChangedFile, findChangedSideFile } from './job.ts';
import type { Builder, HeldResult, JobOrder, JobPlacement, JobResult } from './job.ts';
import { LocalBuilder } from './local-builder.ts';
import type { SharedWork } from './runner.ts';
import { JobScheduler } from './scheduler.ts';

type PlacementWishes = Pick<JobPlacement, 'isSpread'> & { runsAnywhere?: boolean; nearHost?: string };

/** One job, for all the sources that need it. */
interface SharedJob {
  order: JobOrder;
  placement: PlacementWishes & Pick<JobPlacement, 'depth'>;
  /** The progress listener of each user. */
  users: Set<(fraction: number) => void>;
  hold: AbortController;
  /** It is replaced when the result is built again. */
  held: Promise<HeldResult>;
  /** The last value of `held`. */
  settled?: HeldResult;
}

export interface JobHandle {
  result: Promise<JobResult>;
  /** The last user's release cancels the job, or lets its result go. */
  release(): void;
}

export class JobResults implements BlobSource {
  readonly local: LocalBuilder;
  readonly scheduler: JobScheduler;
  readonly sharedWork = new Map<string, SharedWork>();
  readonly #byKey = new Map<string, SharedJob>();
  readonly #byEntry = new Map<string, SharedJob>();

  constructor(folder: string, warn: (message: string) => void) {
    this.local = new LocalBuilder(folder, this, 'coordinator');
    this.scheduler = new JobScheduler(this.local, warn);
  }

  /** Finds a job's result or has it built. `onProgress` is called only if it is built. */
  acquire(order: JobOrder, wishes: PlacementWishes, onProgress: (fraction: number) => void): JobHandle {
    const known = this.#byKey.get(order.key);
    const isCurrent = known && !findChangedSideFile(order, known.settled?.result.sideStamps ?? []);
    const job = isCurrent ? known : this.#start(order, wishes);
    job.users.add(onProgress);
    const release = (): void => {
      if (job.users.delete(onProgress) && job.users.size === 0) this.#forget(job);
    };
    return { result: job.held.then(({ result }) => result), release };
  }

  async read(blob: BlobRef): Promise<Uint8Array> {
    const direct = await readFromEntry(this.local.folder, blob);
    if (direct) return direct;
    const job = this.#jobOf(blob);
    for (let wasRepaired = false; ;) {
      const held = job.held;
      const { holder } = await held;
      const bytes = await holder.read(blob).catch(() => undefined);
      if (bytes && isIntact(blob, bytes)) return bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
      const isDamaged = this.scheduler.isAlive(holder);
      if (isDamaged && wasRepaired) throw changedSince(job.order);
      wasRepaired = isDamaged;
      if (job.held === held) this.#rebuild(job, isDamaged);
    }
  }

  /** The process that holds a blob. If that one has been lost, the blob is built again first. */
  async locate(blob: BlobRef): Promise<Builder> {
    for (const job = this.#jobOf(blob); ;) {
      const held = job.held;
      const { holder } = await held;
      if (this.scheduler.isAlive(holder)) return holder;
      if (job.held === held) this.#rebuild(job, false);
    }
  }

  #jobOf(blob: BlobRef): SharedJob {
    const job = this.#byEntry.get(parseEntryId(blob));
    if (!job) throw new StorageError(`${join(this.local.folder, blob.file)} is missing or damaged`);
    return job;
  }

  #start(order: JobOrder, wishes: PlacementWishes): SharedJob {
    const inputs = order.inputEntries.flatMap((id) => this.#byEntry.get(id) ?? []);
    const depth = inputs.reduce((deepest, { placement }) => Math.max(deepest, placement.depth + 1), 0);
    const hold = new AbortController();
    // Every attempt at the job listens to it, and Node prints a warning at the eleventh.
    setMaxListeners(0, hold.signal);
    const started = { order, placement: { ...wishes, depth }, users: new Set<(fraction: number) => void>(), hold };
    const cached = this.local.find(order, hold.signal);
    const building = cached ? Promise.resolve({ result: cached, holder: this.local }) : this.#schedule(started, order);
    const held = building.then(
      (settled) => {
        if (!hold.signal.aborted) this.#byEntry.set(settled.result.id, job);
        return (job.settled = settled);
      },
      (error: unknown) => {
        this.#forget(job);
        throw error;
      },
    );
    const job: SharedJob = { ...started, held };
    this.#byKey.set(order.key, job);
    return job;
  }

  async #schedule({ placement, users, hold }: Omit<SharedJob, 'held'>, order: JobOrder): Promise<HeldResult> {
    const hostNote = join(entryFolder(this.local.folder, order.key), 'host');
    const host = ignoringFileErrors(() => readFileSync(hostNote, 'utf8'));
    const holder = placement.runsAnywhere ? undefined : this.#byEntry.get(order.inputEntries[0])?.settled?.holder;
    const home = placement.nearHost === undefined ? holder : this.scheduler.nextWorkerOn(placement.nearHost);
    const onProgress = (fraction: number) => users.forEach((listener) => listener(fraction));
    const held = await this.scheduler.run(order, { ...placement, home, host }, { onProgress, hold: hold.signal });
    const builtOn = held.holder.host;
    if (builtOn !== undefined && builtOn !== host && !order.key.startsWith(TRANSIENT_PREFIX)) {
      ignoringFileErrors(() => publish(hostNote, builtOn));
    }
    onProgress(1);
    return held;
  }

  /** Builds the very same blobs again. If that fails, the next read tries once more. */
  #rebuild(job: SharedJob, force: boolean): void {
    const previous = job.held;
    const rebuild = async ({ result, holder }: HeldResult): Promise<HeldResult> => {
      if (findChangedFile(job.order) ?? findChangedSideFile(job.order, result.sideStamps))
        throw changedSince(job.order);
      // Workers may be waiting for the coordinator's damaged copy, with no room to fetch the inputs of its job.
      const placement = { ...job.placement, isSpread: job.placement.isSpread && holder !== this.local };
      const rebuilt = await this.#schedule({ ...job, placement, users: new Set() }, { ...job.order, force });
      return (job.settled = { result, holder: rebuilt.holder });
    };
    job.held = previous.then(rebuild);
    job.held.catch(() => (job.held = previous));
  }

  #forget(job: SharedJob): void {
    const id = job.settled?.result.id;
    if (this.#byKey.get(job.order.key) === job) this.#byKey.delete(job.order.key);
    if (id !== undefined && this.#byEntry.get(id) === job) this.#byEntry.delete(id);
    job.hold.abort(new StorageError(`${job.order.source.path} is no longer open`));
  }
}

const changedSince = ({ source: { path } }: JobOrder): StorageError =>
  new StorageError(`the cached copy of ${path} is lost or damaged, and ${path} has changed since. Open it again.`);
