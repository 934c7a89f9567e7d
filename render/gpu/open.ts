// Finds the best adapter: hardware first, then software Vulkan, then OpenGL ES.
import { existsSync } from 'node:fs';
import { GpuError, messageOf } from '../../common/errors.ts';
import { explainLoadFailure, explainNoDriver } from './advice.ts';
import { prepareGpuEnvironment } from './environment.ts';
import { loadEgl, loadVulkan } from './libraries.ts';
import { DeviceStatus } from './wait.ts';

export type GpuBackend = 'vulkan' | 'opengles' | 'metal' | 'd3d12';

export interface Gpu {
  /** It has the adapter's own limits. On OpenGL ES it is in compatibility mode. */
  device: GPUDevice;
  name: string;
  /** Whether the driver draws on the CPU. */
  software: boolean;
  backend: GpuBackend;
  /** `waitForGpu` throws the failure that this has recorded. */
  status: DeviceStatus;
  /** This worker's share of what was free on the card when it started, where the driver says. */
  freeMemoryMb?: number;
}

interface Candidate extends Omit<Gpu, 'device' | 'status'> {
  adapter: GPUAdapter;
}

type Dawn = typeof import('webgpu');

const WANTED_FEATURES = new Set(['float32-filterable', 'subgroups', 'timestamp-query', 'atomic-vec2u-min-max']);
const SOFTWARE_NAMES = /llvmpipe|lavapipe|softpipe|swiftshader|basic.render/i;

/** A device crashes the process once the instance it came from has been collected. */
const instances: GPU[] = [];

/**
 * Opens this process's GPU, and defines WebGPU's globals, such as `GPUBufferUsage`. Before a worker thread calls
 * it, the main thread must call `prepareGpuEnvironment`. `SORTLAST_BACKEND` limits the search to one back end.
 */
export async function openGpu({ softwareOnly = false } = {}): Promise<Gpu> {
  prepareGpuEnvironment();
  const dawn = await import('webgpu').catch((error: unknown) => {
    throw new GpuError(explainLoadFailure(error), { cause: error });
  });
  Object.assign(globalThis, dawn.globals);
  const { adapter, ...description } = await findBestAdapter(dawn, softwareOnly);
  try {
    const device = await requestDevice(adapter);
    return { device, status: new DeviceStatus(device), ...description };
  } catch (error) {
    const cause = /universal queue/i.test(messageOf(error)) ? 'it has no graphics queue.' : messageOf(error);
    throw new GpuError(`${description.name} did not open: ${cause}`, { cause: error });
  }
}

async function findBestAdapter(dawn: Dawn, softwareOnly: boolean): Promise<Candidate> {
  let software: Candidate | undefined;
  for (const backend of backends()) {
    // Loading a second driver costs time and memory, and is worth it only if it may offer a card.
    if (software && (softwareOnly || !hasCard())) break;
    const candidate = await requestAdapter(dawn, backend);
    if (candidate?.software) software ??= candidate;
    else if (candidate && !softwareOnly) return candidate;
  }
  if (!software) throw new GpuError(explainNoDriver());
  return software;
}

const hasCard = (): boolean => ['/dev/dri', '/dev/nvidiactl', '/dev/dxg'].some((path) => existsSync(path));

function backends(): GpuBackend[] {
  const native: Partial<Record<NodeJS.Platform, GpuBackend[]>> = { darwin: ['metal'], win32: ['d3d12'] };
  const all = native[process.platform] ?? ['vulkan', 'opengles'];
  const chosen = process.env.SORTLAST_BACKEND;
  if (!chosen) return all;
  const backend = all.find((name) => name === chosen);
  if (!backend) throw new GpuError(`SORTLAST_BACKEND is "${chosen}", but this system has only ${all.join(' and ')}.`);
  return [backend];
}

async function requestAdapter(dawn: Dawn, backend: GpuBackend): Promise<Candidate | undefined> {
  if (!loadBackend(backend)) return undefined;
  const instance = dawn.create([`backend=${backend}`]);
  instances.push(instance);
  const featureLevel = backend === 'opengles' ? 'compatibility' : 'core';
  const adapter = await instance.requestAdapter({ featureLevel, powerPreference: 'high-performance' });
  if (!adapter) return undefined;
  const { device, description, isFallbackAdapter } = adapter.info;
  const name = `${device.replace(/-$/, '')} (${description.replace('OpenGL version ', '')})`;
  return { adapter, backend, name, software: isFallbackAdapter || SOFTWARE_NAMES.test(name) };
}

/** Dawn prints a warning with a stack trace for a library that is absent, so it is asked only for those that load. */
function loadBackend(backend: GpuBackend): boolean {
  if (backend === 'opengles') return loadEgl();
  return backend !== 'vulkan' || loadVulkan();
}

function requestDevice(adapter: GPUAdapter): Promise<GPUDevice> {
  const requiredLimits: Record<string, number> = {};
  for (const name in adapter.limits) requiredLimits[name] = Reflect.get(adapter.limits, name);
  const requiredFeatures = [...adapter.features].filter((name): name is GPUFeatureName => WANTED_FEATURES.has(name));
  return adapter.requestDevice({ requiredLimits, requiredFeatures });
}
