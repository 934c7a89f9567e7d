import { randomUUID } from 'node:crypto';
import { join, resolve } from 'node:path';
import { cacheFolder } from '../../common/cache-folder.ts';
import { StorageError } from '../../common/errors.ts';
import type { Asset, BlobRef, BlobSource } from '../asset.ts';
import type { ReadOptions } from '../../formats/sink.ts';
import { readIntact } from './blobs.ts';
import { CacheEntry, type Shelf } from './entry.ts';
import { Evictor } from './eviction.ts';
import { digestOf, stampFile } from './identity.ts';
import { parseEntryId, TRANSIENT_PREFIX } from './layout.ts';
import { makeDetailed, makeFull, type Fill, type Recipe } from './recipes.ts';

export interface BuildOptions {
  /** Adds levels of detail. The full detail is shared with the asset that has none. */
  detail?: boolean;
  signal?: AbortSignal;
  /** Is given a fraction from 0 to 1 as a build goes on, and not called if there is nothing to build. */
  onProgress?: (fraction: number) => void;
  /** Is told what was passed over, also when the asset comes from the cache. */
  onWarning?: (message: string) => void;
}

export interface OpenOptions extends BuildOptions, ReadOptions {
  /** Removes the asset from the cache when it is released, as suits the steps of a film. */
  transient?: boolean;
}

/** Turns files into assets, by way of the cache, and reads their blobs. */
export class AssetStore implements BlobSource {
  readonly folder: string;
  readonly #shelf: Shelf;
  /** Stores with one token share their transient entries. */
  readonly token: string;
  readonly #isTokenOwner: boolean;
  readonly #transientPrefix: string;
  /** By id. */
  readonly #entries = new Map<string, CacheEntry>();
  /** The last work that was queued for each key, and the repairs under way by id. */
  readonly #queues = new Map<string, Promise<unknown>>();
  readonly #repairs = new Map<string, Promise<void>>();
  readonly #closing = new AbortController();

  constructor(folder: string = cacheFolder(), token?: string) {
    this.token = token ?? randomUUID();
    this.#isTokenOwner = token === undefined;
    this.#transientPrefix = `${TRANSIENT_PREFIX}${digestOf(this.token).slice(0, 16)}-`;
    this.folder = resolve(folder);
    this.#shelf = { folder: this.folder, evictor: new Evictor(this.folder) };
  }

  /** Opening a file again gives the same object for as long as it is held and the file is unchanged. */
  async open(path: string, options: OpenOptions = {}): Promise<Asset> {
    const { array, transient } = options;
    const stamp = stampFile(path);
    const digest = digestOf(resolve(path), stamp, array);
    const fill: Fill = async (sink) => (await import('../../formats/index.ts')).readModelFile(path, sink, { array });
    const key = transient ? this.#transientPrefix + digest : digest;
    return this.#acquire({ key, name: path, isCurrent: () => stampFile(path) === stamp }, fill, options);
  }

  /** Makes a transient asset of what `fill` gives a sink. It is called again if the cache is damaged. */
  async build(fill: Fill, options: BuildOptions = {}): Promise<Asset> {
    const key = this.#transientPrefix + digestOf(randomUUID());
    return this.#acquire({ key, name: 'the data', isCurrent: () => true }, fill, options);
  }

  /** Builds a file's entry for the store whose token this one was given, and keeps nothing of it. */
  async prepare(path: string, options: OpenOptions = {}): Promise<void> {
    const asset = await this.open(path, options);
    if (options.transient) this.#entries.get(asset.id)?.handOver();
    this.release(asset);
  }

  /** The other files that a held asset was read from. */
  sideFilesOf(asset: Asset): string[] {
    return this.#entries.get(asset.id)?.sideFiles ?? [];
  }

  /** Undoes one `open` or `build`. */
  release(asset: Asset): void {
    const entry = this.#entries.get(asset.id);
    if (!entry || --entry.users > 0) return;
    this.#entries.delete(asset.id);
    entry.close();
    if (entry.base) this.release(entry.base.asset);
  }

  /** A damaged blob of an asset that this store holds is built again. */
  async read(blob: BlobRef): Promise<Uint8Array> {
    const id = parseEntryId(blob);
    const read = () => readIntact(join(this.folder, blob.file), blob.offset, blob);
    const bytes = await read();
    if (bytes) return bytes;
    const entry = this.#entries.get(id);
    if (!entry) throw new StorageError(`${join(this.folder, blob.file)} is missing or damaged`);
    if (!this.#repairs.has(id)) {
      const repair = entry.repair(() => this.#closing.signal.throwIfAborted());
      this.#repairs.set(
        id,
        repair.finally(() => this.#repairs.delete(id)),
      );
    }
    await this.#repairs.get(id);
    const repaired = await read();
    if (!repaired) throw entry.lost();
    return repaired;
  }

  /** Cancels the builds under way, and releases every asset. */
  async close(): Promise<void> {
    this.#closing.abort(new StorageError('the asset store was closed'));
    await Promise.allSettled([...this.#queues.values(), ...this.#repairs.values()]);
    this.releaseAll();
    this.#shelf.evictor.settle();
  }

  /** The part of `close` that a process still has time for when it exits. */
  releaseAll(): void {
    for (const entry of this.#entries.values()) entry.close();
    this.#entries.clear();
    if (this.#isTokenOwner) this.#shelf.evictor.removeAll(this.#transientPrefix);
  }

  async #acquire(source: Omit<Recipe, 'make'>, fill: Fill, options: BuildOptions): Promise<Asset> {
    const full = await this.#hold({ ...source, make: (...made) => makeFull(source.key, fill, ...made) }, options);
    for (const warning of full.warnings) options.onWarning?.(warning);
    if (!options.detail) return full.asset;
    const key = `${full.id}-detail`;
    const make: Recipe['make'] = (site) => makeDetailed(key, full.asset, fill, this, site);
    const detailed = await this.#hold({ ...source, key, make }, options).catch((error: unknown) => {
      this.release(full.asset);
      throw error;
    });
    // The detailed entry holds the full one once, however many hold it.
    if (detailed.base) this.release(full.asset);
    detailed.base = full;
    return detailed.asset;
  }

  /** Work on one key takes turns, so that a file which a scene names twice is built once. */
  #hold(recipe: Recipe, options: BuildOptions): Promise<CacheEntry> {
    const work = () => this.#findOrBuild(recipe, options);
    const held = this.#queues.get(recipe.key)?.then(work, work) ?? work();
    this.#queues.set(recipe.key, held);
    return held.finally(() => this.#queues.get(recipe.key) === held && this.#queues.delete(recipe.key));
  }

  async #findOrBuild(recipe: Recipe, { signal, onProgress }: BuildOptions): Promise<CacheEntry> {
    const checkSignals = (): void => [signal, this.#closing.signal].forEach((each) => each?.throwIfAborted());
    checkSignals();
    const fresh = new CacheEntry(this.#shelf, recipe);
    try {
      if (!this.#entries.has(fresh.id) && !fresh.load()) {
        await fresh.build((fraction) => {
          checkSignals();
          onProgress?.(fraction);
        });
        onProgress?.(1);
      }
    } catch (error) {
      fresh.close();
      throw error;
    }
    const entry = this.#entries.get(fresh.id) ?? fresh;
    if (entry !== fresh) fresh.close();
    this.#entries.set(entry.id, entry);
    entry.users++;
    return entry;
  }
}
