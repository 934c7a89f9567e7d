// Joins `.wgsl` files into compute pipelines, each compiled when first needed.
import { readFileSync } from 'node:fs';

/** The shaders ship beside `dist`, as they are written. */
const SHADERS = new URL('render/shaders/', import.meta.resolve('sortlast/package.json'));
const BINDING = /@binding\((\d+)\) var(?:<[^>]*>)? (\w+)/g;

export interface Kernel {
  pipeline: GPUComputePipeline;
  layout: GPUBindGroupLayout;
  /** The names of its resources in the shader, by binding number. */
  bindings: Map<number, string>;
}

export class Kernels {
  readonly #device: GPUDevice;
  readonly #compiled = new Map<string, Kernel>();

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  /** `files` hold one entry point, which uses every resource that they declare. `overrides` sets their constants. */
  get(files: readonly string[], overrides: Record<string, number | boolean> = {}): Kernel {
    const label = `${files.join(' ')} ${JSON.stringify(overrides)}`;
    let kernel = this.#compiled.get(label);
    if (!kernel) this.#compiled.set(label, (kernel = this.#compile(label, files, overrides)));
    return kernel;
  }

  #compile(label: string, files: readonly string[], overrides: Record<string, number | boolean>): Kernel {
    const code = files.map((file) => readFileSync(new URL(`${file}.wgsl`, SHADERS), 'utf8')).join('\n');
    const constants = Object.fromEntries(Object.entries(overrides).map(([name, value]) => [name, Number(value)]));
    const module = this.#device.createShaderModule({ label, code });
    const pipeline = this.#device.createComputePipeline({ label, layout: 'auto', compute: { module, constants } });
    const bindings = new Map([...code.matchAll(BINDING)].map(([, number, name]) => [Number(number), name]));
    return { pipeline, layout: pipeline.getBindGroupLayout(0), bindings };
  }
}
