import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { cacheFolder } from '../../common/cache-folder.ts';
import { StorageError } from '../../common/errors.ts';
import type { AssetSink } from '../../formats/sink.ts';
import { isStepPath } from '../../formats/stream/names.ts';
import type { Asset, BlobRef, BlobSource } from '../asset.ts';
import type { SourceOptions } from '../fields/derivation.ts';
import { addEdges } from '../edges/index.ts';
import { deriveAsset } from '../fields/derive.ts';
import type { JobOrder, JobRunner } from '../jobs/job.ts';
import { JobResults } from '../jobs/results.ts';
import { SourceRunner, type RoundProgress } from '../jobs/runner.ts';
import { buildPieces, buildSource } from '../pieces/source.ts';
import { receivePieces } from '../streams/pieces.ts';
import type { StreamStep } from '../streams/step-queue.ts';
import { digestOf } from './identity.ts';
import { TRANSIENT_PREFIX } from './layout.ts';

export interface BuildOptions {
  /** Adds levels of detail. The full detail is shared with the asset that has none. */
  detail?: boolean;
  signal?: AbortSignal;
  /** Is given a fraction from 0 to 1 for each round of jobs, and is not called if there is nothing to build. */
  onProgress?: (fraction: number, round: RoundProgress) => void;
  /** Is told what was passed over, also when the asset comes from the cache. */
  onWarning?: (message: string) => void;
}

export interface OpenOptions extends BuildOptions, SourceOptions {
  /** Removes the asset from the cache when it is released, as suits the steps of a film. */
  transient?: boolean;
  /** How many files are being opened together. The more there are, the sooner workers read them. Default: 1. */
  sourceCount?: number;
}

interface OpenAsset {
  asset: Asset;
  path: string;
  runner: SourceRunner;
  users: number;
}

/** Turns files into assets by way of the cache, with the help of any workers, and reads the assets' blobs. */
export class AssetStore implements BlobSource {
  readonly folder: string;
  readonly jobs: JobResults;
  /** No other store uses this one's transient entries. */
  readonly #transientPrefix = `${TRANSIENT_PREFIX}${digestOf(randomUUID()).slice(0, 16)}-`;
  /** By the asset's id. */
  readonly #open = new Map<string, OpenAsset>();
  readonly #closing = new AbortController();

  /** `onWarning` is told of workers that cannot help. */
  constructor(folder: string = cacheFolder(), onWarning: (message: string) => void = () => {}) {
    this.folder = resolve(folder);
    this.jobs = new JobResults(this.folder, onWarning);
  }

