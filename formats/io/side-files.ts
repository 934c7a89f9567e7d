// Finds the files that another file names, and keeps a stranger's model from naming the user's private files.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../common/errors.ts';
import type { ReadListener, ReadOptions } from '../sink.ts';
import { ByteReader, fileStart, quote } from './byte-reader.ts';

type Dependencies = Pick<ReadListener, 'dependsOn'>;

const foldCase = (name: string): string => name.normalize().toLowerCase();

function findInAnyCase(path: string): string | undefined {
  const folder = dirname(path);
  try {
    const match = readdirSync(folder).find((entry) => foldCase(entry) === foldCase(basename(path)));
    return match && join(folder, match);
  } catch {
    return undefined;
  }
}

/** Follows symbolic links. A path that leads nowhere is only made absolute. */
const resolveLinks = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));

function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== '..' && !isAbsolute(route);
}

/** Where a name in the file `owner` points. An address on a network is refused. */
function resolveName(owner: string, name: string): string {
  const isLocalUrl = name.startsWith('file:///') && URL.canParse(name) && !/%(2f|5c|(?![\da-f]{2}))/i.test(name);
  const path = isLocalUrl ? fileURLToPath(name) : name.replaceAll('\\', '/');
  if (/^([a-z][\w+.-]+:)?\/\//i.test(path)) {
    throw new InputError(
      `${owner}: ${quote(name)} is on a network, and nothing is ever fetched; put a copy beside this file and name that`,
    );
  }
  return isAbsolute(path) ? path : join(dirname(owner), path);
}

/**
 * The existing files that a name may mean: where it points, and then beside `owner`, since exporters write the folders
 * of the machine they ran on. Letter case may differ, as it may on Windows and macOS.
 */
function* findCandidates(owner: string, name: string, listener?: Dependencies): Generator<string> {
  const named = resolveName(owner, name);
  for (const candidate of new Set([named, join(dirname(owner), basename(named))])) {
    listener?.dependsOn(candidate);
    const found = existsSync(candidate) ? candidate : findInAnyCase(candidate);
    if (found === undefined) continue;
    if (found !== candidate) listener?.dependsOn(found);
    yield found;
  }
}

const missingError = (owner: string, name: string, what: string): InputError =>
  new InputError(`${owner}: its ${what} ${quote(name)} is missing`);

/** A piece or a step that a collection lists. It may lie anywhere, since it is parsed as a data set in its own right. */
export function requireListedFile(owner: string, name: string, what: string, listener?: Dependencies): string {
  const [path] = findCandidates(owner, name, listener);
  if (path === undefined) throw missingError(owner, name, what);
  return path;
}

/** `ReadOptions.allowedFolders`: the user's folders, and the working folder unless it is the home folder or above. */
export function resolveAllowedFolders(allowPaths: readonly string[] = []): string[] {
  for (const folder of allowPaths) {
    if (!existsSync(folder) || !statSync(folder).isDirectory()) {
      throw new InputError(`${folder}: --allow-path takes a folder, and there is none of this name`);
    }
  }
  const working = resolveLinks('.');
  return [...allowPaths.map(resolveLinks), ...(isInside(working, resolveLinks(homedir())) ? [] : [working])];
}

/** Returns a test of whether `model` may use a file: one in or below its own folder or an allowed one. */
export function sideFileRule(model: string, { allowedFolders = [] }: ReadOptions): (path: string) => boolean {
  const folders = [resolveLinks(dirname(model)), dirname(resolveLinks(model)), ...allowedFolders];
  return (path) => {
    const target = resolveLinks(path);
    return folders.some((folder) => isInside(folder, target));
  };
}

/** Finds the textures, materials and raw data of one model, where `sideFileRule` allows them. */
export class SideFiles {
  readonly #model: string;
  readonly #listener: Dependencies | undefined;
  readonly #isAllowed: (path: string) => boolean;

  constructor(model: string, listener: Dependencies | undefined, options: ReadOptions) {
    this.#model = model;
    this.#listener = listener;
    this.#isAllowed = sideFileRule(model, options);
  }

  /** `owner` is the file that holds the name, and `what` says in messages what kind of file is meant. */
  find(name: string, what: string, owner = this.#model): string | undefined {
    let forbidden: string | undefined;
    for (const path of findCandidates(owner, name, this.#listener)) {
      if (this.#isAllowed(path)) return path;
      forbidden ??= path;
    }
    if (forbidden === undefined) return undefined;
    const folder = dirname(resolveLinks(forbidden)).replace(/\p{Cc}/gu, '?');
    throw new InputError(
      `${owner}: its ${what} ${quote(name)} lies outside the model's folder, in ${folder}; ` +
        'if you trust the model, name that folder with --allow-path',
    );
  }

  require(name: string, what: string, owner = this.#model): string {
    const path = this.find(name, what, owner);
    if (path === undefined) throw missingError(owner, name, what);
    return path;
  }
}

export function readWholeFile(path: string): Buffer<ArrayBuffer> {
  const reader = new ByteReader(fileStart(path));
  try {
    return reader.take(reader.size);
  } finally {
    reader.close();
  }
}
