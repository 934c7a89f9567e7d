import { basename } from 'node:path';
import { abortable } from '../../common/abort.ts';
import { atExit } from '../../common/at-exit.ts';
import { InputError, SortlastError } from '../../common/errors.ts';
import { resolveAllowedFolders } from '../../formats/io/side-files.ts';
import type { AssetSink, ReadOptions } from '../../formats/sink.ts';
import type { Asset } from '../asset.ts';
import { AssetStore } from '../cache/index.ts';
import { requiredSources, type Assets, type AssetSource, type LoadedScene, type SceneGraph } from '../graph/index.ts';
import { lookUpAssets, sourceKey } from '../graph/sources.ts';
import { AssetPool, type AssetOpener } from './asset-pool.ts';
import { InputFiles } from './input-files.ts';

export interface LoaderOptions {
  /** Builds levels of detail, which `fps` needs. */
  detail?: boolean;
  /** Default: `sortlast` in the user's cache folder. */
  cacheFolder?: string;
  /** Folders in which a model's textures, materials and raw data may also lie. */
  allowPaths?: readonly string[];
}

/** `message` is written for the user. */
export type LoadEvent = { kind: 'progress'; message: string; fraction: number } | { kind: 'warning'; message: string };

interface UseOptions {
  signal?: AbortSignal;
  /** Is awaited before a source is opened, so that a worker can build it into the cache. */
  prepare?: (source: AssetSource) => Promise<void>;
}

/** Starts the made-up path of data that came from a program's arrays. */
const MEMORY_PREFIX = 'memory:';

export const isFromMemory = (path: string): boolean => path.startsWith(MEMORY_PREFIX);

/** The assets of one scene: read from files or built from arrays, and kept while they are needed. */
export class SceneLoader {
  readonly store: AssetStore;
  readonly detail: boolean;
  /** The options that every file is read with. */
  readonly readOptions: ReadOptions;
  readonly inputFiles = new InputFiles();
  /** The keys of the sources that have been opened, and whose side files are therefore known. */
  readonly #readSources = new Set<string>();
  readonly #pool: AssetPool;
  readonly #emit: (event: LoadEvent) => void;
  readonly #closing = new AbortController();
  readonly #cancelAtExit: () => void;
  #builtCount = 0;

  /** The first step of `currentGraph` stays loaded between frames. */
  constructor(options: LoaderOptions, currentGraph: () => SceneGraph, emit: (event: LoadEvent) => void) {
    this.readOptions = { allowedFolders: resolveAllowedFolders(options.allowPaths) };
    this.detail = options.detail ?? false;
    this.store = new AssetStore(options.cacheFolder);
    this.#cancelAtExit = atExit(() => this.store.releaseAll());
    const residentSources = () => requiredSources(currentGraph(), 0);
    this.#pool = new AssetPool(residentSources, (asset) => this.store.release(asset));
    this.#emit = emit;
  }

  /** Opens sources, and keeps them open until `use` has finished. */
  withAssets<Value>(
    sources: readonly AssetSource[],
    use: (assets: Assets) => Value | Promise<Value>,
    { signal, prepare }: UseOptions = {},
  ): Promise<Value> {
    const open = async (source: AssetSource) => {
      await prepare?.(source);
      return this.#open(source);
    };
    const useUnlessAborted = (assets: Assets) => {
      signal?.throwIfAborted();
      return use(assets);
    };
    return abortable(this.#withLease(sources, open, useUnlessAborted), signal);
  }

  /** Loads all that a step of a graph needs, and keeps it until `use` has finished. */
  withScene<Value>(
    graph: SceneGraph,
    step: number,
    use: (scene: LoadedScene) => Value | Promise<Value>,
    options: UseOptions = {},
  ): Promise<Value> {
    return this.withAssets(requiredSources(graph, step), (assets) => use({ graph, assets }), options);
  }

  /** Builds an asset from what `fill` gives a sink, and calls `use` with the path by which a node can name it. */
  build(fill: (sink: AssetSink) => void, use: (path: string) => void): Promise<void> {
    const path = `${MEMORY_PREFIX}${++this.#builtCount}`;
    const open = () => this.store.build(fill, { detail: this.detail, signal: this.#closing.signal });
    return this.#withLease([{ key: sourceKey(path), path, options: {}, transient: true }], open, () => use(path));
  }

  /** The side files of those sources that are time steps. */
  sideFilesOf(sources: readonly AssetSource[], assets: Assets): string[] {
    const steps = sources.filter(({ transient }) => transient);
    return [...new Set(lookUpAssets(steps, assets).flatMap((asset) => this.store.sideFilesOf(asset)))];
  }

  hasRead({ key }: AssetSource): boolean {
    return this.#readSources.has(key);
  }

  async close(reason: unknown = new SortlastError('The scene has been closed.')): Promise<void> {
    this.#closing.abort(reason);
    await this.store.close();
    this.#cancelAtExit();
  }

  async #withLease<Value>(
    sources: readonly AssetSource[],
    open: AssetOpener,
    use: (assets: Assets) => Value | Promise<Value>,
  ): Promise<Value> {
    this.#closing.signal.throwIfAborted();
    const lease = await this.#pool.lease(sources, open);
    try {
      return await use(lease.assets);
    } finally {
      lease.release();
    }
  }

  async #open({ key, path, options, transient }: AssetSource): Promise<Asset> {
    if (isFromMemory(path)) throw new InputError('A node made from arrays has no other array to show.');
    const message = `reading ${basename(path)}`;
    const asset = await this.store.open(path, {
      ...this.readOptions,
      ...options,
      transient,
      detail: this.detail,
      signal: this.#closing.signal,
      onProgress: transient ? undefined : (fraction: number) => this.#emit({ kind: 'progress', message, fraction }),
      onWarning: (warning: string) => this.#emit({ kind: 'warning', message: warning }),
    });
    this.inputFiles.add(this.store.sideFilesOf(asset));
    this.#readSources.add(key);
    return asset;
  }
}
