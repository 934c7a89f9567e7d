// An array of words that passes write as a buffer and read as a table. Only a buffer has atomics, and a software
// driver reads a table several times faster. A pass gets whichever it declares, and the table is copied when it is stale.
import type { PassGraph } from './pass-graph.ts';
import { Table } from './table.ts';

export class MirroredBuffer {
  #buffer: GPUBuffer;
  readonly #graph: PassGraph;
  readonly #table: Table;
  #words = 0;
  #isStale = false;

  constructor(graph: PassGraph) {
    this.#graph = graph;
    this.#buffer = graph.withRoom(undefined, 1);
    this.#table = new Table(graph);
  }

  /** For reading; see `toWrite`. */
  get buffer(): GPUBuffer {
    return this.#buffer;
  }

  /** Growing past the buffer's size loses the contents. */
  resize(words: number): void {
    this.#buffer = this.#graph.withRoom(this.#buffer, words);
    this.#words = words;
    this.#isStale = true;
  }

  clear(words: number): void {
    this.resize(words);
    this.#graph.encoder.clearBuffer(this.#buffer, 0, 4 * words);
  }

  /** The buffer, for a command that changes it. */
  toWrite(): GPUBuffer {
    this.#isStale = true;
    return this.#buffer;
  }

  toTable(): GPUTextureView {
    if (this.#isStale) this.#table.copyFrom(this.#buffer, this.#words / 4);
    this.#isStale = false;
    return this.#table.view;
  }

  retire(): void {
    this.#graph.retire(this.#buffer);
    this.#table.retire();
  }
}
