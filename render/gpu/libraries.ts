// Loads the drivers' shared libraries before Dawn asks for them by name, so that no LD_LIBRARY_PATH is needed.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { cacheFolder } from '../../common/cache-folder.ts';
import { messageOf } from '../../common/errors.ts';
import { DRIVER_FILES, driverFolder } from './environment.ts';

const RTLD_NODELETE = 0x1000;

/** The library stays loaded, and the dynamic linker then finds it by its SONAME, wherever it lies. */
function loadLibrary(path: string): boolean {
  try {
    process.dlopen({ exports: {} }, path, constants.dlopen.RTLD_LAZY | RTLD_NODELETE);
    return true;
  } catch (error) {
    // Node says this of a library that loaded but is not an addon.
    return messageOf(error).includes('did not self-register');
  }
}

export const loadVulkan = (): boolean =>
  loadLibrary(join(driverFolder(), DRIVER_FILES.loader)) || loadLibrary(DRIVER_FILES.loader);

/** Loads a library from a file that exists only meanwhile. It fails in a folder that is read-only or mounted noexec. */
function loadBytes(bytes: Uint8Array, parent: string): boolean {
  let folder: string | undefined;
  try {
    mkdirSync(parent, { recursive: true });
    folder = mkdtempSync(join(parent, 'sortlast-library-'));
    writeFileSync(join(folder, 'library.so'), bytes);
    return loadLibrary(join(folder, 'library.so'));
  } catch {
    return false;
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * Dawn opens libEGL.so, a link that only the development package has, and a running process cannot add to its library
 * path. So without that link, a copy of libEGL.so.1 is loaded whose SONAME has been cut short to libEGL.so.
 */
export function loadEgl(): boolean {
  if (loadLibrary('libEGL.so')) return true;
  if (!loadLibrary('libEGL.so.1')) return false;
  const path = /\/.*\/libEGL\.so\.1[.\d]*$/m.exec(readFileSync('/proc/self/maps', 'utf8'))?.[0];
  if (!path) return false;
  const copy = readFileSync(path);
  const sonameAt = copy.indexOf('libEGL.so.1\0');
  if (sonameAt < 0) return false;
  copy[sonameAt + 'libEGL.so'.length] = 0;
  return [tmpdir(), cacheFolder()].some((parent) => loadBytes(copy, parent));
}
