import { join } from 'node:path';
import { StorageError } from '../../common/errors.ts';
import type { BlobRef, BlobSource } from '../asset.ts';
import { isIntact, readIntact } from './blobs.ts';
import { Evictor, CacheLease, ignoringFileErrors } from './eviction.ts';
import { entryFolder, parseEntryId, publish, TRANSIENT_PREFIX } from './layout.ts';

async function fetchIntact(fetch: BlobSource, blob: BlobRef): Promise<Uint8Array> {
  const bytes = await fetch.read(blob);
  if (!isIntact(blob, bytes)) throw new StorageError(`a part of ${blob.file} arrived damaged`);
  return bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
}

/**
 * The blobs that a worker draws. Each is read from its entry if that is in the worker's cache folder, or else from a
 * copy there, or else by `fetch` from the process that holds it. What is fetched is kept as a copy, unless it is
 * transient or the disk is full.
 */
export function cachedBlobs(folder: string, fetch: BlobSource): BlobSource {
  const evictor = new Evictor(folder);
  const leased = new Set<string>();
  // A worker does not know when it is done with an entry, so it keeps its leases, and trims the cache as it starts.
  const use = (id: string): void => {
    if (leased.has(id)) return;
    ignoringFileErrors(() => new CacheLease(entryFolder(folder, id)));
    if (leased.add(id).size === 1) evictor.trim();
  };
  return {
    async read(blob) {
      const id = parseEntryId(blob);
      const direct = await readIntact(join(folder, blob.file), blob.offset, blob);
      if (direct) return direct;
      if (id.startsWith(TRANSIENT_PREFIX)) return fetchIntact(fetch, blob);
      use(id);
      const path = join(entryFolder(folder, id), `${blob.offset}-${blob.checksum}`);
      const copy = await readIntact(path, 0, blob);
      if (copy) return copy;
      const bytes = await fetchIntact(fetch, blob);
      ignoringFileErrors(() => publish(path, bytes));
      evictor.added(bytes.length);
      return bytes;
    },
  };
}
