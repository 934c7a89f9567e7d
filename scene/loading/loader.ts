import { setImmediate } from 'node:timers/promises';
import { abortable } from '../../common/abort.ts';
import { atExit } from '../../common/at-exit.ts';
import { InputError, SortlastError } from '../../common/errors.ts';
import { resolveAllowedFolders } from '../../formats/io/side-files.ts';
import type { AssetSink, ReadOptions } from '../../formats/sink.ts';
import { isStepPath } from '../../formats/stream/names.ts';
import type { Asset } from '../asset.ts';
import { AssetStore } from '../cache/index.ts';
import { requiredSources, type Assets, type AssetSource, type LoadedScene, type SceneGraph } from '../graph/index.ts';
import { isFromMemory, lookUpAssets, MEMORY_PREFIX, sourceKey } from '../graph/sources.ts';
import { StreamPlayer } from '../streams/player.ts';
import { AssetPool, type AssetOpener } from './asset-pool.ts';
import { DerivedWarnings } from './derived-warnings.ts';
import { InputFiles } from './input-files.ts';
import { LoadProgress } from './progress.ts';
import { SceneResolver, type ScanPolicy } from './scene-resolver.ts';
import { StepScanner } from './step-scanner.ts';

export interface LoaderOptions {
  /** Builds levels of detail, which `fps` needs. */
  detail?: boolean;
  /** Default: `sortlast` in the user's cache folder. */
  cacheFolder?: string;
  /** Folders in which a model's textures, materials and raw data may also lie. */
  allowPaths?: readonly string[];
  /** Frames do not wait while a film's steps are scanned for their range. A `change` event follows the scan. */
  scanInBackground?: boolean;
}

/** `message` is written for the user. */
export type LoadEvent =
  | { kind: 'progress'; message: string; fraction: number }
  | { kind: 'warning'; message: string }
  | { kind: 'change'; operations: [] };

interface UseOptions {
  signal?: AbortSignal;
  /** Reports progress on time steps too. While a film plays, they are read without a word. */
  isFirstLoad?: boolean;
}

/** The assets of one scene: read from files or built from arrays, and kept while they are needed. */
export class SceneLoader {
  readonly store: AssetStore;
  readonly stream: StreamPlayer;
  readonly detail: boolean;
  /** The options that every file is read with. */
  readonly readOptions: ReadOptions;
  readonly inputFiles = new InputFiles();
  /** The keys of the sources that have been opened, and whose side files are therefore known. */
  readonly #readSources = new Set<string>();
  readonly #pool: AssetPool;
  readonly #resolver: SceneResolver;
  readonly #scanPolicy: ScanPolicy;
  readonly #sideFiles = new WeakMap<Assets, string[]>();
  readonly #derivedWarnings = new DerivedWarnings();
  /** For the sources of a resolved graph: whether they are all among those of the graph as it was given. */
  readonly #areLoaded = new WeakMap<readonly AssetSource[], boolean>();
  readonly #emit: (event: LoadEvent) => void;
  readonly #progress: LoadProgress;
  readonly #closing = new AbortController();
  readonly #cancelAtExit: () => void;
  #builtCount = 0;

