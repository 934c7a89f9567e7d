// Runs the jobs of one source, and gathers their progress, warnings and files.
import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { abortable } from '../../common/abort.ts';
import { getOrInsert, sum } from '../../common/collections.ts';
import { listBlobs, wrapNonFinite } from '../cache/codec.ts';
import { CODE_DIGEST, digestOf, sizeInStamp, stampFile, type FileStamp } from '../cache/identity.ts';
import { parseEntryId } from '../cache/layout.ts';
import type { JobKind, JobOutput } from '../pieces/recipes.ts';
import type { Job, JobOrder, JobRunner } from './job.ts';
import type { JobHandle, JobResults } from './results.ts';
import { SMALL_JOB_BYTES } from './scheduler.ts';

/** Up to this many small files are read sooner by the coordinator than by workers that have yet to start threads. */
const FEW_SOURCES = 8;

/** Jobs that are asked for together, such as reading each piece, make a round. */
export interface RoundProgress {
  /** Whether its jobs read files. Later rounds work on what earlier ones have cached. */
  isReading: boolean;
  done: number;
  total: number;
}

export interface RunnerSettings {
  source: JobOrder['source'];
  /** Opens the key of each job. */
  keyPrefix: string;
  detail: boolean;
  /** How many sources are being opened with this one, itself included. 0 keeps its jobs on the calling thread. */
  sourceCount: number;
  signal: AbortSignal;
  onProgress?: (fraction: number, round: RoundProgress) => void;
}

/** Where side files may lie follows the working folder. It is left out of keys, and counts in side files' stamps. */
const withoutAllowedFolders = (name: string, value: unknown): unknown =>
  name === 'allowedFolders' ? undefined : wrapNonFinite(name, value);

/** What `JobRunner.share` keeps for one name. */
export interface SharedWork {
  runner: SourceRunner;
  cancel: AbortController;
  value: Promise<unknown>;
  users: number;
}

export class SourceRunner implements JobRunner {
  readonly detail: boolean;
  /** Every file that the source depends on. */
  readonly files = new Set<string>();
  readonly #results: JobResults;
  readonly #settings: RunnerSettings;
  readonly #handles: Pick<JobHandle, 'release'>[] = [];
  /** A list for each job, in the order of the calls, so that the order does not depend on who finishes first. */
  readonly #warnings: string[][] = [];
  readonly #stamps = new Map<string, string>();
  #round = { done: 0, total: 0, fractionSum: 0 };
  #isReleased = false;

  constructor(results: JobResults, settings: RunnerSettings) {
    this.#results = results;
    this.#settings = settings;
    this.detail = settings.detail;
  }

  get warnings(): string[] {
    return [...new Set(this.#warnings.flat())];
  }

  dependsOn = (path: string): void => void this.files.add(resolve(path));
  warn = (message: string): void => void this.#warnings.push([message]);

  async run<Kind extends JobKind>(job: Job<Kind>): Promise<JobOutput<Kind>> {
    if (this.#round.done === this.#round.total) this.#round = { done: 0, total: 0, fractionSum: 0 };
    const [round, warnings] = [this.#round, [] as string[]];
    round.total++;
    this.#warnings.push(warnings);
    // After this, the round has all the jobs that were asked for with this one.
    await Promise.resolve();
    const { signal, onProgress } = this.#settings;
    signal.throwIfAborted();
    if (this.#isReleased) throw new Error('Another job of this source has failed.');

    const order = this.#order(job);
    let [fraction, wasBuilt] = [0, false];
    const advance = (to: number): void => {
      // A job that starts again on another worker must not take the progress back.
      if (to < fraction) return;
      round.fractionSum += to - fraction;
      fraction = to;
      const progress = { isReading: order.stamps.length > 0, done: round.done, total: round.total };
      if (wasBuilt) onProgress?.(round.done === round.total ? 1 : round.fractionSum / round.total, progress);
    };
    const isSpread = this.#isSpread(order, round.total);
    const { runsAnywhere, nearHost } = job;
    const handle = this.#results.acquire(order, { isSpread, runsAnywhere, nearHost }, (to) => {
      wasBuilt = true;
      advance(to);
    });
    this.#handles.push(handle);
    const result = await abortable(handle.result, signal);
    round.done++;
    advance(1);
    warnings.push(...result.warnings);
    for (const [path] of [...order.stamps, ...result.sideStamps]) this.files.add(path);
    return result.output as JobOutput<Kind>;
  }

  async share<Value>(name: unknown, build: (runner: JobRunner) => Promise<Value>): Promise<Value> {
    const { keyPrefix, signal } = this.#settings;
    signal.throwIfAborted();
    const all = this.#results.sharedWork;
    const key = keyPrefix + JSON.stringify(name);
    const work = getOrInsert(all, key, () => {
      const cancel = new AbortController();
      setMaxListeners(0, cancel.signal);
      const runner = new SourceRunner(this.#results, { ...this.#settings, detail: false, signal: cancel.signal });
      return { runner, cancel, value: build(runner), users: 0 };
    });
    work.users++;
    const release = (): void => {
      if (--work.users > 0) return;
      all.delete(key);
      work.cancel.abort();
      work.runner.release();
    };
    this.#handles.push({ release });
    const value = await abortable(work.value, signal);
    this.#warnings.push(work.runner.warnings);
    for (const path of work.runner.files) this.files.add(path);
    return value as Value;
  }

  /** Cancels the jobs that still run, and lets the results go. */
  release(): void {
    this.#isReleased = true;
    for (const handle of this.#handles.splice(0)) handle.release();
  }

  #order<Kind extends JobKind>({ kind, input, files = [], bytes }: Job<Kind>): JobOrder {
    const { source, keyPrefix } = this.#settings;
    const stamps = files.map((path): FileStamp => [path, this.#stamp(path)]);
    const blobs = listBlobs(input);
    const sizes = files.length > 0 ? stamps.map(([, stamp]) => sizeInStamp(stamp)) : blobs.map((blob) => blob.bytes);
    return {
      key: keyPrefix + digestOf(kind, JSON.stringify(input, withoutAllowedFolders), stamps),
      kind,
      input,
      stamps,
      bytes: bytes ?? sum(sizes),
      inputEntries: [...new Set(blobs.map(parseEntryId))],
      source,
      codeDigest: CODE_DIGEST,
    };
  }

  /** Many pieces may lie in one file. */
  #stamp(path: string): string {
    const stamp = this.#stamps.get(path) ?? stampFile(path);
    this.#stamps.set(path, stamp);
    return stamp;
  }

  /** A lone file stays with the coordinator, which has all of its host's cores, unless there are other hosts. */
  #isSpread({ bytes }: JobOrder, roundSize: number): boolean {
    const { sourceCount } = this.#settings;
    if (sourceCount === 0) return false;
    if (roundSize > 1 || sourceCount > FEW_SOURCES) return true;
    return bytes >= SMALL_JOB_BYTES && (sourceCount > 1 || this.#results.scheduler.hasOtherHosts);
  }
}
