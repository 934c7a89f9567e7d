// Dawn needs newer C and C++ libraries than RHEL 8 and 9 have. The "runtime" is a folder with a copy of those libraries
// and of their dynamic linker, taken from a newer system. Node runs under it where Dawn does not load otherwise.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { machine } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { cacheFolder } from '../../common/cache-folder.ts';
import { InputError, messageOf, StorageError } from '../../common/errors.ts';

const LINKER = process.arch === 'arm64' ? 'ld-linux-aarch64.so.1' : 'ld-linux-x86-64.so.2';
const REQUIRED_FILES = [LINKER, 'libc.so.6', 'libm.so.6', 'libstdc++.so.6', 'libgcc_s.so.1'];
/** The rest of glibc, which Node and the drivers may load, and which must be of the same version as libc. */
const OPTIONAL_FILES = ['dl.so.2', 'pthread.so.0', 'rt.so.1', 'util.so.1', 'resolv.so.2', 'anl.so.1']
  .concat('nss_files.so.2', 'nss_dns.so.2')
  .map((name) => `lib${name}`);
/** Where Debian and RHEL keep libraries. A linker from one does not search the folders of the other by itself. */
const SYSTEM_FOLDERS = [`/lib/${machine()}-linux-gnu`, `/usr/lib/${machine()}-linux-gnu`, '/lib64', '/usr/lib64'];
const LINKER_FOLDERS = ['/lib', '/usr/lib'];

export const runtimeFolder = (): string =>
  resolve(process.env.SORTLAST_RUNTIME || join(cacheFolder(), `runtime-${process.arch}`));

/** The path is an argument and not a variable, so that programs which Node starts keep the system's libraries. */
function nodeUnder(folder: string): string[] {
  const path = [folder, process.env.LD_LIBRARY_PATH, ...SYSTEM_FOLDERS].filter(Boolean).join(':');
  return [join(folder, LINKER), '--library-path', path, process.execPath];
}

/** Tries Dawn in a process of its own. Returns why it does not load, or nothing if it does. */
function findLoadFailure([program, ...args]: string[]): string | undefined {
  const script = `import(process.argv[1]).catch((error) => { console.log(error.message); process.exitCode = 1; })`;
  const trial = spawnSync(program, [...args, '-e', script, import.meta.resolve('webgpu')], { encoding: 'utf8' });
  if (trial.status === 0) return undefined;
  return (trial.error?.message ?? `${trial.stdout}${trial.stderr}`).split('\n')[0] || 'it crashed';
}

/** Copies the libraries of the system whose files are below `root` into the runtime folder, if Dawn loads with them. */
export function packRuntime(root: string): void {
  const target = runtimeFolder();
  const folders = [...SYSTEM_FOLDERS, ...LINKER_FOLDERS].map((folder) => join(root, folder));
  const find = (name: string) => folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
  const missing = REQUIRED_FILES.find((name) => !find(name));
  if (missing)
    throw new InputError(`${root} is not the root of a Linux system for ${machine()}: it has no ${missing}.`);
  let draft: string | undefined;
  try {
    mkdirSync(dirname(target), { recursive: true });
    draft = mkdtempSync(`${target}.`);
    const files = [...REQUIRED_FILES, ...OPTIONAL_FILES].flatMap((name) => (find(name) ? [name] : []));
    for (const name of files) copyFileSync(find(name) as string, join(draft, name));
    const failure = findLoadFailure(nodeUnder(draft));
    if (failure) {
      throw new InputError(
        `Dawn does not load with the libraries of ${root === '/' ? 'this system' : root} (${failure}). ` +
          'Run this on a system as new as Debian 12 or Ubuntu 22.04, or name the root folder of one with --from.',
      );
    }
    // File by file, since SORTLAST_RUNTIME may name a folder that holds other things, and workers may be running.
    mkdirSync(target, { recursive: true });
    for (const name of files.reverse()) renameSync(join(draft, name), join(target, name));
  } catch (error) {
    throw error instanceof InputError ? error : new StorageError(`Cannot write ${target}: ${messageOf(error)}`);
  } finally {
    if (draft) rmSync(draft, { recursive: true, force: true });
  }
}

/** Whether there is a runtime, and Dawn does not load without it. */
export function needsRuntime(): boolean {
  if (process.platform !== 'linux' || process.execPath.endsWith(LINKER)) return false;
  return existsSync(join(runtimeFolder(), LINKER)) && findLoadFailure([process.execPath]) !== undefined;
}

/** Runs Node with these arguments under the runtime, on this process's streams, and then ends as that did. */
export async function rerunUnderRuntime(args: string[], env: Record<string, string> = {}): Promise<never> {
  const [program, ...linkerArgs] = nodeUnder(runtimeFolder());
  const child = spawn(program, [...linkerArgs, ...args], { stdio: 'inherit', env: { ...process.env, ...env } });
  const signals = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;
  for (const signal of signals) process.on(signal, () => child.kill(signal));
  const [status, fatalSignal] = await once(child, 'exit');
  for (const signal of signals) process.removeAllListeners(signal);
  if (fatalSignal) process.kill(process.pid, fatalSignal);
  process.exit(status ?? 1);
}
