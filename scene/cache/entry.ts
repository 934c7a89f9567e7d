// One asset in the cache while this process uses it.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { StorageError } from '../../common/errors.ts';
import type { Asset } from '../asset.ts';
import { Scratch } from '../pages/scratch.ts';
import { BlobWriter } from './blobs.ts';
import { listBlobs, decodeIndex, encodeIndex, type Index } from './codec.ts';
import { CacheLease, remove, ignoringFileErrors, type Evictor } from './eviction.ts';
import { idOf, recallSides, rememberSides, stampFile, type FileStamps } from './identity.ts';
import {
  blobFile,
  entriesFolder,
  entryFolder,
  isSystemError,
  publish,
  TRANSIENT_PREFIX,
  explainingWriteErrors,
} from './layout.ts';
import type { Recipe } from './recipes.ts';

export interface Shelf {
  folder: string;
  evictor: Evictor;
}

export class CacheEntry {
  /** How many times it was opened and not yet released. */
  users = 0;
  /** The entry with the full detail that this one adds levels to. */
  base: CacheEntry | undefined;
  readonly #shelf: Shelf;
  readonly #recipe: Recipe;
  readonly #leases = new Map<string, CacheLease>();
  #sides: FileStamps;
  #index: Index | undefined;

  constructor(shelf: Shelf, recipe: Recipe) {
    this.#shelf = shelf;
    this.#recipe = recipe;
    this.#sides = recallSides(shelf.folder, recipe.key);
  }

  get id(): string {
    return idOf(this.#recipe.key, this.#sides);
  }

  get sideFiles(): string[] {
    return this.base?.sideFiles ?? [...this.#sides.keys()];
  }

  /** It is there once `load` has succeeded or `build` has finished. */
  get #ready(): Index {
    if (!this.#index) throw new TypeError('The entry is not ready');
    return this.#index;
  }

  get asset(): Asset {
    return this.#ready.asset;
  }

  get warnings(): string[] {
    const { asset, warnings } = this.#ready;
    if (asset.kind !== 'model') return warnings;
    if (asset.skipped === 0) {
      // A step of a film may well be empty.
      const isEmpty = asset.placements.length === 0 && !this.id.startsWith(TRANSIENT_PREFIX);
      return isEmpty ? [...warnings, `${this.#recipe.name}: it holds nothing to draw`] : warnings;
    }
    const what = asset.skipped === 1 ? '1 primitive was' : `${asset.skipped} primitives were`;
    return [...warnings, `${this.#recipe.name}: ${what} skipped, for a corner that is not finite`];
  }

  /** Returns whether the cache holds the entry whole. Its blobs are checked only when they are read. */
  load(): boolean {
    const { folder } = this.#shelf;
    const bytes = ignoringFileErrors(() => readFileSync(join(entryFolder(folder, this.id), 'index')));
    if (!bytes) return false;
    ignoringFileErrors(() => this.#lease());
    try {
      const index = decodeIndex(bytes);
      const [file, size] = [blobFile(this.id), statSync(join(folder, blobFile(this.id))).size];
      const isWhole = listBlobs(index.asset).every((blob) => blob.file !== file || blob.offset + blob.bytes <= size);
      if (isWhole && index.asset.id === this.id) this.#index = index;
    } catch {
      // Whatever is wrong with it, the remedy is to build it again.
    }
    return this.#index !== undefined;
  }

  /** It starts again if the cache was deleted under it. */
  async build(progress: (fraction: number) => void): Promise<void> {
    await this.#buildOnce(progress).catch((error: unknown) => {
      if (error instanceof StorageError && isSystemError(error.cause) && error.cause.code === 'ENOENT')
        return this.#buildOnce(progress);
      throw error;
    });
  }

  async #buildOnce(progress: (fraction: number) => void): Promise<void> {
    const { folder, evictor } = this.#shelf;
    const sides: FileStamps = (this.#sides = new Map());
    const warnings = new Set<string>();
    const guard = <Result>(action: () => Result): Result => explainingWriteErrors(folder, action);
    const scratch = new Scratch(entriesFolder(folder), guard);
    let writer: BlobWriter | undefined;
    const start = (): BlobWriter => {
      this.#lease();
      return new BlobWriter(folder, this.id);
    };
    const write = (bytes: Uint8Array) => guard(() => (writer ??= start()).write(bytes));
    try {
      const asset = await this.#recipe.make({ scratch, write, progress, warn: (text) => warnings.add(text) }, sides);
      const index = { asset, warnings: [...warnings] };
      guard(() => {
        (writer ??= start()).publish();
        publish(join(entryFolder(folder, this.id), 'index'), encodeIndex(index));
        rememberSides(folder, this.#recipe.key, sides);
      });
      this.#index ??= index;
    } finally {
      scratch.close();
      ignoringFileErrors(() => writer?.discard());
    }
    evictor.added(writer?.bytes ?? 0);
  }

  /** Builds the very same blobs again, in place of damaged ones. */
  async repair(progress: (fraction: number) => void): Promise<void> {
    const sides = this.#sides;
    if (!this.#recipe.isCurrent() || [...sides].some(([path, stamp]) => stampFile(path) !== stamp)) throw this.lost();
    await this.build(progress).finally(() => (this.#sides = sides));
  }

  lost(): StorageError {
    const { name } = this.#recipe;
    return new StorageError(`the cached copy of ${name} is damaged, and ${name} has changed since. Open it again.`);
  }

  /** Leaves it in the cache for another process, also when it is closed. */
  handOver(): void {
    for (const lease of this.#leases.values()) lease.leave();
    this.#leases.clear();
    this.base?.handOver();
  }

  close(): void {
    for (const [id, lease] of this.#leases) {
      lease.end();
      if (id.startsWith(TRANSIENT_PREFIX)) remove(entryFolder(this.#shelf.folder, id));
    }
    this.#leases.clear();
  }

  /** It takes new leases every time, since the old ones may have been deleted with the cache. */
  #lease(): void {
    for (const id of new Set([this.#recipe.key, this.id])) {
      const lease = new CacheLease(entryFolder(this.#shelf.folder, id));
      this.#leases.get(id)?.end();
      this.#leases.set(id, lease);
    }
  }
}
