// Arrays of four-word entries that are kept in textures; see `table.wgsl`.
import { bytesOf } from '../../common/collections.ts';
import type { PassGraph } from './pass-graph.ts';

export const TABLE_WIDTH = 2048;
export const ENTRY_BYTES = 16;
export const ROW_BYTES = TABLE_WIDTH * ENTRY_BYTES;

const rowsFor = (entries: number): number => Math.max(1, Math.ceil(entries / TABLE_WIDTH));

/** An odd number above 1, since llvmpipe compiles a shader anew when a texture's height becomes a power of two. */
const heightFor = (entries: number): number => Math.max(3, rowsFor(entries) | 1);

export const tableEntriesMax = ({ limits }: GPUDevice): number =>
  TABLE_WIDTH * (Math.min(limits.maxTextureDimension2D, 1 << 15) - 1);

export class Table {
  view!: GPUTextureView;
  readonly #graph: PassGraph;
  #texture!: GPUTexture;

  constructor(graph: PassGraph, entries = 1) {
    this.#graph = graph;
    this.#create(entries);
  }

  get capacity(): number {
    return this.#texture.height * TABLE_WIDTH;
  }

  /** Makes room for this many entries. Growing loses the contents. */
  reserve(entries: number): void {
    if (entries <= this.capacity) return;
    this.retire();
    this.#create(entries);
  }

  /** Grows to this many entries, and keeps the contents. */
  extend(entries: number): void {
    const texture = this.#texture;
    this.reserve(entries);
    if (texture === this.#texture) return;
    this.#graph.encoder.copyTextureToTexture({ texture }, { texture: this.#texture }, [TABLE_WIDTH, texture.height]);
    this.#graph.submit();
  }

  /** Writes whole entries. It takes effect before the passes that have not been submitted yet. */
  write(firstEntry: number, data: ArrayBufferView): void {
    const bytes = bytesOf(data);
    for (let at = firstEntry, end = at + bytes.length / ENTRY_BYTES; at < end;) {
      const width = Math.min(end - at, TABLE_WIDTH - (at % TABLE_WIDTH));
      const height = width === TABLE_WIDTH ? Math.floor((end - at) / TABLE_WIDTH) : 1;
      const target = { texture: this.#texture, origin: [at % TABLE_WIDTH, Math.floor(at / TABLE_WIDTH)] };
      const part = bytes.subarray((at - firstEntry) * ENTRY_BYTES, (at + width * height - firstEntry) * ENTRY_BYTES);
      this.#graph.device.queue.writeTexture(target, part, { bytesPerRow: ROW_BYTES }, [width, height]);
      at += width * height;
    }
  }

  /** Replaces the contents. */
  fill(data: ArrayBufferView): GPUTextureView {
    const entries = data.byteLength / ENTRY_BYTES;
    if (entries > this.capacity) this.reserve(Math.min(1.5 * entries, tableEntriesMax(this.#graph.device)));
    this.write(0, data);
    return this.view;
  }

  /** Replaces the contents by the first entries of a buffer, whose size must be a multiple of ROW_BYTES. */
  copyFrom(buffer: GPUBuffer, entries: number): void {
    this.reserve(Math.min(buffer.size / ENTRY_BYTES, tableEntriesMax(this.#graph.device)));
    const [source, size] = [{ buffer, bytesPerRow: ROW_BYTES }, [TABLE_WIDTH, rowsFor(entries)]];
    this.#graph.encoder.copyBufferToTexture(source, { texture: this.#texture }, size);
  }

  /** A copy of the first entries. */
  async download(entries: number): Promise<Uint32Array> {
    const buffer = this.#graph.buffer(rowsFor(entries) * ROW_BYTES, GPUBufferUsage.COPY_SRC);
    const size = [TABLE_WIDTH, rowsFor(entries)];
    this.#graph.encoder.copyTextureToBuffer({ texture: this.#texture }, { buffer, bytesPerRow: ROW_BYTES }, size);
    this.#graph.retire(buffer);
    return this.#graph.read([[buffer, 4 * entries]], (words) => words.slice());
  }

  retire(): void {
    this.#graph.retire(this.#texture);
  }

  #create(entries: number): void {
    const { TEXTURE_BINDING, STORAGE_BINDING, COPY_SRC, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
    // Dawn clears a new texture through a buffer of the same size on the host, unless it can render to it.
    const usage = TEXTURE_BINDING | STORAGE_BINDING | COPY_SRC | COPY_DST | RENDER_ATTACHMENT;
    const size = [TABLE_WIDTH, heightFor(entries)];
    this.#texture = this.#graph.device.createTexture({ size, format: 'rgba32uint', usage });
    this.view = this.#texture.createView();
  }
}

/** Fills the words of table entries in turn, with floats or integers. */
export class EntryWriter {
  readonly words: Uint32Array;
  readonly #floats: Float32Array;
  length = 0;

  constructor(entries: number) {
    this.words = new Uint32Array(4 * entries);
    this.#floats = new Float32Array(this.words.buffer);
  }

  floats(...values: number[]): this {
    for (const value of values) this.#floats[this.length++] = value;
    return this;
  }

  integers(...values: number[]): this {
    for (const value of values) this.words[this.length++] = value;
    return this;
  }
}
