// The words that start a worker on another host. No shell runs here, and whatever a remote shell reads is quoted.
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { builtFile } from '../common/package-files.ts';
import { InputError } from '../common/errors.ts';
import type { WorkerSlot } from '../common/plan.ts';
import type { CoordinatorOptions, Launcher, LauncherOptions } from './contract.ts';

export interface LaunchCommand {
  words: string[];
  /** Changes to this process's environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
}

export const WORKER_COMMAND = [process.execPath, fileURLToPath(builtFile('worker/main.js'))];

/** Where a user without root has put the driver and its libraries. A remote login shell would not know. */
const FORWARDED = /^(LD_LIBRARY_PATH|VK_(ADD_)?DRIVER_FILES|VK_ICD_FILENAMES|SORTLAST_(DRIVER|BACKEND|CACHE_MB))$/;
/** An allocation's shares for each task, which would hide all but one of a node's GPUs from every worker. */
const SLURM_SHARES = /^SLURM_(GPUS|\w+_PER_(TASK|GPU|SOCKET|CORE)|NTASKS_PER_NODE|GPU_BIND|TRES_BIND)$/;

export const shellQuote = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;

export const selectLauncher = ({ launcher }: LauncherOptions): Launcher =>
  launcher ?? (process.env.SLURM_JOB_ID ? 'slurm' : 'ssh');

/** Whether a slot runs as a child of this process. This host needs no ssh, unless the user asked for a launcher. */
export function isChildProcess(
  { host, launchCommand }: WorkerSlot,
  options: Pick<CoordinatorOptions, 'local' | 'launcher'>,
) {
  if (options.local || host === undefined) return true;
  return !launchCommand && !options.launcher && ['', 'localhost', '127.0.0.1'].includes(host);
}

function plainHost(host: string, launcher: string): string {
  if (/^\w[\w.@:-]*$/.test(host)) return host;
  throw new InputError(`"${host}" is not a host name that ${launcher} can be given.`);
}

/** Quotes a value for a shell that is already inside `quote`, if any. */
function quoteInside(quote: string | undefined, value: string): string {
  if (quote === '"') return value.replace(/[$`"\\]/g, String.raw`\$&`);
  return quote ? value.replaceAll("'", String.raw`'\''`) : shellQuote(value);
}

/** Fills in the words that a remote shell will read, keeping track of the quotes that the template opens. */
function fillForShell(words: string[], values: Record<string, string>, worker: string[]): string[] {
  let quote: string | undefined;
  const fill = (token: string): string => {
    if (token === '%c') return worker.map((word) => quoteInside(quote, word)).join(quote ? `${quote} ${quote}` : ' ');
    if (token !== '%q' && token.startsWith('%')) return quoteInside(quote, values[token]);
    const mark = values[token] ?? token;
    if (!quote || quote === mark) quote = quote ? undefined : mark;
    return mark;
  };
  // Word by word, so that a wrapper that runs them without a shell also works, as long as they need no quotes.
  return words.flatMap((word) =>
    word === '%c' && !quote ? worker.map(shellQuote) : [word.replace(/%[chndq]|['"]/g, fill)],
  );
}

/**
 * As in Equalizer, a template is split at spaces and run directly. A program whose name ends in "sh" (ssh, rsh, oarsh,
 * launch.sh) is taken to hand the words after the host to a shell.
 */
function fromTemplate(slot: WorkerSlot, template: string, worker: string[]): string[] {
  const words = template.trim().split(/\s+/);
  if (!template.includes('%c')) words.push('%c');
  const host = slot.host || '127.0.0.1';
  if (host.startsWith('-')) throw new InputError(`The launch command would take the host "${host}" for an option.`);
  const values = { '%h': host, '%n': slot.name, '%d': process.cwd(), '%q': slot.launchQuote ?? "'" };
  const fillDirectly = (word: string): string[] =>
    word === '%c' ? worker : [word.replace(/%[hnd]/g, (token) => values[token as '%h']).replaceAll('%q', '')];

  const workerAt = words.findIndex((word) => word.includes('%c'));
  const shellAt = words.slice(0, workerAt).findIndex((word) => basename(word).endsWith('sh'));
  if (shellAt < 0) return words.flatMap(fillDirectly);
  const hostAt = words.slice(0, workerAt).findIndex((word) => word.includes('%h'));
  const remoteAt = Math.max(shellAt, hostAt) + 1;
  return [...words.slice(0, remoteAt).flatMap(fillDirectly), ...fillForShell(words.slice(remoteAt), values, worker)];
}

/** Runs `sortlast worker` with these arguments on a slot's host. Nothing, if someone else has to. */
export function buildRemoteCommand(
  slot: WorkerSlot,
  args: string[],
  options: LauncherOptions,
): LaunchCommand | undefined {
  const launcher = selectLauncher(options);
  if (launcher === 'manual') return undefined;
  const settings = Object.entries(process.env).filter(([name]) => FORWARDED.test(name));
  const env = settings.length > 0 ? ['env', ...settings.map(([name, value]) => `${name}=${value}`)] : [];
  const worker = [...env, ...(options.workerCommand ?? WORKER_COMMAND), ...args];
  if (slot.launchCommand) return { words: fromTemplate(slot, slot.launchCommand, worker) };

  const host = slot.host || '127.0.0.1';
  if (launcher === 'ssh') {
    const unattended = ['-n', '-T', '-o', 'BatchMode=yes', '-o', 'ConnectTimeout=20'];
    return { words: ['ssh', ...unattended, '--', host, worker.map(shellQuote).join(' ')] };
  }
  if (launcher === 'mpirun') {
    return { words: ['mpirun', '-n', '1', '-host', plainHost(host, 'mpirun'), '-bind-to', 'none', ...worker] };
  }
  // A step for each worker, so that one can die and be started again without the others.
  const step = ['--nodes=1', '--ntasks=1', `--nodelist=${plainHost(host, 'srun')}`, '--cpu-bind=none', '--mpi=none'];
  const shares = Object.keys(process.env).filter((name) => SLURM_SHARES.test(name));
  return {
    words: ['srun', ...step, '--export=ALL', '--input=none', ...worker],
    env: { ...Object.fromEntries(shares.map((name) => [name, undefined])), SLURM_OVERLAP: '1' },
  };
}
