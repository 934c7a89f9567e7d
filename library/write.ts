import { stat, writeFile } from 'node:fs/promises';
import { StorageError } from '../common/errors.ts';
import { systemReason } from '../common/files.ts';

/** Writes a file so that it is never seen half written, and an older one stays until the new one is whole. */
export async function writeWhole(path: string, data: Buffer | string): Promise<void> {
  const { default: writeAtomically } = await import('write-file-atomic');
  const existing = await stat(path).catch(() => undefined);
  try {
    // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
    await (existing && !existing.isFile() ? writeFile(path, data) : writeAtomically(path, data));
  } catch (error) {
    throw new StorageError(`${path}: cannot be written: ${systemReason(error)}`, { cause: error });
  }
}
