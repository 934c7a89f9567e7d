// Builds the command that starts a worker on another host. No shell runs here, and whatever a remote shell reads is quoted.
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { builtFile } from '../common/package-files.ts';
import { InputError } from '../common/errors.ts';
import type { WorkerSlot } from '../common/plan.ts';
import type { CoordinatorOptions, Launcher, LauncherOptions } from './contract.ts';
import { buildStepCommand, isInAllocation } from './slurm.ts';

export interface LaunchCommand {
  words: string[];
  /** Changes to this process's environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** It logs in to a server such as sshd, which takes only so many logins at once. */
  logsIn?: boolean;
}

export const WORKER_COMMAND = [process.execPath, fileURLToPath(builtFile('worker/main.js'))];

/** These say where a user without root has put the driver and its libraries, which a remote login would not know. */
const FORWARDED_VARIABLES =
  /^(LD_LIBRARY_PATH|VK_(ADD_)?DRIVER_FILES|VK_ICD_FILENAMES|SORTLAST_(DRIVER|RUNTIME|BACKEND|CACHE_MB))$/;

export const shellQuote = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;

export const selectLauncher = ({ launcher }: LauncherOptions): Launcher =>
  launcher ?? (isInAllocation() ? 'slurm' : 'ssh');

/** Whether a slot runs as a child of this process. This host needs no ssh, unless the user asked for a launcher. */
export function isChildProcess(
  { host, launchCommand }: WorkerSlot,
  options: Pick<CoordinatorOptions, 'local' | 'launcher'>,
) {
  if (options.local || host === undefined) return true;
  return !launchCommand && !options.launcher && ['', 'localhost', '127.0.0.1'].includes(host);
}

function checkHostName(host: string, launcher: string): string {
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
  // The worker's words stay separate arguments, so that a wrapper without a shell works too if they need no quotes.
  return words.flatMap((word) =>
    word === '%c' && !quote ? worker.map(shellQuote) : [word.replace(/%[chndq]|['"]/g, fill)],
  );
}

/**
 * As in Equalizer, a template is split at spaces and run directly. A program whose name ends in "sh" (ssh, rsh, oarsh,
 * launch.sh) is taken to hand the words after the host to a shell.
 */
function fillTemplate(slot: WorkerSlot, template: string, worker: string[]): LaunchCommand {
  const words = template.trim().split(/\s+/);
  if (!template.includes('%c')) words.push('%c');
  const host = slot.host || '127.0.0.1';
  if (host.startsWith('-')) throw new InputError(`The launch command would take the host "${host}" for an option.`);
  const values = { '%h': host, '%n': slot.name, '%d': process.cwd(), '%q': slot.launchQuote ?? "'" };
  const fillDirectly = (word: string): string[] =>
    word === '%c' ? worker : [word.replace(/%[hnd]/g, (token) => values[token as '%h']).replaceAll('%q', '')];

  const workerAt = words.findIndex((word) => word.includes('%c'));
  const shellAt = words.slice(0, workerAt).findIndex((word) => basename(word).endsWith('sh'));
  if (shellAt < 0) return { words: words.flatMap(fillDirectly) };
  const hostAt = words.slice(0, workerAt).findIndex((word) => word.includes('%h'));
  const remoteAt = Math.max(shellAt, hostAt) + 1;
  const local = words.slice(0, remoteAt).flatMap(fillDirectly);
  return { words: [...local, ...fillForShell(words.slice(remoteAt), values, worker)], logsIn: true };
}

/** The command that runs `sortlast worker` with these arguments on a slot's host, unless that is done by hand. */
export function buildRemoteCommand(
  slot: WorkerSlot,
  args: string[],
  options: LauncherOptions,
): LaunchCommand | undefined {
  const launcher = selectLauncher(options);
  if (launcher === 'manual') return undefined;
  const settings = Object.entries(process.env).filter(([name]) => FORWARDED_VARIABLES.test(name));
  const env = settings.length > 0 ? ['env', ...settings.map(([name, value]) => `${name}=${value}`)] : [];
  const worker = [...env, ...(options.workerCommand ?? WORKER_COMMAND), ...args];
  if (slot.launchCommand) return fillTemplate(slot, slot.launchCommand, worker);

  const host = slot.host || '127.0.0.1';
  if (launcher === 'ssh') {
    const unattended = ['-n', '-T', '-o', 'BatchMode=yes', '-o', 'ConnectTimeout=20'];
    return { words: ['ssh', ...unattended, '--', host, worker.map(shellQuote).join(' ')], logsIn: true };
  }
  if (launcher === 'mpirun') {
    return { words: ['mpirun', '-n', '1', '-host', checkHostName(host, 'mpirun'), '-bind-to', 'none', ...worker] };
  }
  return buildStepCommand(checkHostName(host, 'srun'), worker);
}
