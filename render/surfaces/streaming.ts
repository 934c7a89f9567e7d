// Brings the pages and texture tiles that passes have asked for into their pools.
import pMap from 'p-map';
import { sum } from '../../common/collections.ts';
import type { BlobSource } from '../../scene/asset.ts';
import type { MemoryBudget } from '../budget.ts';
import type { PassGraph, ReadRange, Resources } from '../graph/pass-graph.ts';
import { Table } from '../graph/table.ts';
import { BlobPool } from './blob-pool.ts';
import type { GpuScene } from './gpu-scene.ts';

const MB = 1 << 20;
/** What is wanted is loaded all at once, hidden or not, if it is at most this much and a quarter of the budget. */
const AT_ONCE_BYTES_MAX = 256 * MB;
const FIRST_ROUND_BYTES = 4 * MB;
/** One pixel with many layers needs several tiles of each. */
const TEXTURE_BYTES_MIN = 16 * MB;
const READS_AT_ONCE = 32;

export class Streaming {
  readonly pages: BlobPool;
  readonly tiles: BlobPool;
  readonly #graph: PassGraph;
  readonly #blobs: BlobSource;
  readonly #noTexels: Table;
  #requests: GPUBuffer;
  #budget!: MemoryBudget;

  constructor(graph: PassGraph, blobs: BlobSource, pagesInTables: boolean) {
    this.#graph = graph;
    this.#blobs = blobs;
    this.pages = new BlobPool(graph, pagesInTables);
    this.tiles = new BlobPool(graph, true, 1);
    this.#noTexels = new Table(graph);
    this.#requests = graph.withRoom(undefined, 1);
  }

  get resources(): Resources {
    const { pages, tiles } = this;
    return {
      pageStates: pages.states.view,
      pageUses: pages.uses,
      pageRequests: this.#requests,
      tileStates: tiles.states.view,
      tileUses: tiles.uses,
      texels: tiles.heaps[0]?.resource ?? this.#noTexels.view,
    };
  }

  async setScene({ pageBlobs, tileBlobs }: GpuScene, budget: MemoryBudget, stamp: number): Promise<void> {
    this.#budget = budget;
    const textureBytes = Math.max(budget.textureBytes, TEXTURE_BYTES_MIN);
    this.pages.setScene(pageBlobs, budget.pageBytes);
    this.tiles.setScene(tileBlobs, textureBytes);
    this.#requests = this.#graph.withRoom(this.#requests, pageBlobs.blobs.length);
    // A missing tile has the region drawn again, which textures that fit can be spared.
    if (tileBlobs.bytes > Math.min(textureBytes, AT_ONCE_BYTES_MAX)) return;
    await this.#loadTiles([...tileBlobs.blobs.keys()], stamp);
  }

  clearRequests(): void {
    this.#graph.encoder.clearBuffer(this.#requests);
  }

  /** Reads back which pages are wanted, and returns those for the next round of a sweep, the nearest first. */
  async takeRequests(round: number, staleBefore: number): Promise<{ ids: number[]; isLast: boolean }> {
    const [{ pages }, wanted] = [this, await this.#readRequests()];
    const { pageBytes, transitBytes } = this.#budget;
    const total = bytesOf(pages, wanted);
    // Each round's depth hides more of the rest, so the first rounds are small.
    const limit = Math.min(FIRST_ROUND_BYTES * 2 ** round, Math.max(pageBytes / 8, transitBytes));
    const ids = total <= this.#atOnceBytes ? wanted : firstWithin(pages, wanted, limit);
    pages.reserve(total > pageBytes ? total : bytesOf(pages, ids), staleBefore);
    return { ids, isLast: ids.length === wanted.length };
  }

  /** Whether there is so much room that pages may be loaded before they are needed. */
  get mayPrefetch(): boolean {
    return this.pages.bytesUsed + this.#atOnceBytes <= this.#budget.pageBytes / 2;
  }

  /** Loads the pages that are wanted, unless they are many. */
  async prefetch(stamp: number): Promise<void> {
    const ids = await this.#readRequests();
    if (bytesOf(this.pages, ids) > this.#atOnceBytes) return;
    this.pages.reserve(bytesOf(this.pages, ids), 0);
    await this.loadPages(ids, stamp);
  }

  /** Loads pages in waves, and calls `draw` after each. The GPU draws one wave while the next is read. */
  async loadPages(ids: number[], stamp: number, draw?: (loadedAt: number) => Promise<void>): Promise<void> {
    for await (const wave of this.#readInWaves(this.pages, ids)) {
      while (wave.ids.length > 0) {
        const count = this.pages.admit(wave.ids, wave.contents, stamp);
        for (const list of [wave.ids, wave.contents]) list.splice(0, count);
        await draw?.(this.pages.time);
        this.#graph.submit();
      }
    }
  }

  /** Loads the tiles that shading has used since `stamp`. It resolves to false if they do not fit together. */
  async loadMissingTiles(stamp: number): Promise<boolean> {
    const { tiles } = this;
    const used = await this.#graph.read([[tiles.uses, tiles.list.blobs.length]], (uses) => {
      tiles.noteUses(uses);
      return [...uses.keys()].filter((id) => uses[id] >= stamp);
    });
    return this.#loadTiles(used, stamp);
  }

  get #atOnceBytes(): number {
    return Math.min(this.#budget.pageBytes / 4, AT_ONCE_BYTES_MAX);
  }

  /** The nearest first. */
  async #readRequests(): Promise<number[]> {
    const { pages } = this;
    const ranges = [this.#requests, pages.uses].map((buffer): ReadRange => [buffer, pages.list.blobs.length]);
    const wanted = await this.#graph.read(ranges, (keys, uses) => {
      pages.noteUses(uses);
      const ids: number[] = [];
      for (let id = 0; id < keys.length; id++) if (keys[id] !== 0) ids.push(id);
      return ids.sort((a, b) => keys[b] - keys[a]);
    });
    this.clearRequests();
    return wanted;
  }

  async #loadTiles(ids: number[], stamp: number): Promise<boolean> {
    const missing = ids.filter((id) => !this.tiles.holds(id));
    this.tiles.reserve(bytesOf(this.tiles, missing), 0);
    for await (const wave of this.#readInWaves(this.tiles, missing)) {
      if (this.tiles.admit(wave.ids, wave.contents, stamp, stamp) < wave.ids.length) return false;
    }
    return true;
  }

  async *#readInWaves(pool: BlobPool, all: number[]): AsyncGenerator<{ ids: number[]; contents: Uint8Array[] }> {
    for (let left = all; left.length > 0;) {
      const ids = firstWithin(pool, left, this.#budget.transitBytes);
      const isFirst = left === all;
      left = left.slice(ids.length);
      const read = (id: number): Promise<Uint8Array> => this.#blobs.read(pool.list.blobs[id].blob);
      const contents = await pMap(ids, read, { concurrency: READS_AT_ONCE });
      // Waiting for the wave before bounds the uploads that are in transit.
      if (!isFirst) await this.#graph.finish();
      yield { ids, contents };
    }
  }
}

const bytesOf = ({ list }: BlobPool, ids: number[]): number => sum(ids.map((id) => list.blobs[id].blob.bytes));

/** The first blobs of a list that have at most so many bytes together, and at least one. */
function firstWithin({ list }: BlobPool, ids: number[], bytesMax: number): number[] {
  let bytes = 0;
  const end = ids.findIndex((id, index) => (bytes += list.blobs[id].blob.bytes) > bytesMax && index > 0);
  return ids.slice(0, end < 0 ? undefined : end);
}
