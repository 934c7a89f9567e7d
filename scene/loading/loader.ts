import { basename } from 'node:path';
import { atExit } from '../../common/at-exit.ts';
import { InputError, SortlastError } from '../../common/errors.ts';
import type { Asset } from '../asset.ts';
import { AssetStore } from '../cache/index.ts';
import { requiredSources, type Assets, type AssetSource, type LoadedScene, type SceneGraph } from '../graph/index.ts';
import { lookUpAssets, sourceKey } from '../graph/sources.ts';
import type { AssetSink } from '../../formats/sink.ts';
import { abortable } from '../../common/abort.ts';
import { AssetPool, type AssetOpener } from './asset-pool.ts';
import { InputFiles } from './input-files.ts';

export interface LoaderOptions {
  /** Builds levels of detail, which `fps` needs. */
  detail?: boolean;
  /** Default: `sortlast` in the user's cache folder. */
  cacheFolder?: string;
}

/** `message` is written for the user. */
export type LoadEvent = { kind: 'progress'; message: string; fraction: number } | { kind: 'warning'; message: string };

interface UseOptions {
  signal?: AbortSignal;
  /** Gets a source that is not open yet into the cache by other means. */
  prepare?: (source: AssetSource) => Promise<void>;
}

const MEMORY = 'memory:';

export const isFromMemory = (path: string): boolean => path.startsWith(MEMORY);

/** The assets of one scene: read from files or built from arrays, and kept while they are needed. */
export class SceneLoader {
  readonly store: AssetStore;
  readonly detail: boolean;
  readonly inputFiles = new InputFiles();
  /** The sources whose side files are known, by their keys. */
  readonly #readSources = new Set<string>();
  readonly #pool: AssetPool;
  readonly #emit: (event: LoadEvent) => void;
  readonly #closing = new AbortController();
  readonly #forgetExit: () => void;
  #builtCount = 0;

  constructor(
    { detail = false, cacheFolder }: LoaderOptions,
    resident: () => readonly AssetSource[],
    emit: (event: LoadEvent) => void,
  ) {
    this.store = new AssetStore(cacheFolder);
    this.#forgetExit = atExit(() => this.store.releaseAll());
    this.detail = detail;
    this.#pool = new AssetPool(resident, (asset) => this.store.release(asset));
    this.#emit = emit;
  }

  /** Opens sources, and keeps them open until `use` has finished. */
  withAssets<Value>(
    sources: readonly AssetSource[],
    use: (assets: Assets) => Value | Promise<Value>,
    options: UseOptions = {},
  ): Promise<Value> {
    const { signal, prepare } = options;
    const open = async (source: AssetSource) => {
      await prepare?.(source);
      return this.#open(source);
    };
    const unlessAborted = (assets: Assets) => {
      signal?.throwIfAborted();
      return use(assets);
    };
    return abortable(this.#using(sources, open, unlessAborted), signal);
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

  /** Builds an asset, and calls `use` with the path by which a node can name it. */
  build(fill: (sink: AssetSink) => void, use: (path: string) => void): Promise<void> {
    const path = `${MEMORY}${++this.#builtCount}`;
    const open = () => this.store.build(fill, { detail: this.detail, signal: this.#closing.signal });
    return this.#using([{ key: sourceKey(path), path, transient: true }], open, () => use(path));
  }

  /** Of those sources that are steps of sequences. */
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
    this.#forgetExit();
  }

  async #using<Value>(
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

  async #open({ key, path, array, transient }: AssetSource): Promise<Asset> {
    if (isFromMemory(path)) throw new InputError('A node made from arrays has no other array to show.');
    const message = `reading ${basename(path)}`;
    const asset = await this.store.open(path, {
      array,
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
