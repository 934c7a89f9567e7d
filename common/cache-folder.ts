import { isAbsolute, join } from 'node:path';
import envPaths from 'env-paths';

/** Where everything that sortlast derives and keeps between runs goes. It can be deleted at any time. */
export function cacheFolder(): string {
  const chosen = process.env.XDG_CACHE_HOME;
  return chosen && isAbsolute(chosen) ? join(chosen, 'sortlast') : envPaths('sortlast', { suffix: '' }).cache;
}
