// Compiles passes into pipelines when they are first needed. Layouts come from the shaders, by reflection.
import { ResourceType, WgslReflect, type TemplateInfo, type VariableInfo } from 'wgsl_reflect/wgsl_reflect.module.js';
import { getOrInsert } from '../../common/collections.ts';
import type { Gpu } from '../gpu/open.ts';
import { declarationsOf, locateLine, sourceOf, type Pass } from './pass.ts';
import { RecentValues } from './recent.ts';

/** For each pass. It needs one for each heap, and for each channel's Hi-Z pyramid. */
const BIND_GROUPS_KEPT = 64;

/** Values for the `override` constants of shaders. A pass takes those that it declares. */
export type Overrides = Record<string, number | boolean>;

type PipelineKey = [entryPoint: string, ...overrides: number[]];

export interface PassModule {
  name: string;
  module: GPUShaderModule;
  layout: GPUBindGroupLayout;
  /** By binding number. */
  bindings: { name: string; binding: number; use: 'table' | 'read' | 'write' }[];
  overrides: string[];
  /** By the entry point and the values of the overrides, and by the resources bound. */
  pipelines: RecentValues<GPUComputePipeline>;
  bindGroups: RecentValues<GPUBindGroup>;
}

function layoutEntryOf({ binding, resourceType, access, type }: VariableInfo, isFiltered: boolean) {
  const entry = { binding, visibility: GPUShaderStage.COMPUTE };
  const format = (type as TemplateInfo).format?.name;
  if (resourceType === ResourceType.Uniform) return { ...entry, buffer: { hasDynamicOffset: true } };
  if (resourceType === ResourceType.Sampler) return { ...entry, sampler: {} };
  const viewDimension = type.name.endsWith('3d') ? '3d' : '2d';
  if (resourceType === ResourceType.StorageTexture) {
    const isRead = (type as TemplateInfo).access === 'read';
    return { ...entry, storageTexture: { format, viewDimension, access: isRead ? 'read-only' : 'write-only' } };
  }
  if (resourceType === ResourceType.Storage) {
    return { ...entry, buffer: { type: access === 'read_write' ? 'storage' : 'read-only-storage' } };
  }
  const sampleType = format === 'u32' ? 'uint' : isFiltered ? 'float' : 'unfilterable-float';
  return { ...entry, texture: { sampleType, viewDimension } };
}

export class Pipelines {
  readonly #device: GPUDevice;
  readonly #status: Gpu['status'];
  /** By the identity of a pass's constants, and then by its shaders. */
  readonly #modules = new Map<Pass['constants'], Map<string, PassModule>>();

  constructor({ device, status }: Gpu) {
    this.#device = device;
    this.#status = status;
  }

  moduleOf(pass: Pass): PassModule {
    const modules = getOrInsert(this.#modules, pass.constants, () => new Map<string, PassModule>());
    return getOrInsert(modules, pass.shaders.join(), () => this.#createModule(pass));
  }

  pipelineOf(module: PassModule, { entryPoint = 'main' }: Pass, overrides: Overrides): GPUComputePipeline {
    const key: PipelineKey = [entryPoint];
    for (const name of module.overrides) key.push(Number(overrides[name]));
    return module.pipelines.get(key) ?? module.pipelines.add(key, this.#createPipeline(module, key));
  }

  #createModule(pass: Pass): PassModule {
    const [name, code] = [pass.shaders.at(-1)!, sourceOf(pass)];
    const reflection = new WgslReflect(declarationsOf(code));
    const variables = reflection.getBindGroups()[0].filter(Boolean);
    const entries = variables.map((variable) => layoutEntryOf(variable, reflection.samplers.length > 0));
    return {
      name,
      module: this.#compile(pass, name, code),
      layout: this.#device.createBindGroupLayout({ entries: entries as GPUBindGroupLayoutEntry[] }),
      bindings: variables.map(({ name, binding, resourceType, access }) => ({
        name,
        binding,
        use: resourceType !== ResourceType.Storage ? 'table' : access === 'read_write' ? 'write' : 'read',
      })),
      overrides: reflection.overrides.map(({ name }) => name),
      pipelines: new RecentValues(),
      bindGroups: new RecentValues(BIND_GROUPS_KEPT),
    };
  }

  /** Dawn counts lines in the joined source, so its errors are given again with their file and line. */
  #compile(pass: Pass, label: string, code: string): GPUShaderModule {
    this.#device.pushErrorScope('validation');
    const module = this.#device.createShaderModule({ label, code });
    void this.#device.popErrorScope().then((error) => {
      const located = error?.message.replace(/(?<=\s):(\d+)(?=:\d+ )/g, (_, line) => locateLine(pass, Number(line)));
      if (located) this.#status.failToCompile(located);
    });
    return module;
  }

  #createPipeline(
    { name, module, layout, overrides }: PassModule,
    [entryPoint, ...values]: PipelineKey,
  ): GPUComputePipeline {
    return this.#device.createComputePipeline({
      label: `${name} ${entryPoint}`,
      layout: this.#device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module, entryPoint, constants: Object.fromEntries(overrides.map((key, i) => [key, values[i]])) },
    });
  }
}
