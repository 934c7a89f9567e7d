import pMap from 'p-map';
import type { Asset } from '../asset.ts';
import type { Assets, AssetSource } from '../graph/index.ts';

/** Enough to hide the waits for small files, without holding many large ones half read. */
const CONCURRENT_OPENS_MAX = 8;
/** How many released leases still keep their assets, so that a view that rests on a step does not read it again. */
const RELEASED_LEASES_KEPT = 2;

export interface AssetLease {
  assets: Assets;
  release(): void;
}

export type AssetOpener = (source: AssetSource) => Promise<Asset>;

interface PoolEntry {
  opening: Promise<Asset>;
  /** Set once it is open. */
  asset?: Asset;
  references: number;
}

/** Counts references to assets: it opens each source once, and closes it when neither the scene nor a frame needs it. */
export class AssetPool {
  readonly #entries = new Map<string, PoolEntry>();
  readonly #releasedLeases: PoolEntry[][] = [];
  readonly #residentSources: () => readonly AssetSource[];
  readonly #close: (asset: Asset) => unknown;

  /** `residentSources` gives the sources to keep even while no frame needs them. */
  constructor(residentSources: () => readonly AssetSource[], close: (asset: Asset) => unknown) {
    this.#residentSources = residentSources;
    this.#close = close;
  }

  async lease(sources: readonly AssetSource[], open: AssetOpener): Promise<AssetLease> {
    const retained: PoolEntry[] = [];
    const assets = new Map<string, Asset>();
    const retain = (source: AssetSource): PoolEntry => {
      const entry = this.#entries.get(source.key) ?? this.#startOpening(source, open);
      entry.references++;
      retained.push(entry);
      return entry;
    };
    const release = () => this.#release(retained.splice(0));
    // In most frames everything is open already, and a scene may have thousands of files, so those skip the queue.
    const unopened = sources.filter((source) => {
      const asset = this.#entries.get(source.key)?.asset && retain(source).asset;
      if (asset) assets.set(source.key, asset);
      return !asset;
    });
    try {
      const openOne = async (source: AssetSource) => assets.set(source.key, await retain(source).opening);
      if (unopened.length > 0) await pMap(unopened, openOne, { concurrency: CONCURRENT_OPENS_MAX });
      return { assets, release };
    } catch (error) {
      release();
      throw error;
    }
  }

  #startOpening(source: AssetSource, open: AssetOpener): PoolEntry {
    const entry: PoolEntry = { opening: open(source), references: 0 };
    this.#entries.set(source.key, entry);
    // A failure is not kept, since the user may mend the file.
    entry.opening.then(
      (asset) => (entry.asset = asset),
      () => this.#entries.delete(source.key),
    );
    return entry;
  }

  #release(retained: PoolEntry[]): void {
    if (this.#releasedLeases.push(retained) <= RELEASED_LEASES_KEPT) return;
    for (const entry of this.#releasedLeases.shift() ?? []) entry.references--;
    const unused = [...this.#entries].filter(([, { references }]) => references === 0);
    if (unused.length === 0) return;
    const resident = new Set(this.#residentSources().map(({ key }) => key));
    for (const [key, { opening }] of unused) {
      if (resident.has(key)) continue;
      this.#entries.delete(key);
      opening.then(this.#close).catch(() => {});
    }
  }
}
