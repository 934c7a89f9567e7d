// The environment variables that drivers read. Nothing here loads Dawn.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { cacheFolder } from '../../common/cache-folder.ts';

/** The files of a software Vulkan driver that runs from a folder of its own. */
export const DRIVER_FILES = {
  loader: 'libvulkan.so.1',
  driver: 'libvk_swiftshader.so',
  manifest: 'vk_swiftshader_icd.json',
};

/** Where such a driver is looked for. */
export const driverFolder = (): string => resolve(process.env.SORTLAST_DRIVER || join(cacheFolder(), 'driver'));

/** Sets the variables that drivers read, keeping any that the user has set. */
export function prepareGpuEnvironment(): void {
  if (process.platform !== 'linux') return;
  process.env.EGL_PLATFORM ??= 'surfaceless';
  const manifest = join(driverFolder(), DRIVER_FILES.manifest);
  if (existsSync(manifest)) process.env.VK_ADD_DRIVER_FILES ??= manifest;
}