  /** Opening a file again gives the same object for as long as it is held and the file is unchanged. */
  open(name: string, options: OpenOptions = {}): Promise<Asset> {
    const { detail: _, signal: _signal, onProgress: _progress, onWarning: _warning, ...rest } = options;
    const { transient = false, sourceCount = 1, derive, edges, ...readOptions } = rest;
    const path = isStepPath(name) ? name : resolve(name);
    const source = { path, allowedFolders: options.allowedFolders };
    // A film has more steps to come, however few are being opened now.
    const settings = { source, transient, sourceCount: transient ? Infinity : sourceCount };
    return this.#acquire(settings, options, async (runner) => {
      const asset = derive
        ? await deriveAsset(runner, path, readOptions, derive)
        : (readOptions.base ?? (await buildSource(runner, path, readOptions)));
      return edges ? addEdges(runner, asset, edges) : asset;
    });
  }

  /** Makes a transient asset of what `fill` gives a sink. It is called again if the cache is damaged. */
  build(fill: (sink: AssetSink) => void | Promise<void>, options: BuildOptions = {}): Promise<Asset> {
    const settings = { source: { path: 'the data' }, transient: true, sourceCount: 0 };
    const input = { fill, uniqueId: randomUUID() };
    return this.#acquire(settings, options, (runner) => buildPieces(runner, [{ fill: 'callback', input }]));
  }

  /** Fetches a stream's step from its ranks. It can be opened by `path` until the function that this returns is called. */
  async receive(path: string, step: StreamStep): Promise<() => void> {
    const settings = { source: { path }, keyPrefix: this.#transientPrefix, detail: false, sourceCount: Infinity };
    const runner = new SourceRunner(this.jobs, { ...settings, signal: this.#closing.signal });
    try {
      await receivePieces(runner, path, step);
    } catch (error) {
      runner.release();
      throw error;
    }
    return () => runner.release();
  }

  /** The other files that a held asset was read from. */
  sideFilesOf(asset: Asset): string[] {
    const open = this.#open.get(asset.id);
    return open ? [...open.runner.files].filter((path) => path !== open.path) : [];
  }

  /** Undoes one `open` or `build`. */
  release(asset: Asset): void {
    const open = this.#open.get(asset.id);
    if (!open || --open.users > 0) return;
    this.#open.delete(asset.id);
    open.runner.release();
  }

  /** A blob of an asset that this store holds is fetched from the worker that has it, or built again. */
  read(blob: BlobRef): Promise<Uint8Array> {
    return this.jobs.read(blob);
  }

  /** Cancels the builds under way, and releases every asset. */
  async close(): Promise<void> {
    const { local, scheduler } = this.jobs;
    this.#closing.abort(new StorageError('the asset store was closed'));
    this.releaseAll();
    await local.close();
    await scheduler.idle();
    local.evictor.removeAll(this.#transientPrefix);
    local.evictor.settle();
  }

  /** The part of `close` that a process still has time for when it exits. */
  releaseAll(): void {
    for (const { runner } of this.#open.values()) runner.release();
    this.#open.clear();
    this.jobs.local.evictor.removeAll(this.#transientPrefix);
  }

  async #acquire(
    { source, transient, sourceCount }: { source: JobOrder['source']; transient: boolean; sourceCount: number },
    { detail = false, signal: given, onProgress, onWarning, derive }: OpenOptions,
    build: (runner: JobRunner) => Promise<Asset>,
  ): Promise<Asset> {
    const cancel = new AbortController();
    const keyPrefix = transient ? this.#transientPrefix : '';
    const { signal } = cancel;
    const runner = new SourceRunner(this.jobs, { source, keyPrefix, detail, sourceCount, signal, onProgress });
    const causes = given ? [given, this.#closing.signal] : [this.#closing.signal];
    const abort = (): void => {
      cancel.abort(causes.find(({ aborted }) => aborted)?.reason);
      runner.release();
    };
    // Any number of files may be opening, and Node prints a warning at the eleventh listener.
    setMaxListeners(0, ...causes);
    for (const cause of causes) cause.addEventListener('abort', abort);
    try {
      for (const cause of causes) cause.throwIfAborted();
      const asset = await build(runner);
      signal.throwIfAborted();
      const gaps = describeGaps(asset, source.path, transient || derive !== undefined);
      for (const warning of [...runner.warnings, ...gaps]) onWarning?.(warning);
      const open = this.#open.get(asset.id) ?? { asset, path: source.path, runner, users: 0 };
      if (open.runner !== runner) runner.release();
      this.#open.set(asset.id, open);
      open.users++;
      return open.asset;
    } catch (error) {
      runner.release();
      throw error;
    } finally {
      for (const cause of causes) cause.removeEventListener('abort', abort);
    }
  }
}

/** Warnings about what is not drawn. A step of a film may well be empty, and a derived surface gives its own cause. */
function describeGaps(asset: Asset, name: string, mayBeEmpty: boolean): string[] {
  if (asset.kind !== 'model') return [];
  if (asset.skipped === 0) return asset.parts.length === 0 && !mayBeEmpty ? [`${name}: it holds nothing to draw`] : [];
  const what = asset.skipped === 1 ? '1 primitive was' : `${asset.skipped} primitives were`;
  return [`${name}: ${what} skipped, for a corner that is not finite`];
}
