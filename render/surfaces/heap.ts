// GPU memory that is handed out in runs of entries, first fit.
import type { PassGraph, Resource } from '../graph/pass-graph.ts';
import { ENTRY_BYTES, Table, tableEntriesMax } from '../graph/table.ts';

/** Shaders count words in 32 bits, and llvmpipe counts a texture's bytes in 31. */
const ENTRIES_MAX = { buffer: 1 << 28, table: 1 << 26 };

export function heapEntriesMax(device: GPUDevice, isTable: boolean): number {
  const { maxStorageBufferBindingSize, maxBufferSize } = device.limits;
  if (isTable) return Math.min(tableEntriesMax(device), ENTRIES_MAX.table);
  return Math.min(Math.floor(Math.min(maxStorageBufferBindingSize, maxBufferSize) / ENTRY_BYTES), ENTRIES_MAX.buffer);
}

export class Heap {
  capacity: number;
  readonly #graph: PassGraph;
  /** Sorted, and never touching one another. */
  readonly #gaps: { start: number; end: number }[];
  #store: Table | GPUBuffer;

  constructor(graph: PassGraph, entries: number, isTable: boolean) {
    this.#graph = graph;
    this.#store = isTable ? new Table(graph, entries) : graph.buffer(entries * ENTRY_BYTES);
    this.#gaps = [{ start: 0, end: entries }];
    this.capacity = entries;
  }

  get resource(): Resource {
    return this.#store instanceof Table ? this.#store.view : this.#store;
  }

  /** Moves the contents to a larger store. */
  extend(entries: number): void {
    const store = this.#store;
    if (store instanceof Table) store.extend(entries);
    else {
      this.#graph.encoder.copyBufferToBuffer(store, (this.#store = this.#graph.buffer(entries * ENTRY_BYTES)));
      this.#graph.retire(store);
      this.#graph.submit();
    }
    this.free(this.capacity, entries - this.capacity);
    this.capacity = entries;
  }

  /** The first of that many entries, if there is a gap for them. */
  allocate(entries: number): number | undefined {
    const index = this.#gaps.findIndex(({ start, end }) => end - start >= entries);
    if (index < 0) return undefined;
    const gap = this.#gaps[index];
    if ((gap.start += entries) === gap.end) this.#gaps.splice(index, 1);
    return gap.start - entries;
  }

  free(start: number, entries: number): void {
    const before = this.#gaps.findLastIndex((gap) => gap.start < start);
    const [lower, upper] = [this.#gaps[before], this.#gaps[before + 1]];
    const [joinsLower, joinsUpper] = [lower?.end === start, upper?.start === start + entries];
    const gap = { start: joinsLower ? lower.start : start, end: joinsUpper ? upper.end : start + entries };
    this.#gaps.splice(joinsLower ? before : before + 1, Number(joinsLower) + Number(joinsUpper), gap);
  }

  write(start: number, bytes: Uint8Array): void {
    if (this.#store instanceof Table) this.#store.write(start, bytes);
    else this.#graph.device.queue.writeBuffer(this.#store, start * ENTRY_BYTES, bytes);
  }

  retire(): void {
    if (this.#store instanceof Table) this.#store.retire();
    else this.#graph.retire(this.#store);
  }
}
