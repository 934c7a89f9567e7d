// Records passes in the order in which they are given, and submits them. Nothing is reordered or left out. Resources are
// bound by name: a pass that declares `hiZ` gets `resources.hiZ`. WebGPU works out the barriers between passes.
import type { Gpu } from '../gpu/open.ts';
import { waitForGpu } from '../gpu/wait.ts';
import type { Pass, Uniform } from './pass.ts';
import { Pipelines, type Overrides, type PassModule } from './pipelines.ts';
import { MirroredBuffer } from './mirrored-buffer.ts';
import { ROW_BYTES } from './table.ts';
import { GpuTimer } from './timer.ts';

export type Resource = GPUBuffer | GPUTextureView | GPUSampler | Uniform | MirroredBuffer;
export type Resources = Record<string, Resource | undefined>;
/** A buffer, and how many of its first words to read. */
export type ReadRange = [GPUBuffer, number];
type PassCall = Parameters<PassGraph['run']>;

const UNIFORM_RING_BYTES = 1 << 18;
/** Enough for all the uniforms of one pass. */
const PASS_UNIFORM_BYTES = 1 << 14;
const UNIFORM_ALIGNMENT = 256;
const HEADROOM = 1.2;
/**
 * In units of about one triangle or fragment. A weak card does this much in a few tenths of a second, far below the two
 * seconds after which a driver's watchdog resets it.
 */
const SUBMIT_WORK_MAX = 1 << 28;

export class PassGraph {
  readonly gpu: Gpu;
  readonly device: GPUDevice;
  readonly timer: GpuTimer;
  readonly counts = { dispatches: 0, submits: 0, waits: 0 };
  readonly #pipelines: Pipelines;
  readonly #uniformRing: GPUBuffer;
  readonly #uniformBytes = new Uint8Array(UNIFORM_RING_BYTES);
  readonly #uniformOffsets = new Map<Uniform, number>();
  readonly #idleStaging: GPUBuffer[] = [];
  readonly #retired: (GPUBuffer | GPUTexture)[] = [];
  #encoder: GPUCommandEncoder | undefined;
  #computePass: GPUComputePassEncoder | undefined;
  #listed: PassCall[] | undefined;
  #uniformsEnd = 0;
  #work = 0;

  constructor(gpu: Gpu) {
    this.gpu = gpu;
    this.device = gpu.device;
    this.timer = new GpuTimer(gpu.device);
    this.#pipelines = new Pipelines(gpu);
    this.#uniformRing = this.buffer(UNIFORM_RING_BYTES, GPUBufferUsage.UNIFORM);
  }

