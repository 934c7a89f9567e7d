// The keys of cache entries, and the stamps that tell whether a file has changed.
import { createHash } from 'node:crypto';
import { closeSync, openSync, readdirSync, readFileSync, readSync, statSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { builtFile } from '../../common/package-files.ts';
import { ignoringFileErrors } from './eviction.ts';

/** A digest of the code that makes entries. It is part of every key, so no version reads what another made. */
export const CODE_DIGEST = readFileSync(builtFile('scene/cache/builder.sha256'), 'utf8');
export const MISSING_STAMP = 'missing';

/** A stamp covers the first hundredth of a file, within these limits. */
const HEAD_BYTES = { least: 1 << 12, most: 1 << 16 };

/** What a run may itself write into a folder that it reads: drafts, pictures and reports. */
const OUTPUT_NAME = /^\.|\.(png|jpe?g|webp|tiff?|json)$/i;

export type FileStamp = [path: string, stamp: string];

export const digestOf = (...facts: unknown[]): string =>
  createHash('sha256')
    .update(JSON.stringify([CODE_DIGEST, ...facts]))
    .digest('hex')
    .slice(0, 32);

function checksumHead(path: string, fileBytes: number): number {
  const head = Buffer.allocUnsafe(Math.min(HEAD_BYTES.most, Math.max(HEAD_BYTES.least, Math.floor(fileBytes / 100))));
  const descriptor = openSync(path, 'r');
  try {
    return crc32(head.subarray(0, readSync(descriptor, head)));
  } finally {
    closeSync(descriptor);
  }
}

/** A folder of DICOM slices changes when a file comes or goes. Each slice has a stamp of its own. */
function stampFolder(path: string): string {
  const entries = readdirSync(path, { withFileTypes: true });
  const names = entries
    .filter((entry) => !entry.isDirectory() && !OUTPUT_NAME.test(entry.name))
    .map(({ name }) => name);
  return `folder ${digestOf(names.sort())}`;
}

/**
 * Text that changes when a file does, and is the same on every host that shares the file. The ctime catches tools that
 * restore the mtime, and the first bytes catch a quick rewrite on a file system whose clock is coarse.
 */
export function stampFile(path: string): string {
  const stamp = ignoringFileErrors(() => {
    const stats = statSync(path, { bigint: true });
    if (stats.isDirectory()) return stampFolder(path);
    return [stats.size, stats.mtimeNs, stats.ctimeNs, stats.isFile() && checksumHead(path, Number(stats.size))].join();
  });
  return stamp ?? MISSING_STAMP;
}

export const sizeInStamp = (stamp: string): number => parseInt(stamp) || 0;
