// Runs one job on the calling thread: finds its entry in the cache, or builds it.
import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError, StorageError } from '../../common/errors.ts';
import { BlobWriter } from '../cache/blobs.ts';
import { decodeJson, encodeJson } from '../cache/codec.ts';
import { ignoringFileErrors } from '../cache/eviction.ts';
import { CODE_DIGEST, digestOf, type FileStamp } from '../cache/identity.ts';
import { blobFile, entriesFolder, entryFolder, explainingWriteErrors } from '../cache/layout.ts';
import { isSystemError, publish } from '../cache/layout.ts';
import type { BuildContext } from '../pages/context.ts';
import { Scratch } from '../pages/scratch.ts';
import { findChangedFile, findChangedSideFile, stampSideFile } from './job.ts';
import type { JobOrder, JobOutcome, JobResult } from './job.ts';

export interface JobEnvironment extends Pick<BuildContext, 'read' | 'fetch' | 'progress' | 'threads'> {
  /** The cache's. */
  folder: string;
  /** Set in a worker, whose host may have other files or other code than the coordinator's. */
  isWorker: boolean;
}

const entryId = (key: string, sideStamps: FileStamp[]): string =>
  sideStamps.length === 0 ? key : `${key}-${digestOf(sideStamps)}`;

const sideListPath = (folder: string, { key }: JobOrder): string => join(entryFolder(folder, key), 'sides');

/** A job's result, if the cache holds all of it and its side files are unchanged. Blobs are checked when they are read. */
export function findResult(folder: string, order: JobOrder): JobResult | undefined {
  const sideFiles = ignoringFileErrors(() => readFileSync(sideListPath(folder, order), 'utf8').split('\0')) ?? [];
  const sideStamps = sideFiles.map((path): FileStamp => [path, stampSideFile(order, path)]);
  const id = entryId(order.key, sideStamps);
  try {
    const result = decodeJson(readFileSync(join(entryFolder(folder, id), 'index'))) as JobResult;
    const isWhole = result.id === id && statSync(join(folder, blobFile(id))).size >= result.blobBytes;
    return isWhole && !findChangedSideFile(order, result.sideStamps.slice(sideStamps.length)) ? result : undefined;
  } catch {
    // Whatever is wrong with the entry, the remedy is to build it again.
    return undefined;
  }
}

/** References to blobs contain the entry's id, so the id covers only the side files named before the first blob. */
async function buildResult(order: JobOrder, environment: JobEnvironment, sides: Map<string, string>) {
  const { folder, read, fetch, progress, threads } = environment;
  const guard = <Result>(action: () => Result): Result => explainingWriteErrors(folder, action);
  const warnings = new Set<string>();
  let entry: { id: string; sideFiles: string[]; writer: BlobWriter } | undefined;
  const resultId = () => entryId(order.key, [...sides]);
  const openEntry = () =>
    (entry ??= { id: resultId(), sideFiles: [...sides.keys()], writer: new BlobWriter(folder, resultId()) });
  const context: BuildContext = {
    scratch: new Scratch(entriesFolder(folder), guard),
    threads,
    read,
    fetch,
    progress,
    resultId,
    write: (bytes) => guard(() => openEntry().writer.write(bytes)),
    warn: (message) => warnings.add(message),
    dependsOn(name) {
      const path = resolve(name);
      if (!sides.has(path) && !order.stamps.some(([own]) => own === path)) sides.set(path, stampSideFile(order, path));
    },
  };
  try {
    const { RECIPES } = await import('../pieces/recipes.ts');
    const output = await RECIPES[order.kind](order.input as never, context);
    return guard((): JobResult => {
      const { id, sideFiles, writer } = openEntry();
      const result = { id, output, warnings: [...warnings], sideStamps: [...sides], blobBytes: writer.bytes };
      writer.publish();
      publish(join(entryFolder(folder, id), 'index'), encodeJson(result));
      if (sideFiles.length > 0) publish(sideListPath(folder, order), sideFiles.join('\0'));
      return result;
    });
  } finally {
    context.scratch.close();
    ignoringFileErrors(() => entry?.writer.discard());
  }
}

const wasCacheDeleted = (error: unknown): boolean =>
  error instanceof StorageError && isSystemError(error.cause) && error.cause.code === 'ENOENT';

/** It rejects only for a bug, or with what `progress` throws. */
export async function executeJob(order: JobOrder, environment: JobEnvironment): Promise<JobOutcome> {
  if (order.codeDigest !== CODE_DIGEST) return { kind: 'failed', message: 'it runs another build of sortlast' };
  const changed = environment.isWorker && findChangedFile(order);
  if (changed) return { kind: 'mismatch', file: changed };
  const cached = !order.force && findResult(environment.folder, order);
  if (cached) return { kind: 'done', result: cached, wasCached: true };

  let sides = new Map<string, string>();
  const build = () => buildResult(order, environment, (sides = new Map()));
  try {
    const result = await build().catch((error: unknown) => (wasCacheDeleted(error) ? build() : Promise.reject(error)));
    return { kind: 'done', result, wasCached: false };
  } catch (error) {
    if (error instanceof InputError) return { kind: 'refused', message: error.message, sideStamps: [...sides] };
    if (error instanceof StorageError) return { kind: 'failed', message: error.message };
    throw error;
  }
}