  /** The first step of `currentGraph` stays loaded between frames. */
  constructor(options: LoaderOptions, currentGraph: () => SceneGraph, emit: (event: LoadEvent) => void) {
    this.readOptions = { allowedFolders: resolveAllowedFolders(options.allowPaths) };
    this.detail = options.detail ?? false;
    this.store = new AssetStore(options.cacheFolder, (message) => emit({ kind: 'warning', message }));
    this.stream = new StreamPlayer(this.store);
    this.#cancelAtExit = atExit(() => this.store.releaseAll());
    const residentSources = () => requiredSources(currentGraph(), 0);
    this.#pool = new AssetPool(residentSources, (asset) => this.store.release(asset));
    this.#emit = emit;
    this.#progress = new LoadProgress((message, fraction) => emit({ kind: 'progress', message, fraction }));
    this.#scanPolicy = options.scanInBackground ? 'background' : 'wait';
    const scanner = new StepScanner(this.store, { ...this.readOptions, signal: this.#closing.signal }, (fraction) =>
      emit({ kind: 'progress', message: 'scanning the time steps for their range', fraction }),
    );
    this.#resolver = new SceneResolver(scanner, {
      warn: (message) => emit({ kind: 'warning', message }),
      scanned: () => emit({ kind: 'change', operations: [] }),
    });
  }

  /** Opens sources, and keeps them open until `use` has finished. */
  withAssets<Value>(
    sources: readonly AssetSource[],
    use: (assets: Assets) => Value | Promise<Value>,
    { signal, isFirstLoad = false }: UseOptions = {},
  ): Promise<Value> {
    const open = (source: AssetSource) => this.#open(source, isFirstLoad || !source.transient);
    const useUnlessAborted = (assets: Assets) => {
      signal?.throwIfAborted();
      return use(assets);
    };
    return abortable(this.#withLease(sources, open, useUnlessAborted), signal);
  }

  /**
   * Loads all that a step of a graph needs, resolves the graph, and keeps the assets until `use` has finished.
   * `scan: false` is for callers that do not depend on the range of a film.
   */
  withScene<Value>(
    graph: SceneGraph,
    step: number,
    use: (scene: LoadedScene) => Value | Promise<Value>,
    { scan = true, signal }: { scan?: boolean; signal?: AbortSignal } = {},
  ): Promise<Value> {
    const useResolved = async (shown: SceneGraph, assets: Assets) => {
      const scene = await this.#resolver.resolve({ graph: shown, assets }, scan ? this.#scanPolicy : 'none');
      signal?.throwIfAborted();
      // Slices and cuts of a file in another patient space lie in other planes than could be known before.
      const sources = requiredSources(scene.graph, step);
      const areLoaded = this.#areLoaded.get(sources) ?? sources.every(({ key }) => assets.has(key));
      this.#areLoaded.set(sources, areLoaded);
      const useLoaded = (all: Assets) => {
        for (const message of this.#derivedWarnings.take(all)) this.#emit({ kind: 'warning', message });
        return use(all === assets ? scene : { ...scene, assets: all });
      };
      return areLoaded ? useLoaded(assets) : this.withAssets(sources, useLoaded, { signal });
    };
    return this.stream.show(graph, (shown) =>
      this.withAssets(requiredSources(shown, step), (assets) => useResolved(shown, assets), { signal }),
    );
  }

  /** Builds an asset from what `fill` gives a sink, and calls `use` with the path by which a node can name it. */
  build(fill: (sink: AssetSink) => void, use: (path: string) => void): Promise<void> {
    const path = `${MEMORY_PREFIX}${++this.#builtCount}`;
    const onWarning = (message: string) => this.#emit({ kind: 'warning', message });
    const open = () => this.store.build(fill, { detail: this.detail, signal: this.#closing.signal, onWarning });
    return this.#withLease([{ key: sourceKey(path), path, options: {}, transient: true }], open, () => use(path));
  }

  /** The side files of the time steps that a loaded scene holds. */
  stepSideFiles({ graph, assets }: LoadedScene, step: number): string[] {
    let files = this.#sideFiles.get(assets);
    if (!files) {
      const steps = requiredSources(graph, step).filter(({ transient }) => transient);
      files = [...new Set(lookUpAssets(steps, assets).flatMap((asset) => this.store.sideFilesOf(asset)))];
      this.#sideFiles.set(assets, files);
    }
    return files;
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

  /** The data itself is open already, so only what is derived from it can be missing. */
  #deriveFromMemory(source: AssetSource): Promise<Asset> {
    const { path, options } = source;
    if (!(options.derive ?? options.edges) || options.array || options.radiusArray)
      throw new InputError('A node made from arrays has no other array to show.');
    const key = sourceKey(path);
    return this.withAssets([{ ...source, key, options: {} }], (assets) =>
      this.#open({ ...source, options: { ...options, base: assets.get(key) }, transient: true }, false),
    );
  }

  async #open(source: AssetSource, showsProgress: boolean): Promise<Asset> {
    const { key, path, options, transient } = source;
    if (isFromMemory(path) && !options.base) return this.#deriveFromMemory(source);
    const progress = showsProgress ? this.#progress.start(path) : undefined;
    // After this, all the sources that were asked for together have been counted.
    await setImmediate();
    const opening = this.store.open(path, {
      ...this.readOptions,
      ...options,
      transient,
      detail: this.detail,
      signal: this.#closing.signal,
      sourceCount: this.#progress.sourceCount,
      onProgress: progress?.update,
      onWarning: (message) =>
        options.derive ? this.#derivedWarnings.add(source, message) : this.#emit({ kind: 'warning', message }),
    });
    const asset = await opening.finally(progress?.end);
    this.inputFiles.add(this.store.sideFilesOf(asset));
    if (!isStepPath(path)) this.#readSources.add(key);
    return asset;
  }
}
