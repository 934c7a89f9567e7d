// Finds the package's own files, whether the caller runs from the source (as tests do) or from the build.
import { readFileSync } from 'node:fs';

/** A file that ships as it is written, such as a shader. */
export const packageFile = (path: string): URL => new URL(path, import.meta.resolve('sortlast/package.json'));

/** A file that the build makes, such as the entry point of a thread or a WebAssembly module. */
export const builtFile = (path: string): URL => new URL(import.meta.resolve(`#dist/${path}`));

export function readManifest(): { version: string; description: string; engines: { node: string } } {
  return JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
}
