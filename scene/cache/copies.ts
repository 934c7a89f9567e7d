import { join } from 'node:path';
import { StorageError } from '../../common/errors.ts';
import type { BlobSource } from '../asset.ts';
import { isIntact, readIntact } from './blobs.ts';
import { Evictor, tidily } from './eviction.ts';
import { entryFolder, entryOf, publish, TRANSIENT_PREFIX } from './layout.ts';

/**
 * Blobs for a worker. They come straight from the entry if it is in this folder, as on the coordinator's host; or
 * else from a copy; or else from `fetch`, which also repairs a damaged entry. What is fetched is kept as a copy
 * unless it is transient, or there is no room.
 */
export function cachedBlobs(folder: string, fetch: BlobSource): BlobSource {
  const evictor = new Evictor(folder);
  return {
    async read(blob) {
      const id = entryOf(blob);
      const copy = join(entryFolder(folder, id), `${blob.offset}-${blob.checksum}`);
      const kept = (await readIntact(join(folder, blob.file), blob.offset, blob)) ?? (await readIntact(copy, 0, blob));
      if (kept) return kept;
      const bytes = await fetch.read(blob);
      if (!isIntact(blob, bytes)) throw new StorageError(`a part of ${blob.file} arrived damaged`);
      if (!id.startsWith(TRANSIENT_PREFIX)) {
        tidily(() => publish(copy, bytes));
        evictor.added(bytes.length);
      }
      return bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
    },
  };
}
