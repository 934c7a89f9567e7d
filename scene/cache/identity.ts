// Which entry of the cache belongs to a file as it is now.
import { createHash } from 'node:crypto';
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { builtFile } from '../../common/package-files.ts';
import { ignoringFileErrors } from './eviction.ts';
import { entryFolder, publish } from './layout.ts';

/** The build's digest of the code that makes entries. With it in every key, no version reads what another made. */
const BUILDER = readFileSync(builtFile('scene/cache/builder.sha256'), 'utf8');
const HEAD_BYTES = 1 << 16;

export const digestOf = (...facts: unknown[]): string =>
  createHash('sha256')
    .update(JSON.stringify([BUILDER, ...facts]))
    .digest('hex')
    .slice(0, 32);

function headChecksum(path: string): number {
  const head = Buffer.allocUnsafe(HEAD_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    return crc32(head.subarray(0, readSync(descriptor, head)));
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Changes when a file does. The time of the last change of status catches tools that put the time of writing back,
 * and the first bytes catch a quick rewrite on a file system whose clock is coarse.
 */
export function stampFile(path: string): string {
  const stamp = ignoringFileErrors(() => {
    const stats = statSync(path, { bigint: true });
    return [stats.size, stats.mtimeNs, stats.ctimeNs, stats.isFile() && headChecksum(path)].join();
  });
  return stamp ?? 'missing';
}

/** Stamps by path. */
export type FileStamps = Map<string, string>;

export const idOf = (key: string, sides: FileStamps): string =>
  sides.size === 0 ? key : `${key}-${digestOf([...sides])}`;

/** The side files that a source named when it was last read, as they are now. */
export function recallSides(folder: string, key: string): FileStamps {
  const paths =
    ignoringFileErrors(() => readFileSync(join(entryFolder(folder, key), 'sides'), 'utf8').split('\0')) ?? [];
  return new Map(paths.map((path) => [path, stampFile(path)]));
}

export function rememberSides(folder: string, key: string, sides: FileStamps): void {
  if (sides.size > 0) publish(join(entryFolder(folder, key), 'sides'), [...sides.keys()].join('\0'));
}
