/**
 * The cache has a folder for each entry, `assets/ID`, which holds:
 *
 * | File              | Is                                                                        |
 * | ----------------- | ------------------------------------------------------------------------- |
 * | `blobs`           | the asset's pages, bricks and textures                                    |
 * | `index`           | the asset; it is written last, so an entry without it is unfinished       |
 * | `sides`           | the side files that a source named, whose state picks the entry to use    |
 * | `OFFSET-CHECKSUM` | a blob that was fetched from another host                                 |
 * | `lease-*`         | a mark that a process is using the entry                                  |
 * | `draft-*`         | a file that is being written, and gets its name when it is whole          |
 *
 * An ID stands for its content and builds are deterministic, so two runs that build one entry need no lock.
 */
import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { StorageError } from '../../common/errors.ts';
import type { BlobRef } from '../asset.ts';

export const TRANSIENT_PREFIX = 'transient-';
export const THIS_HOST = Buffer.from(hostname()).toString('hex').slice(0, 128);

export const entriesFolder = (folder: string): string => join(folder, 'assets');
export const entryFolder = (folder: string, id: string): string => join(entriesFolder(folder), id);
export const blobFile = (id: string): string => `assets/${id}/blobs`;

/** The entry that a blob belongs to. References come from other hosts too, and this keeps them inside the cache. */
export function parseEntryId({ file, offset, bytes, checksum }: BlobRef): string {
  const id = /^assets\/([a-z\d-]{1,120})\/blobs$/.exec(file)?.[1];
  const isSound = [offset, bytes, checksum].every((value) => Number.isSafeInteger(value) && value >= 0);
  if (id && isSound && bytes < 2 ** 31) return id;
  throw new StorageError(`${JSON.stringify(file)} at ${offset} is no place in the cache`);
}

/** A new path in an entry's folder, which is made if need be. The name says which process it belongs to. */
export function newProcessPath(entry: string, kind: 'lease' | 'draft'): string {
  mkdirSync(entry, { recursive: true, mode: 0o700 });
  return join(entry, `${kind}-${THIS_HOST}-${process.pid}-${randomUUID()}`);
}

/** Writes a file of an entry so that no one ever sees a part of it. */
export function publish(path: string, bytes: Uint8Array | string): void {
  const draft = newProcessPath(dirname(path), 'draft');
  try {
    writeFileSync(draft, bytes, { mode: 0o600 });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

export const isSystemError = (error: unknown): error is NodeJS.ErrnoException =>
  error instanceof Error && 'syscall' in error;

/** Runs something that writes to the cache, and explains a failure of the file system. */
export function explainingWriteErrors<Result>(folder: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    if (!isSystemError(error)) throw error;
    const isFull = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(error.code ?? '');
    const problem = isFull ? `there is no room left for the cache in ${folder}` : `cannot write the cache in ${folder}`;
    const advice = `${isFull ? 'Free some space' : 'Make it writable'}, or set XDG_CACHE_HOME to another folder`;
    throw new StorageError(`${problem} (${error.code}). ${advice}.`, { cause: error });
  }
}
