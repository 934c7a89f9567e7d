import type { Asset } from '../asset.ts';
import type { Assets, AssetSource } from '../graph/index.ts';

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

/** What the leases of one list of sources share. */
interface AssetSet {
  assets: Assets;
  entries: PoolEntry[];
  leaseCount: number;
}

/** Counts references to assets: it opens each source once, and closes it when neither the scene nor a frame needs it. */
export class AssetPool {
  readonly #entries = new Map<string, PoolEntry>();
  readonly #sets = new WeakMap<readonly AssetSource[], AssetSet>();
  readonly #releasedLeases: AssetSet[] = [];
  readonly #residentSources: () => readonly AssetSource[];
  readonly #close: (asset: Asset) => unknown;

  /** `residentSources` gives the sources to keep even while no frame needs them. */
  constructor(residentSources: () => readonly AssetSource[], close: (asset: Asset) => unknown) {
    this.#residentSources = residentSources;
    this.#close = close;
  }

  /** Leasing the very same list again takes constant time, and gives the very same `assets`. */
  async lease(sources: readonly AssetSource[], open: AssetOpener): Promise<AssetLease> {
    const shared = this.#sets.get(sources);
    if (shared && shared.leaseCount > 0) {
      shared.leaseCount++;
      return { assets: shared.assets, release: () => this.#release(shared) };
    }
    const assets = new Map<string, Asset>();
    const set: AssetSet = { assets, entries: [], leaseCount: 1 };
    const retain = (source: AssetSource): PoolEntry => {
      const entry = this.#entries.get(source.key) ?? this.#startOpening(source, open);
      entry.references++;
      set.entries.push(entry);
      return entry;
    };
    const release = () => this.#release(set);
    // What is open already is retained at once, before another lease's release can close it.
    const unopened = sources.filter((source) => {
      const asset = this.#entries.get(source.key)?.asset && retain(source).asset;
      if (asset) assets.set(source.key, asset);
      return !asset;
    });
    try {
      const openOne = async (source: AssetSource) => assets.set(source.key, await retain(source).opening);
      // The job scheduler limits how many are read at once.
      if (unopened.length > 0) await Promise.all(unopened.map(openOne));
      this.#sets.set(sources, set);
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

  #release(set: AssetSet): void {
    const expired = this.#releasedLeases.push(set) > RELEASED_LEASES_KEPT && this.#releasedLeases.shift();
    if (!expired || --expired.leaseCount > 0) return;
    for (const entry of expired.entries) entry.references--;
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
