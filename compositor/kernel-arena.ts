// The WebAssembly kernels and their memory. Tiles are copied through that memory in chunks that fit the CPU's cache.
import { builtFile } from '../common/package-files.ts';
import { bytesOf } from '../common/collections.ts';
import { readFileSync } from 'node:fs';

/** Addresses, counts and weights alike are numbers. `kernels/index.ts` names each. */
type Kernel = (...parameters: number[]) => void;

type Kernels = Record<
  | 'keepNearest'
  | 'fill'
  | 'straighten'
  | 'putOpaque'
  | 'putFlat'
  | 'putLayers'
  | 'addWeighted'
  | 'filterRow'
  | 'packFlat'
  | 'packPicture',
  Kernel
> & { memory: { buffer: ArrayBuffer; grow(pages: number): void } };

/** TypeScript describes this global only in its library for browsers. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernels };
};

const PAGE_BYTES = 65536;
/** Kernels may read and write three pixels of 16 bytes past a buffer's end. */
const SLACK_BYTES = 64;

const code = readFileSync(builtFile('compositor/kernels.wasm'));
export const kernels = new WebAssembly.Instance(new WebAssembly.Module(code)).exports;

let memory = new Uint8Array(kernels.memory.buffer);

/** A bump allocator over the kernels' memory. A new one overwrites whatever lay at and above its start. */
export class KernelArena {
  #top: number;

  constructor(top = 0) {
    this.#top = top;
  }

  /** An arena over the memory that is left. What it allocates lasts until this one allocates again. */
  rest(): KernelArena {
    return new KernelArena(this.#top);
  }

  reserve(byteCount: number): number {
    const address = this.#top;
    this.#top += paddedSize(byteCount);
    if (this.#top > memory.length) {
      kernels.memory.grow(Math.ceil((this.#top - memory.length) / PAGE_BYTES));
      memory = new Uint8Array(kernels.memory.buffer);
    }
    return address;
  }

  filled(byteCount: number, byte: number): number {
    const address = this.reserve(byteCount);
    memory.fill(byte, address, address + byteCount);
    return address;
  }

  put(source: ArrayBufferView): number {
    const address = this.reserve(source.byteLength);
    memory.set(bytesOf(source), address);
    return address;
  }
}

/** How far apart buffers of one size lie when they are reserved in turn. */
export const paddedSize = (byteCount: number): number => Math.ceil(byteCount / SLACK_BYTES + 1) * SLACK_BYTES;

/** A view that lasts until memory is next reserved. */
export const wordsAt = (address: number, count: number): Uint32Array => new Uint32Array(memory.buffer, address, count);

export function copyOut(address: number, target: ArrayBufferView): void {
  bytesOf(target).set(memory.subarray(address, address + target.byteLength));
}
