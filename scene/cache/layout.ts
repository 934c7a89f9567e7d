/**
 * The cache has a folder for each entry, `assets/ID`, which holds:
 *
 * | File              | Is                                                                                   |
 * | ----------------- | ------------------------------------------------------------------------------------ |
 * | `blobs`           | the pages, bricks, textures or other bytes that a job wrote                          |
 * | `index`           | the job's result; it is written last, so an entry without it is unfinished           |
 * | `sides`           | the paths of the job's side files, whose stamps complete the ID of the entry to use  |
 * | `host`            | the host on which a worker built the entry, so that the next run asks there first    |
 * | `OFFSET-CHECKSUM` | a blob that was fetched from another host                                            |
 * | `lease-*`         | a mark that a process is using the entry                                             |
 * | `draft-*`         | a file that is being written, and is renamed when it is whole                        |
 *
 * An ID determines its entry's content, since jobs are deterministic. So two runs that build one entry need no lock.
 */
import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { StorageError } from '../../common/errors.ts';
import type { BlobRef } from '../asset.ts';

/** Starts the ID of an entry that is removed as soon as no one uses it, such as a step of a film. */
export const TRANSIENT_PREFIX = 'transient-';
export const THIS_HOST = Buffer.from(hostname()).toString('hex').slice(0, 128);

export const entriesFolder = (folder: string): string => join(folder, 'assets');
export const entryFolder = (folder: string, id: string): string => join(entriesFolder(folder), id);
export const blobFile = (id: string): string => `assets/${id}/blobs`;

/** The entry that a blob belongs to. It throws for a path outside the cache, since references come from other hosts. */
export function parseEntryId({ file, offset, bytes, checksum }: BlobRef): string {
  const id = /^assets\/([a-z\d-]{1,120})\/blobs$/.exec(file)?.[1];
  const isValid = [offset, bytes, checksum].every((value) => Number.isSafeInteger(value) && value >= 0);
  if (id && isValid && bytes < 2 ** 31) return id;
  throw new StorageError(`${JSON.stringify(file)} at ${offset} is no place in the cache`);
}

/** A new path in an entry's folder, which is made if need be. The name says which process it belongs to. */
export function newProcessPath(entry: string, kind: 'lease' | 'draft'): string {
  mkdirSync(entry, { recursive: true, mode: 0o700 });
  return join(entry, `${kind}-${THIS_HOST}-${process.pid}-${randomUUID()}`);
}

/** Writes a file of an entry atomically: under another name, which is then renamed. */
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
