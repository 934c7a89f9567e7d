// Arrays of four-word entries that shaders read from textures; see `table.wgsl`.
import { bytesOf } from '../../common/collections.ts';
import type { Commands } from './commands.ts';

export const TABLE_WIDTH = 512;
export const ROW_BYTES = TABLE_WIDTH * 16;

export const rowsFor = (bytes: number): number => Math.max(1, Math.ceil(bytes / ROW_BYTES));

/** The most rows that a table can have, with or without a buffer beside it. */
export const rowsMaxOf = ({ limits }: GPUDevice): number =>
  Math.min(limits.maxTextureDimension2D, Math.floor(limits.maxStorageBufferBindingSize / ROW_BYTES), 1 << 14);

export function createTable(device: GPUDevice, rows: number): GPUTexture {
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  return device.createTexture({ size: [TABLE_WIDTH, rows], format: 'rgba32uint', usage });
}

/** Writes whole entries from the start of a row. */
export function writeRows({ queue }: GPUDevice, texture: GPUTexture, row: number, data: ArrayBufferView): void {
  const bytes = bytesOf(data);
  const [rows, rest] = [Math.floor(bytes.length / ROW_BYTES), (bytes.length % ROW_BYTES) / 16];
  const layout = { bytesPerRow: ROW_BYTES };
  if (rows > 0) queue.writeTexture({ texture, origin: [0, row] }, bytes, layout, [TABLE_WIDTH, rows]);
  if (rest > 0) queue.writeTexture({ texture, origin: [0, row + rows] }, bytes.subarray(rows * ROW_BYTES), {}, [rest]);
}

/** A table that the CPU fills, once a submit. */
export class Table {
  readonly #commands: Commands;
  #texture: GPUTexture;

  constructor(commands: Commands) {
    this.#commands = commands;
    this.#texture = createTable(commands.device, 1);
  }

  fill(words: Uint32Array): GPUTextureView {
    const rows = rowsFor(words.byteLength);
    if (rows > this.#texture.height) {
      this.#commands.retire(this.#texture);
      this.#texture = createTable(this.#commands.device, Math.min(2 * rows, rowsMaxOf(this.#commands.device)));
    }
    writeRows(this.#commands.device, this.#texture, 0, words);
    return this.#texture.createView();
  }
}

/** A buffer that kernels write, and a table that later kernels read it from. */
export class Mirror {
  buffer!: GPUBuffer;
  table!: GPUTextureView;
  readonly #commands: Commands;
  #texture: GPUTexture | undefined;

  constructor(commands: Commands) {
    this.#commands = commands;
    this.reserve(0);
  }

  /** Makes room for at least this many words, as far as the GPU allows. Growing loses the contents. */
  reserve(words: number): void {
    const { device } = this.#commands;
    const needed = Math.min(rowsFor(words * 4), rowsMaxOf(device));
    if (this.#texture && this.#texture.height >= needed) return;
    const rows = Math.min(Math.floor(needed * 1.2), rowsMaxOf(device));
    this.retire();
    this.buffer = this.#commands.buffer(rows * ROW_BYTES);
    this.#texture = createTable(device, rows);
    this.table = this.#texture.createView();
  }

  clear(words: number): void {
    this.reserve(words);
    this.#commands.encoder.clearBuffer(this.buffer, 0, words * 4);
  }

  /** Brings the first words of the table up to date. */
  publish(words: number): void {
    const source = { buffer: this.buffer, bytesPerRow: ROW_BYTES };
    this.#commands.encoder.copyBufferToTexture(source, { texture: this.#texture! }, [TABLE_WIDTH, rowsFor(words * 4)]);
  }

  retire(): void {
    this.#commands.retire(this.#texture);
    this.#commands.retire(this.buffer);
  }
}

/** Returns `buffer` if it has room for this many words, and otherwise a larger, empty one in its place. */
export function withRoom(commands: Commands, buffer: GPUBuffer | undefined, words: number): GPUBuffer {
  if (buffer && buffer.size >= words * 4) return buffer;
  commands.retire(buffer);
  return commands.buffer(Math.ceil((words * 1.2) / 4 + 1) * 16);
}
