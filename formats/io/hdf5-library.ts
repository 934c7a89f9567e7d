// Calls into h5wasm, the HDF5 library as WebAssembly: its errors become ours, and it opens only the files that it may.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import h5 from 'h5wasm/node';
import { InputError, messageOf, SortlastError } from '../../common/errors.ts';
import type { SideFiles } from './side-files.ts';

/** ENOENT, and O_CREAT with O_EXCL, as Emscripten numbers them. */
const NO_SUCH_FILE = 44;
const CREATE_NEW = 0o300;

interface FileOwner {
  path: string;
  sideFiles: SideFiles;
}

interface EmscriptenFileSystem {
  open: (path: string, flags: number, mode: number) => unknown;
  close(stream: unknown): void;
  ErrnoError: new (code: number) => Error;
}

export const library: Awaited<typeof h5.ready> = await h5.ready;
// Without this, the library answers a failed read with zeros or stale memory.
library.activate_throwing_error_handler();

const fileSystem = library.FS as unknown as EmscriptenFileSystem;
const openAnyFile = fileSystem.open;

/** The one file that is open. It is closed when another is needed, or else when the event loop next turns. */
let current: { owner: FileOwner; file: InstanceType<typeof h5.File> } | undefined;

function closeCurrent(): void {
  const file = current?.file;
  current = undefined;
  try {
    file?.close();
  } catch {
    // Nothing was written, so nothing is lost.
  }
}

/** The library gives a stack of errors. The last is the cause, unless one names a filter that it lacks. */
function describeError(error: unknown): string {
  const causes = [...messageOf(error).matchAll(/\(\): (.*)/g)].map(([, cause]) => cause);
  const cause = causes.find((text) => text.includes('required filter')) ?? causes.at(-1) ?? messageOf(error);
  return cause.replace(/\p{Cc}/gu, ' ').slice(0, 200);
}

/** Links, virtual data sets and external storage make the library open other files. Those are side files too. */
export function withHdf5File<Result>(owner: FileOwner, action: (id: bigint) => Result): Result {
  const path = resolve(owner.path);
  /** The error handler formats its message in a temporary file, and throws before it closes that. */
  const temporary: unknown[] = [];
  let refusal: Error | undefined;
  fileSystem.open = (wanted, flags, mode) => {
    if ((flags & CREATE_NEW) === CREATE_NEW) return temporary[temporary.push(openAnyFile(wanted, flags, mode)) - 1];
    let found: string | undefined;
    try {
      found = wanted === path ? path : owner.sideFiles.find(wanted, 'linked file', owner.path);
    } catch (error) {
      refusal ??= error as Error;
    }
    if (!found || !statSync(found, { throwIfNoEntry: false })?.isFile()) throw new fileSystem.ErrnoError(NO_SUCH_FILE);
    return openAnyFile(found, flags, mode);
  };
  try {
    if (current?.owner !== owner) {
      closeCurrent();
      current = { owner, file: new h5.File(path, 'r') };
      setImmediate(closeCurrent);
    }
    const result = action(current.file.file_id);
    if (refusal) throw refusal;
    return result;
  } catch (error) {
    if (refusal ?? error instanceof SortlastError) throw refusal ?? error;
    throw new InputError(`${owner.path}: the HDF5 data is cut off, corrupt or not readable (${describeError(error)})`);
  } finally {
    fileSystem.open = openAnyFile;
    for (const stream of temporary) fileSystem.close(stream);
  }
}
