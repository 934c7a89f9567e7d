import pMap from 'p-map';
import type { Asset } from '../asset.ts';
import type { Assets, AssetSource } from '../graph/index.ts';

/** Enough to hide the waits for small files, without holding many large ones half read. */
const OPENING_MAX = 8;
/** How many finished leases keep their assets, so that a view that rests on a step does not read it again. */
const LINGERING_MAX = 2;

export interface AssetLease {
  assets: Assets;
  release(): void;
}

export type AssetOpener = (source: AssetSource) => Promise<Asset>;

interface Entry {
  asset: Promise<Asset>;
  opened?: Asset;
  users: number;
}

/** Opens each source once, and closes it when neither the scene nor a frame needs it. */
export class AssetPool {
  readonly #entries = new Map<string, Entry>();
  readonly #lingering: Entry[][] = [];
  readonly #resident: () => readonly AssetSource[];
  readonly #close: (asset: Asset) => unknown;

  /** `resident` tells the sources to keep even while no frame needs them. */
  constructor(resident: () => readonly AssetSource[], close: (asset: Asset) => unknown) {
    this.#resident = resident;
    this.#close = close;
  }

  async lease(sources: readonly AssetSource[], open: AssetOpener): Promise<AssetLease> {
    const held: Entry[] = [];
    const assets = new Map<string, Asset>();
    const hold = (source: AssetSource): Entry => {
      const entry = this.#entries.get(source.key) ?? this.#start(source, open);
      entry.users++;
      held.push(entry);
      return entry;
    };
    const release = () => this.#linger(held.splice(0));
    // In most frames everything is open already, and a scene may have thousands of files.
    const unopened = sources.filter((source) => {
      const asset = this.#entries.get(source.key)?.opened && hold(source).opened;
      if (asset) assets.set(source.key, asset);
      return !asset;
    });
    try {
      await pMap(unopened, async (source) => assets.set(source.key, await hold(source).asset), {
        concurrency: OPENING_MAX,
      });
      return { assets, release };
    } catch (error) {
      release();
      throw error;
    }
  }

  #start(source: AssetSource, open: AssetOpener): Entry {
    const entry: Entry = { asset: open(source), users: 0 };
    this.#entries.set(source.key, entry);
    // A file that failed may be mended, and is then read again.
    entry.asset.then(
      (asset) => (entry.opened = asset),
      () => this.#entries.delete(source.key),
    );
    return entry;
  }

  #linger(held: Entry[]): void {
    if (this.#lingering.push(held) <= LINGERING_MAX) return;
    for (const entry of this.#lingering.shift() ?? []) entry.users--;
    const unused = [...this.#entries].filter(([, { users }]) => users === 0);
    if (unused.length === 0) return;
    const resident = new Set(this.#resident().map(({ key }) => key));
    for (const [key, { asset }] of unused) {
      if (resident.has(key)) continue;
      this.#entries.delete(key);
      asset.then(this.#close).catch(() => {});
    }
  }
}
