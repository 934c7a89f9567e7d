// Least-recently-used eviction of the cache's entries on disk. A lease keeps an entry from being evicted.
import { readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../common/errors.ts';
import { entriesFolder, isSystemError, newProcessPath, THIS_HOST, TRANSIENT_PREFIX } from './layout.ts';

const LIMIT_MB = 20_000;
/** A lease of another host's process expires unless it is renewed, since there is no other way to see that it lives. */
const LEASE_MS = 60 * 60_000;
/** Trimming looks at every entry, so it is done only after this much has been added. */
const TRIM_AFTER_BYTES = 64 << 20;
/** A transient entry that no one uses was left by a run that was killed, unless it is too new to have its lease. */
const GRACE_MS = 10_000;
const BLOCK_BYTES = 4096;

/** Gives undefined if the file system fails, as it may when another run is removing the same files. */
export function ignoringFileErrors<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if (isSystemError(error)) return undefined;
    throw error;
  }
}

const remove = (path: string): void => ignoringFileErrors(() => rmSync(path, { recursive: true, force: true }));

/** Keeps an entry from being evicted while this process lives, and marks it as recently used. */
export class CacheLease {
  readonly #path: string;
  readonly #renewal: NodeJS.Timeout;

  constructor(entry: string) {
    const path = (this.#path = newProcessPath(entry, 'lease'));
    writeFileSync(path, '', { mode: 0o600 });
    this.#renewal = setInterval(
      () => ignoringFileErrors(() => utimesSync(path, new Date(), new Date())),
      LEASE_MS / 6,
    ).unref();
  }

  end(): void {
    clearInterval(this.#renewal);
    remove(this.#path);
  }
}

function isAlive(host: string, pid: number, touchedMs: number): boolean {
  if (host !== THIS_HOST) return Date.now() - touchedMs < LEASE_MS;
  return ignoringFileErrors(() => process.kill(pid, 0)) ?? false;
}

/** Measures an entry, and removes the leases and drafts of processes that have died. */
function inspectEntry(path: string) {
  const entry = { path, usedMs: statSync(path).mtimeMs, bytes: BLOCK_BYTES, isInUse: false };
  for (const name of readdirSync(path)) {
    const stats = statSync(join(path, name), { throwIfNoEntry: false });
    const [kind, host, pid] = name.split('-');
    if (stats && (kind === 'lease' || kind === 'draft')) {
      if (isAlive(host, Number(pid), stats.mtimeMs)) entry.isInUse = true;
      else remove(join(path, name));
    }
    entry.bytes += Math.ceil((stats?.size ?? 0) / BLOCK_BYTES) * BLOCK_BYTES;
  }
  return entry;
}

export function removeIfUnused(entry: string): void {
  if (ignoringFileErrors(() => inspectEntry(entry))?.isInUse === false) remove(entry);
}

function limitFromEnvironment(): number {
  const text = process.env.SORTLAST_CACHE_MB?.trim() || String(LIMIT_MB);
  if (Number(text) >= 0) return Number(text) * 2 ** 20;
  throw new InputError(`SORTLAST_CACHE_MB must be a number of megabytes, not "${text}"`);
}

export class Evictor {
  readonly #entries: string;
  readonly #limitBytes = limitFromEnvironment();
  #addedBytes = 0;

  constructor(folder: string) {
    this.#entries = entriesFolder(folder);
  }

  added(bytes: number): void {
    this.#addedBytes += Math.max(bytes, BLOCK_BYTES);
    if (this.#addedBytes > Math.min(TRIM_AFTER_BYTES, this.#limitBytes / 16)) this.trim();
  }

  /** Trims the cache if anything was added since the last time. */
  settle(): void {
    if (this.#addedBytes > 0) this.trim();
  }

  removeAll(idPrefix: string): void {
    for (const id of this.#ids()) if (id.startsWith(idPrefix)) remove(join(this.#entries, id));
  }

  #ids(): string[] {
    return ignoringFileErrors(() => readdirSync(this.#entries)) ?? [];
  }

  trim(): void {
    this.#addedBytes = 0;
    const entries = this.#ids().flatMap((id) => {
      const entry = ignoringFileErrors(() => inspectEntry(join(this.#entries, id)));
      const isAbandoned =
        entry && !entry.isInUse && id.startsWith(TRANSIENT_PREFIX) && Date.now() - entry.usedMs > GRACE_MS;
      if (isAbandoned) remove(entry.path);
      return entry && !isAbandoned ? [entry] : [];
    });
    let excess = entries.reduce((sum, { bytes }) => sum + bytes, 0) - this.#limitBytes;
    for (const entry of entries.filter(({ isInUse }) => !isInUse).sort((a, b) => a.usedMs - b.usedMs)) {
      if (excess <= 0) break;
      remove(entry.path);
      excess -= entry.bytes;
    }
  }
}
