// The queues by which passes hand work to each other on the GPU, and the counters that say how full they got.
// A queue that overflows loses items, so it grows and the region is drawn again.
import type { PassGraph, ReadRange } from '../graph/pass-graph.ts';
import { Table } from '../graph/table.ts';
import type { Bucket } from './gpu-scene.ts';

export const TRIANGLE_ENTRIES = 4;
/** A primitive's id has so many bits, which limits the meshlets of a batch. */
export const ID_BITS = 27;

/** The table entries that an item of each queue takes. Ties are single words, in a buffer. */
const ITEM_ENTRIES = {
  INSTANCES: 4,
  PAGE_CANDIDATES: 1,
  MESHLET_CANDIDATES: 1,
  MESHLETS: 1,
  DEFERRED: 1,
  TRIANGLES: TRIANGLE_ENTRIES,
  BIN_ROWS: 1,
  SPANS: 1,
  CANDIDATES: 1,
  FRAGMENTS: 1,
  NODES: 1,
  TIES: 0,
};

export type QueueName = keyof typeof ITEM_ENTRIES;
const QUEUE_NAMES = Object.keys(ITEM_ENTRIES) as QueueName[];
const COUNTER_NAMES = [
  ...QUEUE_NAMES,
  'MISSING_PAGES',
  'MISSING_TEXTURE_TILES',
  'UNSETTLED_TIES',
  'LONG_LISTS',
] as const;
type CounterName = (typeof COUNTER_NAMES)[number];

/** The index of each counter among those of a batch. */
export const COUNTERS = Object.fromEntries(COUNTER_NAMES.map((name, i) => [name, i])) as Record<CounterName, number>;

/** The greatest value of each counter over some batches, and the queues that overflowed in them. */
export interface QueueReport {
  peaks: Record<CounterName, number>;
  overflows: QueueName[];
  /** The greatest share of a queue that one batch has filled. The A-buffer is filled by all together, and is left out. */
  fill: number;
}

/** After so many batches the counters must be read, which also keeps every wait for the GPU short. */
const BATCHES_MAX = 128;
const GROWTH = 1.5;
const DEFERRED_MIN = 1 << 14;
/** The queues of culling start with room for the whole scene, up to this many items. */
const FIRST_CULL_ITEMS = 1 << 20;
const FIRST_TIES = 1 << 12;
const FRAGMENT_QUEUES: Record<Bucket['blending'], QueueName[]> = {
  opaque: ['CANDIDATES'],
  cutout: ['CANDIDATES', 'FRAGMENTS'],
  transparent: ['FRAGMENTS', 'NODES'],
};

export class Queues {
  readonly counters: GPUBuffer;
  readonly capacities = Object.fromEntries(QUEUE_NAMES.map((name) => [name, 0])) as Record<QueueName, number>;
  readonly tables: Record<QueueName, Table>;
  ties: GPUBuffer;
  readonly #graph: PassGraph;
  readonly #entriesMax: number;
  #batchCount = 0;

  constructor(graph: PassGraph, entriesMax: number) {
    this.#graph = graph;
    this.#entriesMax = entriesMax;
    this.counters = graph.buffer(4 * COUNTER_NAMES.length * BATCHES_MAX);
    this.tables = Object.fromEntries(QUEUE_NAMES.map((name) => [name, new Table(graph)])) as Record<QueueName, Table>;
    this.ties = graph.withRoom(undefined, 1);
  }

  /** It keeps one batch spare, for flattening. */
  get isFull(): boolean {
    return this.#batchCount >= BATCHES_MAX - 1;
  }

  capacityMax(name: QueueName): number {
    const items = Math.floor(this.#entriesMax / Math.max(ITEM_ENTRIES[name], 1));
    return name === 'MESHLETS' ? Math.min(items, 2 ** ID_BITS / 128) : items;
  }

  /** Makes room for this many items, as far as the device allows. Growing loses the contents. */
  reserve(name: QueueName, items: number): void {
    const capacity = Math.min(Math.ceil(items), this.capacityMax(name));
    if (capacity <= this.capacities[name]) return;
    this.capacities[name] = capacity;
    if (name === 'TIES') this.ties = this.#graph.withRoom(this.ties, capacity);
    else this.tables[name].reserve(capacity * ITEM_ENTRIES[name]);
  }

  /** Makes the room that a bucket's batches start with, in a region of so many pixels. */
  reserveFor({ instances, pages, meshlets, blending }: Bucket, pixels: number): void {
    this.reserve('INSTANCES', instances);
    this.reserve('PAGE_CANDIDATES', Math.min(pages, FIRST_CULL_ITEMS));
    this.reserve('MESHLET_CANDIDATES', Math.min(meshlets, FIRST_CULL_ITEMS));
    this.reserve('MESHLETS', Math.min(meshlets, FIRST_CULL_ITEMS));
    this.reserve('TIES', FIRST_TIES);
    // The region changes a little from frame to frame, and must not have its queues made anew each time.
    for (const name of FRAGMENT_QUEUES[blending])
      if (this.capacities[name] < pixels) this.reserve(name, 1.5 * pixels + (1 << 16));
  }

  /** Also sizes the queues that follow that one, each of which would otherwise show its need only in a further attempt. */
  reserveDeferred(primitives = DEFERRED_MIN): void {
    this.reserve('DEFERRED', primitives);
    for (const name of ['TRIANGLES', 'BIN_ROWS', 'SPANS'] as const) this.reserve(name, primitives + DEFERRED_MIN);
  }

  /** Grows the queues that overflowed, and returns those that are still too small. */
  grow({ peaks, overflows }: QueueReport): QueueName[] {
    for (const name of overflows) this.reserve(name, GROWTH * peaks[name]);
    if (this.capacities.DEFERRED > 0) this.reserveDeferred(Math.max(this.capacities.DEFERRED, DEFERRED_MIN));
    return overflows.filter((name) => peaks[name] > this.capacities[name]);
  }

  /** Returns where the counters of a new batch start. */
  startBatch(): number {
    if (this.#batchCount === 0) this.#graph.encoder.clearBuffer(this.counters);
    return COUNTER_NAMES.length * this.#batchCount++;
  }

  /** What to read back for the batches since the last call, and how to make a report of it. */
  takeCounters(): { range: ReadRange; toReport: (words: Uint32Array) => QueueReport } {
    const capacities = { ...this.capacities };
    const range: ReadRange = [this.counters, COUNTER_NAMES.length * this.#batchCount];
    this.#batchCount = 0;
    const toReport = (words: Uint32Array): QueueReport => {
      const peaks = Object.fromEntries(COUNTER_NAMES.map((name) => [name, 0])) as QueueReport['peaks'];
      words.forEach((word, index) => {
        const name = COUNTER_NAMES[index % COUNTER_NAMES.length];
        peaks[name] = Math.max(peaks[name], word);
      });
      const fills = QUEUE_NAMES.map((name) => (name === 'NODES' ? 0 : peaks[name] && peaks[name] / capacities[name]));
      return {
        peaks,
        overflows: QUEUE_NAMES.filter((name) => peaks[name] > capacities[name]),
        fill: Math.max(...fills),
      };
    };
    return { range, toReport };
  }
}
