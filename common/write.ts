// Atomic file writes: the data goes into a draft beside the target, which is renamed once it is safely on disk.
import { createHash, randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { open, readdir, readlink, realpath, rename, rm, stat, writeFile, type FileHandle } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { atExit } from './at-exit.ts';
import { StorageError } from './errors.ts';
import { systemReason } from './files.ts';

/** A draft's name says which host and process writes it, so that a later run can tell whether it was abandoned. */
const DRAFT_NAME = /^\.sortlast-draft-([\da-f]{8})-(\d+)-/;
const HOST_ID = createHash('sha256').update(hostname()).digest('hex').slice(0, 8);
/** Another host's processes cannot be looked up, so its drafts count as abandoned at this age. */
const DRAFT_AGE_MS_MAX = 60 * 60_000;

/** The names of this process's own open files. */
const DESCRIPTOR_PATH = /^\/(?:dev\/std(out|err)|(?:dev|proc\/self)\/fd\/(\d+))$/;

const cleanedFolders = new Set<string>();

const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** Removes the drafts that killed processes left in a folder. It looks once in a run, since a film's folder is large. */
async function removeAbandonedDrafts(folder: string): Promise<void> {
  if (cleanedFolders.has(folder)) return;
  cleanedFolders.add(folder);
  for (const name of await readdir(folder)) {
    const [, host, pid] = DRAFT_NAME.exec(name) ?? [];
    if (host === undefined) continue;
    const path = join(folder, name);
    const isAbandoned =
      host === HOST_ID ? !isRunning(Number(pid)) : Date.now() - (await stat(path)).mtimeMs > DRAFT_AGE_MS_MAX;
    if (isAbandoned) await rm(path, { force: true });
  }
}

/** Writes a draft into `folder`, and calls `publish` to rename it. If anything fails, the draft is removed. */
async function withDraft<Result>(
  folder: string,
  fill: (file: FileHandle, draft: string) => Promise<void>,
  publish: (draft: string) => Promise<Result>,
  mode?: number,
): Promise<Result> {
  // Tidying is no reason to fail: the drafts may belong to another user.
  await removeAbandonedDrafts(folder).catch(() => {});
  const draft = join(folder, `.sortlast-draft-${HOST_ID}-${process.pid}-${randomUUID()}`);
  const file = await open(draft, 'wx', mode);
  const cancelAtExit = atExit(() => rmSync(draft, { force: true }));
  try {
    // Network file systems may report a full disk only at the sync or the close.
    await fill(file, draft)
      .then(() => file.sync())
      .finally(() => file.close());
    return await publish(draft);
  } finally {
    await rm(draft, { force: true });
    cancelAtExit();
  }
}

/** The file that a write to `path` changes, which for a symbolic link is its target, even if that is missing. */
export async function followLinks(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (errorCode(error) !== 'ENOENT' || dirname(path) === path) throw error;
    const folder = await followLinks(dirname(path));
    const target = await readlink(path).catch(() => undefined);
    return target === undefined ? join(folder, basename(path)) : followLinks(resolve(folder, target));
  }
}

const writeError = (path: string, cause: unknown): StorageError =>
  new StorageError(`${path}: cannot be written: ${systemReason(cause)}`, { cause });

/**
 * Writes a file whole or not at all: nobody sees a part of it, and an older file stays until the new one is complete.
 * Without a `mode`, the new file takes the older one's permissions and owner. `data` may be a function that has
 * another program write it, to the path that it is given.
 */
export async function writeFileAtomic(
  path: string,
  data: Uint8Array | string | ((path: string) => Promise<void>),
  mode?: number,
): Promise<void> {
  try {
    const older = await stat(path).catch(() => undefined);
    // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
    if (older && !older.isFile()) return await (typeof data === 'function' ? data(path) : writeFile(path, data));
    // If the shell has redirected such a name to a file, perhaps with `>>`, what that file holds must stay.
    const [, stream, descriptor] = DESCRIPTOR_PATH.exec(path) ?? [];
    if ((stream ?? descriptor) && typeof data !== 'function')
      return writeFileSync(Number(descriptor ?? (stream === 'out' ? 1 : 2)), data);
    const fill = async (file: FileHandle, draft: string): Promise<void> => {
      if (older && mode === undefined) {
        // Only root may give a file away, and some file systems have no permissions.
        await Promise.allSettled([file.chown(older.uid, older.gid), file.chmod(older.mode & 0o777)]);
      }
      if (typeof data === 'function') return data(draft);
      // Unlike a single `write`, this goes on after a short write, and so meets the error of a full disk.
      await file.writeFile(data);
    };
    const target = await followLinks(path);
    await withDraft(dirname(target), fill, (draft) => rename(draft, target), mode);
  } catch (error) {
    throw writeError(path, error);
  }
}

/**
 * Writes a file whole under the first of `pathFor(1)`, `pathFor(2)`, … that is free, and returns that path. The paths
 * must be in one folder. No file is ever replaced, even by two runs at once.
 */
export async function writeNewFile(pathFor: (attempt: number) => string, data: Uint8Array | string): Promise<string> {
  const publish = async (draft: string): Promise<string> => {
    for (let attempt = 1; ; attempt++) {
      const path = pathFor(attempt);
      try {
        await writeFile(path, '', { flag: 'wx' });
      } catch (error) {
        if (errorCode(error) === 'EEXIST') continue;
        throw error;
      }
      await rename(draft, path);
      return path;
    }
  };
  return withDraft(dirname(pathFor(1)), (file) => file.writeFile(data), publish).catch((error: unknown) => {
    throw writeError(pathFor(1), error);
  });
}
