// Finds the files that a model names: textures, materials, buffers, pieces and raw data.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../common/errors.ts';
import type { AssetSink } from '../sink.ts';
import { quote, ByteReader, fileStart } from './byte-reader.ts';

const folded = (name: string): string => name.normalize().toLowerCase();

function inAnyCase(path: string): string | undefined {
  const folder = dirname(path);
  try {
    const match = readdirSync(folder).find((entry) => folded(entry) === folded(basename(path)));
    return match && join(folder, match);
  } catch {
    return undefined;
  }
}

/** Where a name in the file `owner` points. An address on a network is refused. */
function sidePath(owner: string, name: string): string {
  const path = name.startsWith('file:///') && URL.canParse(name) ? fileURLToPath(name) : name.replaceAll('\\', '/');
  if (/^([a-z][\w+.-]+:)?\/\//i.test(path)) {
    throw new InputError(
      `${owner}: ${quote(name)} is on a network, and nothing is ever fetched; put a copy beside this file and name that`,
    );
  }
  return isAbsolute(path) ? path : join(dirname(owner), path);
}

/**
 * Looks for a side file where its name points, and then beside `owner`, since exporters write the folders of the
 * machine they ran on. Letter case may differ, as it may on Windows and macOS.
 */
export function findSideFile(owner: string, name: string, sink?: AssetSink): string | undefined {
  const named = sidePath(owner, name);
  for (const candidate of new Set([named, join(dirname(owner), basename(named))])) {
    sink?.dependsOn(candidate);
    if (existsSync(candidate)) return candidate;
    const respelt = inAnyCase(candidate);
    if (respelt === undefined) continue;
    sink?.dependsOn(respelt);
    return respelt;
  }
  return undefined;
}

export function requireSideFile(owner: string, name: string, what: string, sink?: AssetSink): string {
  const path = findSideFile(owner, name, sink);
  if (path === undefined) throw new InputError(`${owner}: its ${what} ${quote(name)} is missing`);
  return path;
}

export function readWholeFile(path: string): Buffer<ArrayBuffer> {
  const source = new ByteReader(fileStart(path));
  try {
    return source.take(source.size);
  } finally {
    source.close();
  }
}
