// Checks of output paths, made before the long work starts.
import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../common/errors.ts';
import { systemReason } from '../common/files.ts';
import { followLinks } from '../common/write.ts';

export function checkWritable(path: string): void {
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || /[/\\]$|^$/.test(path)) throw new Error('it names a folder, not a file');
    if (existing) accessSync(path, constants.W_OK);
    if (!existing && !existsSync(dirname(path))) throw new Error(`there is no folder ${dirname(path)}`);
    // A regular file is replaced by renaming a new one, which changes its folder.
    if (!existing || existing.isFile()) accessSync(dirname(existing ? realpathSync(path) : path), constants.W_OK);
  } catch (error) {
    throw new InputError(`${path}: cannot be written: ${systemReason(error)}`);
  }
}

/** Refuses paths of which two lead to one file. Devices and pipes, such as /dev/stdout, may be named twice. */
export async function checkDistinct(paths: readonly string[]): Promise<void> {
  const seen = new Set<string>();
  for (const path of paths) {
    if (existsSync(path) && !statSync(path).isFile()) continue;
    const target = await followLinks(path).catch(() => path);
    if (seen.has(target)) throw new InputError(`${path}: this run already reads or writes that file`);
    seen.add(target);
  }
}