  /** For copies and clears, which come after the passes recorded so far. */
  get encoder(): GPUCommandEncoder {
    this.#computePass?.end();
    this.#computePass = undefined;
    return (this.#encoder ??= this.device.createCommandEncoder());
  }

  buffer(size: number, usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC): GPUBuffer {
    return this.device.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST });
  }

  /** Returns `buffer` if it has room for this many words, and otherwise a larger, empty one in its place. */
  withRoom(buffer: GPUBuffer | undefined, words: number): GPUBuffer {
    if (buffer && buffer.size >= words * 4) return buffer;
    this.retire(buffer);
    // Whole rows of a table, so that it can be copied to one.
    const rowsMax = Math.floor(this.device.limits.maxStorageBufferBindingSize / ROW_BYTES);
    return this.buffer(Math.min(Math.floor((words * 4 * HEADROOM) / ROW_BYTES) + 1, rowsMax) * ROW_BYTES);
  }

  /** Frees a resource once the commands recorded so far have been submitted. */
  retire(resource: GPUBuffer | GPUTexture | undefined): void {
    if (resource) this.#retired.push(resource);
  }

  compile(pass: Pass, overrides: Overrides): void {
    this.#pipelines.pipelineOf(this.#pipelines.moduleOf(pass), pass, overrides);
  }

  /** Records a pass of so many workgroups across and down, rounded up. `resources` has all that its shaders declare. */
  run(pass: Pass, resources: Resources, workgroups: [number, number?], overrides: Overrides = {}): void {
    if (this.#listed) return void this.#listed.push([pass, { ...resources }, workgroups, { ...overrides }]);
    if (this.#uniformsEnd + PASS_UNIFORM_BYTES > UNIFORM_RING_BYTES) this.submit();
    const module = this.#pipelines.moduleOf(pass);
    const offsets: number[] = [];
    const bindGroup = this.#bind(module, resources, offsets);
    this.#computePass ??= this.encoder.beginComputePass({ timestampWrites: this.timer.nextWrites() });
    this.#computePass.setPipeline(this.#pipelines.pipelineOf(module, pass, overrides));
    this.#computePass.setBindGroup(0, bindGroup, offsets);
    this.#computePass.dispatchWorkgroups(Math.ceil(workgroups[0]), Math.ceil(workgroups[1] ?? 1));
    this.counts.dispatches++;
  }

  /** The passes that `work` asks for, which are not run. */
  async listPasses(work: () => Promise<unknown>): Promise<PassCall[]> {
    const calls = (this.#listed = []);
    await work().finally(() => (this.#listed = undefined));
    return calls;
  }

  /** Announces the most work that the next passes can do, so that a heavy draw is split into bounded submits. */
  expectWork(work: number): void {
    if (this.#work > 0 && this.#work + work > SUBMIT_WORK_MAX) this.submit();
    this.#work += work;
  }

  /** Uploads take effect before all that is submitted after them, so submit before changing what passes will read. */
  submit(): void {
    if (this.#encoder) {
      if (this.#uniformsEnd > 0)
        this.device.queue.writeBuffer(this.#uniformRing, 0, this.#uniformBytes, 0, this.#uniformsEnd);
      this.device.queue.submit([this.encoder.finish()]);
      this.counts.submits++;
    }
    for (const resource of this.#retired.splice(0)) resource.destroy();
    this.#encoder = undefined;
    this.#uniformOffsets.clear();
    this.#uniformsEnd = this.#work = 0;
  }

  async finish(): Promise<void> {
    this.submit();
    this.counts.waits++;
    await waitForGpu(this.gpu, this.device.queue.onSubmittedWorkDone());
  }

  /**
   * Submits at once, and then lends `use` the ranges as they are after all recorded commands. Each read has a staging
   * buffer of its own, so further passes may be recorded while it waits.
   */
  async read<T>(ranges: ReadRange[], use: (...words: Uint32Array[]) => T): Promise<T> {
    const times = this.timer.resolve(this.encoder);
    const all = times ? [times.range, ...ranges] : ranges;
    const bytes = all.reduce((sum, [, words]) => sum + words * 4, 0);
    const staging = this.#takeStaging(bytes);
    let end = 0;
    const offsets = all.map(([source, words]) => {
      this.encoder.copyBufferToBuffer(source, 0, staging, end, words * 4);
      return (end += words * 4) - words * 4;
    });
    this.submit();
    this.counts.waits++;
    await waitForGpu(this.gpu, staging.mapAsync(GPUMapMode.READ, 0, bytes));
    try {
      const mapped = staging.getMappedRange(0, bytes);
      const views = all.map(([, words], i) => new Uint32Array(mapped, offsets[i], words));
      times?.add(views.shift()!);
      return use(...views);
    } finally {
      staging.unmap();
      this.#idleStaging.push(staging);
    }
  }

  #takeStaging(bytes: number): GPUBuffer {
    const largest = this.#idleStaging.sort((a, b) => a.size - b.size).pop();
    if (largest && largest.size >= bytes) return largest;
    largest?.destroy();
    return this.buffer(Math.ceil(bytes / 32) * 40, GPUBufferUsage.MAP_READ);
  }

  #offsetOf(uniform: Uniform): number {
    let offset = this.#uniformOffsets.get(uniform);
    if (offset === undefined) {
      this.#uniformOffsets.set(uniform, (offset = this.#uniformsEnd));
      this.#uniformBytes.set(uniform, offset);
      this.#uniformsEnd += Math.ceil(uniform.length / UNIFORM_ALIGNMENT) * UNIFORM_ALIGNMENT;
    }
    return offset;
  }

  /** Uniforms are bound by their size and a dynamic offset, so a steady draw makes no bind group. */
  #bind(module: PassModule, resources: Resources, offsets: number[]): GPUBindGroup {
    const bound: (GPUBindingResource | number)[] = [];
    for (const { name, use } of module.bindings) {
      const one = resources[name];
      if (!one) throw new Error(`The pass ${module.name} declares "${name}", which it was not given.`);
      if (one instanceof MirroredBuffer)
        bound.push(use === 'table' ? one.toTable() : use === 'read' ? one.buffer : one.toWrite());
      else if (one instanceof Uint8Array) {
        offsets.push(this.#offsetOf(one));
        bound.push(one.length);
      } else bound.push(one);
    }
    return module.bindGroups.get(bound) ?? module.bindGroups.add(bound, this.#createBindGroup(module, bound));
  }

  #createBindGroup({ layout, bindings }: PassModule, bound: (GPUBindingResource | number)[]): GPUBindGroup {
    const entries = bound.map((one, index) => ({
      binding: bindings[index].binding,
      resource: typeof one === 'number' ? { buffer: this.#uniformRing, size: one } : one,
    }));
    return this.device.createBindGroup({ layout, entries });
  }
}
