// Where a worker on another host keeps the pages that it fetches.
import { lstatSync, mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cacheFolder } from '../common/cache-folder.ts';

/** Under Slurm a home folder is usually shared and slow, so pages go to the node's own scratch space. */
export function workerCacheFolder(): string {
  if (!process.env.SLURM_JOB_ID) return cacheFolder();
  const user = process.getuid?.();
  const folder = join(process.env.SLURM_TMPDIR ?? tmpdir(), `sortlast-cache-${user}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Another user may have made a folder of that name first.
  const found = lstatSync(folder);
  return found.isDirectory() && found.uid === user && (found.mode & 0o077) === 0 ? folder : mkdtempSync(`${folder}-`);
}
