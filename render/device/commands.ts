// Records work for the GPU, submits it and reads results back.
import type { Gpu } from '../gpu/open.ts';
import { waitForGpu } from '../gpu/wait.ts';
import { Kernels, type Kernel } from './kernels.ts';

export type Resources = Record<string, GPUBindingResource>;
/** A buffer, and how many of its words to read. */
export type Source = [GPUBuffer, number];

const UNIFORM_RING_BYTES = 1 << 18;
const UNIFORM_ALIGNMENT = 256;

export class Commands {
  readonly device: GPUDevice;
  readonly kernels: Kernels;
  readonly #gpu: Gpu;
  #encoder: GPUCommandEncoder | undefined;
  #retired: (GPUBuffer | GPUTexture)[] = [];
  #uniforms: GPUBuffer;
  #uniformBytes = 0;
  #staging: GPUBuffer | undefined;

  constructor(gpu: Gpu) {
    const { device } = gpu;
    this.device = device;
    this.kernels = new Kernels(device);
    this.#gpu = gpu;
    this.#uniforms = this.buffer(UNIFORM_RING_BYTES, GPUBufferUsage.UNIFORM);
  }

  get encoder(): GPUCommandEncoder {
    return (this.#encoder ??= this.device.createCommandEncoder());
  }

  buffer(size: number, usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC): GPUBuffer {
    return this.device.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST });
  }

  /** Frees a resource once the commands recorded so far have been submitted. */
  retire(resource: GPUBuffer | GPUTexture | undefined): void {
    if (resource) this.#retired.push(resource);
  }

  /** A uniform that holds these words until the next submit. */
  uniform(words: Uint32Array<ArrayBuffer>): GPUBufferBinding {
    if (this.#uniformBytes + words.byteLength > UNIFORM_RING_BYTES) {
      this.retire(this.#uniforms);
      this.#uniforms = this.buffer(UNIFORM_RING_BYTES, GPUBufferUsage.UNIFORM);
      this.#uniformBytes = 0;
    }
    const offset = this.#uniformBytes;
    this.#uniformBytes += Math.ceil(words.byteLength / UNIFORM_ALIGNMENT) * UNIFORM_ALIGNMENT;
    this.device.queue.writeBuffer(this.#uniforms, offset, words);
    return { buffer: this.#uniforms, offset, size: words.byteLength };
  }

  /** Runs as many workgroups as `size` says, across and down, or as a buffer says when the GPU gets there. */
  dispatch(kernel: Kernel, resources: Resources, size: [number, number] | GPUBuffer): void {
    const entries = [...kernel.bindings].map(([binding, name]) => ({ binding, resource: resources[name] }));
    const pass = this.encoder.beginComputePass();
    pass.setPipeline(kernel.pipeline);
    pass.setBindGroup(0, this.device.createBindGroup({ layout: kernel.layout, entries }));
    if (Array.isArray(size)) pass.dispatchWorkgroups(Math.ceil(size[0]), Math.ceil(size[1]));
    else pass.dispatchWorkgroupsIndirect(size, 0);
    pass.end();
  }

  /** Uploads take effect before all that is submitted after them, so submit before changing what commands will read. */
  submit(): void {
    if (this.#encoder) this.device.queue.submit([this.#encoder.finish()]);
    for (const resource of this.#retired.splice(0)) resource.destroy();
    this.#encoder = undefined;
    this.#uniformBytes = 0;
  }

  async finish(): Promise<void> {
    this.submit();
    await waitForGpu(this.#gpu, this.device.queue.onSubmittedWorkDone());
  }

  /** Submits, and lends `use` the first words of some buffers as they are after all recorded commands. */
  async read<T>(sources: Source[], use: (...words: Uint32Array[]) => T): Promise<T> {
    const bytes = sources.reduce((sum, [, words]) => sum + words * 4, 0);
    if (!this.#staging || this.#staging.size < bytes) {
      this.retire(this.#staging);
      this.#staging = this.buffer(Math.ceil(bytes / 32) * 40, GPUBufferUsage.MAP_READ);
    }
    const staging = this.#staging;
    let end = 0;
    const offsets = sources.map(([source, words]) => {
      this.encoder.copyBufferToBuffer(source, 0, staging, end, words * 4);
      return (end += words * 4) - words * 4;
    });
    this.submit();
    await waitForGpu(this.#gpu, staging.mapAsync(GPUMapMode.READ, 0, bytes));
    try {
      const mapped = staging.getMappedRange(0, bytes);
      return use(...sources.map(([, words], i) => new Uint32Array(mapped, offsets[i], words)));
    } finally {
      staging.unmap();
    }
  }
}
