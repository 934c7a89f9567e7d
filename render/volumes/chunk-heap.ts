// The chunks of tetrahedra that the GPU holds, end to end in one table. When it is full, it is emptied and starts anew.
import { sum } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import type { BlobSource, Brick } from '../../scene/asset.ts';
import { buildBvh, BVH_FLOATS } from '../../scene/bvh.ts';
import type { PassGraph } from '../graph/pass-graph.ts';
import { ENTRY_BYTES, Table, tableEntriesMax } from '../graph/table.ts';
import type { PlacedBrick } from './select.ts';

const countEntries = (chunks: Brick[]): number => sum(chunks.map(({ blob }) => blob.bytes)) / ENTRY_BYTES;

export class ChunkHeap {
  chunksRead = 0;
  readonly table: Table;
  readonly #graph: PassGraph;
  readonly #blobs: BlobSource;
  /** The entry at which each starts. */
  readonly #starts = new Map<Brick, number>();
  #end = 0;

  constructor(graph: PassGraph, blobs: BlobSource) {
    this.#graph = graph;
    this.#blobs = blobs;
    this.table = new Table(graph);
  }

  get bytes(): number {
    return this.table.capacity * ENTRY_BYTES;
  }

  holds(chunk: Brick): boolean {
    return this.#starts.has(chunk);
  }

  /** Makes room for these chunks, or for as many as fit in `bytesMax`. */
  reserve(chunks: Brick[], bytesMax: number): void {
    const allowed = Math.min(bytesMax / ENTRY_BYTES, tableEntriesMax(this.#graph.device));
    const wanted = countEntries(chunks);
    if (this.table.capacity < Math.min(wanted, allowed)) this.#grow(Math.min(1.4 * wanted, allowed));
  }

  /** Brings in all of these chunks. A subvolume that cannot be cut any finer outgrows the budget. */
  async admit(chunks: Brick[], transitBytes: number): Promise<void> {
    const wanted = [...new Set(chunks)];
    if (countEntries(wanted) > tableEntriesMax(this.#graph.device)) {
      throw new InputError('More cells of volumes overlap in one place than this GPU can hold at once.');
    }
    if (countEntries(wanted) > this.table.capacity) this.#grow(countEntries(wanted));
    if (this.#end + countEntries(wanted.filter((chunk) => !this.holds(chunk))) > this.table.capacity) this.#clear();
    const missing = wanted.filter((chunk) => !this.holds(chunk));
    const atOnce = Math.ceil((transitBytes * missing.length) / (countEntries(missing) * ENTRY_BYTES));
    for (let first = 0; first < missing.length; first += atOnce) {
      const batch = missing.slice(first, first + atOnce);
      const contents = await Promise.all(batch.map(({ blob }) => this.#blobs.read(blob)));
      await this.#graph.finish();
      batch.forEach((chunk, index) => {
        this.table.write(this.#end, contents[index]);
        this.#starts.set(chunk, this.#end);
        this.#end += countEntries([chunk]);
      });
      this.chunksRead += batch.length;
    }
  }

  /** A volume's entries of `bricks`: a tree over its held chunks; see `tetrahedra-search.wgsl`. */
  listChunks(chunks: PlacedBrick[]): Uint32Array {
    const items = Float32Array.from(chunks.flatMap(({ box, range }) => [...box.min, range[0], ...box.max, range[1]]));
    const { nodes, depth, order, leafStarts } = buildBvh(items, 1);
    const words = new Uint32Array(nodes.buffer);
    words[3] = depth;
    for (let leaf = 0; leaf < 2 ** depth; leaf++) {
      if (leafStarts[leaf] === leafStarts[leaf + 1]) continue;
      words[(2 ** depth + leaf + 1) * BVH_FLOATS - 1] = this.#starts.get(chunks[order[leafStarts[leaf]]].brick)!;
    }
    return words;
  }

  #grow(entries: number): void {
    this.table.reserve(entries);
    this.#clear();
  }

  #clear(): void {
    this.#starts.clear();
    this.#end = 0;
  }
}
