// The blobs of one kind that the GPU holds, within a budget: pages, or tiles of textures. Memory is taken only as it is
// needed, and the least recently used blobs make room for new ones.
//
// A scene numbers its blobs. For each, `states` has its first entry in its heap, that heap counted from 1 (or 0 if it is
// in none), and the time at which it was last loaded or evicted. Shaders write to `uses` when they last wanted it.
import { getOrInsert, sum } from '../../common/collections.ts';
import type { BlobRef } from '../../scene/asset.ts';
import type { PassGraph } from '../graph/pass-graph.ts';
import { ENTRY_BYTES, Table } from '../graph/table.ts';
import { Heap, heapEntriesMax } from './heap.ts';

const GROWTH = 1.5;
/** A heap gets this much more than is asked of it, since a moving camera soon asks for more. */
const HEADROOM = 1.25;

/** Numbers blobs. Equal references get one number. */
export class BlobList {
  readonly blobs: { key: string; blob: BlobRef; triangles: number }[] = [];
  readonly ids = new Map<string, number>();
  bytes = 0;

  add(blob: BlobRef, triangles = 0): number {
    const key = `${blob.offset} ${blob.file}`;
    return getOrInsert(this.ids, key, () => {
      this.bytes += blob.bytes;
      return this.blobs.push({ key, blob, triangles }) - 1;
    });
  }
}

interface Resident {
  heap: Heap;
  start: number;
  entries: number;
  triangles: number;
  usedAt: number;
}

export class BlobPool {
  heaps: Heap[] = [];
  list = new BlobList();
  uses: GPUBuffer;
  /** It advances whenever blobs are loaded. */
  time = 1;
  readonly states: Table;
  readonly usage = { blobsRead: 0, trianglesMax: 0 };
  readonly #graph: PassGraph;
  readonly #isTable: boolean;
  readonly #heapsMax: number;
  readonly #residents = new Map<string, Resident>();
  #stateWords = new Uint32Array();
  #entriesMax = 0;
  #entriesUsed = 0;
  #triangles = 0;

  constructor(graph: PassGraph, isTable: boolean, heapsMax = Infinity) {
    this.#graph = graph;
    this.#isTable = isTable;
    this.#heapsMax = heapsMax;
    this.states = new Table(graph);
    this.uses = graph.withRoom(undefined, 1);
  }

  /** Changes to another scene's numbering. What the scenes share stays. */
  setScene(list: BlobList, bytesMax: number): void {
    this.list = list;
    this.#entriesMax = Math.floor(bytesMax / ENTRY_BYTES);
    this.#stateWords = new Uint32Array(4 * list.blobs.length);
    while (this.heaps.length > 0 && this.#capacity > this.#entriesMax * HEADROOM) this.#dropLastHeap();
    for (const [key, resident] of this.#residents) this.#setState(key, resident);
    this.states.fill(this.#stateWords);
    this.uses = this.#graph.withRoom(this.uses, list.blobs.length);
    this.#graph.encoder.clearBuffer(this.uses);
    this.time++;
  }

  get bytesUsed(): number {
    return this.#entriesUsed * ENTRY_BYTES;
  }

  holds(id: number): boolean {
    return this.#stateWords[4 * id + 1] !== 0;
  }

  /** Takes note of what was read back from `uses`. */
  noteUses(uses: Uint32Array): void {
    for (const [key, resident] of this.#residents) {
      resident.usedAt = Math.max(resident.usedAt, uses[this.list.ids.get(key) ?? -1] ?? 0);
    }
  }

  /** Makes room for more bytes: first by dropping what has left the scene or was last used before `staleBefore`. */
  reserve(bytes: number, staleBefore: number): void {
    const isShort = (): boolean => this.#entriesUsed + bytes / ENTRY_BYTES > this.#capacity;
    for (const [key, { usedAt }] of isShort() ? this.#residents : []) {
      if (usedAt < staleBefore || !this.list.ids.has(key)) this.#evict(key);
    }
    if (!isShort()) return;
    const wanted = Math.max(HEADROOM * (this.#entriesUsed + bytes / ENTRY_BYTES), GROWTH * this.#capacity);
    const ofScene = Math.max(this.list.bytes, this.#entriesUsed * ENTRY_BYTES + bytes) / ENTRY_BYTES;
    this.#growTo(Math.ceil(Math.min(wanted, Math.max(ofScene, GROWTH * this.#capacity), this.#entriesMax)));
  }

  /**
   * Uploads blobs from the start of a list, as many as fit together, and returns how many. It evicts none that was used
   * at `keepFrom` or later, and otherwise takes at least one, whatever the budget.
   */
  admit(ids: number[], contents: Uint8Array[], usedAt: number, keepFrom = Infinity): number {
    this.#graph.submit();
    this.time++;
    const victims = [...this.#residents].filter(([, resident]) => resident.usedAt < keepFrom);
    victims.sort(([, a], [, b]) => b.usedAt - a.usedAt);
    let count = 0;
    for (; count < ids.length; count++) {
      const { key, triangles } = this.list.blobs[ids[count]];
      const entries = contents[count].length / ENTRY_BYTES;
      let place = this.#allocate(entries);
      while (!place && victims.length > 0) {
        this.#evict(victims.pop()![0]);
        place = this.#allocate(entries);
      }
      if (!place && this.#residents.size === 0) {
        while (this.heaps.length > 0) this.#dropLastHeap();
        this.heaps.push(new Heap(this.#graph, entries, this.#isTable));
        place = this.#allocate(entries);
      }
      if (!place) break;
      place.heap.write(place.start, contents[count]);
      this.#residents.set(key, { ...place, entries, triangles, usedAt });
      this.#setState(key, place);
      this.#entriesUsed += entries;
      this.usage.blobsRead++;
      this.usage.trianglesMax = Math.max(this.usage.trianglesMax, (this.#triangles += triangles));
    }
    this.states.fill(this.#stateWords);
    return count;
  }

  get #capacity(): number {
    return sum(this.heaps.map(({ capacity }) => capacity));
  }

  /** Each heap needs passes of its own, so the last one is extended while the budget can hold it and its copy. */
  #growTo(entries: number): void {
    const heapMax = heapEntriesMax(this.#graph.device, this.#isTable);
    for (let more = entries - this.#capacity; more > 0; more = entries - this.#capacity) {
      const last = this.heaps.at(-1);
      const mayAdd = this.heaps.length < this.#heapsMax;
      if (last && last.capacity < heapMax && (!mayAdd || entries + last.capacity <= this.#entriesMax)) {
        last.extend(Math.min(last.capacity + more, heapMax));
      } else if (mayAdd) this.heaps.push(new Heap(this.#graph, Math.min(more, heapMax), this.#isTable));
      else return;
    }
  }

  /** The free entries may lie in gaps that are too small, and then it grows if the budget allows. */
  #allocate(entries: number, mayGrow = true): { heap: Heap; start: number } | undefined {
    for (const heap of this.heaps) {
      const start = heap.allocate(entries);
      if (start !== undefined) return { heap, start };
    }
    if (!mayGrow || this.#capacity + entries > this.#entriesMax) return undefined;
    this.#growTo(Math.min(Math.max(Math.ceil(HEADROOM * this.#capacity), this.#capacity + entries), this.#entriesMax));
    return this.#allocate(entries, false);
  }

  #evict(key: string): void {
    const { heap, start, entries, triangles } = this.#residents.get(key)!;
    heap.free(start, entries);
    this.#residents.delete(key);
    this.#setState(key, undefined);
    this.#entriesUsed -= entries;
    this.#triangles -= triangles;
  }

  #dropLastHeap(): void {
    for (const [key, { heap }] of this.#residents) if (heap === this.heaps.at(-1)) this.#evict(key);
    this.heaps.pop()!.retire();
  }

  #setState(key: string, place: { heap: Heap; start: number } | undefined): void {
    const id = this.list.ids.get(key);
    if (id === undefined) return;
    this.#stateWords.set(
      place ? [place.start, this.heaps.indexOf(place.heap) + 1, this.time] : [0, 0, this.time],
      4 * id,
    );
  }
}
