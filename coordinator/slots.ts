// Finds the GPUs that a run without a config gets: this host's, those of named hosts, or those of an allocation.
import { execFile } from 'node:child_process';
import { setMaxListeners } from 'node:events';
import { promisify } from 'node:util';
import { listCards } from '../common/cards.ts';
import { ClusterError, InputError, messageOf } from '../common/errors.ts';
import type { WorkerSlot } from '../common/plan.ts';
import { CARDS_PREFIX } from '../proto/join-info.ts';
import type { SlotOptions } from './contract.ts';
import { isChildProcess, selectLauncher, buildRemoteCommand } from './launch-command.ts';
import { LaunchedProcess } from './launched-process.ts';
import { LAUNCH_TIMEOUT_MS } from './membership.ts';

/** People and batch queues take longer than a launcher. */
const MANUAL_TIMEOUT_MS = 15 * 60_000;

async function allocatedHosts(): Promise<string[]> {
  const list = process.env.SLURM_JOB_NODELIST;
  if (!list) throw new InputError('This is not inside a Slurm allocation. Use sbatch or salloc, or name the hosts.');
  const { stdout } = await promisify(execFile)('scontrol', ['show', 'hostnames', list]).catch((error: unknown) => {
    throw new ClusterError(`Slurm did not list the hosts of this allocation: ${messageOf(error)}`);
  });
  return stdout.split('\n').filter(Boolean);
}

/** A host that does not answer counts as having none. Its worker then fails too, and is reported with the reason. */
async function countCards(host: string, options: SlotOptions): Promise<number> {
  const slot = { name: host, host };
  if (isChildProcess(slot, options)) return (await listCards()).length;
  const command = buildRemoteCommand(slot, ['--count-cards'], options);
  if (!command) return 0;
  let count = 0;
  const probe = new LaunchedProcess(command, host, (line) => {
    const found = new RegExp(`${CARDS_PREFIX} (\\d{1,3})$`).exec(line);
    if (found) count = Number(found[1]);
    return found !== null;
  });
  const giveUp = () => void probe.end(false);
  const timer = setTimeout(giveUp, LAUNCH_TIMEOUT_MS / 2);
  options.signal?.addEventListener('abort', giveUp);
  await probe.ended;
  clearTimeout(timer);
  options.signal?.removeEventListener('abort', giveUp);
  await probe.end(false);
  return count;
}

/** A worker for each card, and one on a host that has none, where it draws in software. */
async function slotsOfHost(host: string, options: SlotOptions): Promise<WorkerSlot[]> {
  const count = await countCards(host, options);
  if (count <= 1) return [{ name: host, host }];
  return Array.from({ length: count }, (_, device) => ({ name: `${host}/${device}`, host, device }));
}

function dealtSlots(hosts: string[], workers: number): WorkerSlot[] {
  return Array.from({ length: workers }, (_, index) => {
    const host = hosts[index % hosts.length];
    return { name: workers > hosts.length ? `${host}/${Math.floor(index / hosts.length)}` : host, host };
  });
}

export async function findSlots(options: SlotOptions = {}): Promise<WorkerSlot[]> {
  const { workers, launcher, signal } = options;
  signal?.throwIfAborted();
  const numbered = (count: number) => Array.from({ length: count }, (_, index) => ({ name: `worker${index}` }));
  let hosts = [...new Set(options.hosts)];
  if (hosts.includes('')) throw new InputError('The list of hosts has an empty name in it.');
  if (hosts.length === 0) {
    if (launcher === 'manual') {
      return numbered(workers ?? 1).map((slot) => ({ ...slot, host: '', launchTimeoutMs: MANUAL_TIMEOUT_MS }));
    }
    if (selectLauncher(options) === 'slurm' && (launcher || workers === undefined)) hosts = await allocatedHosts();
    else if (launcher) hosts = ['localhost'];
    else return numbered(workers ?? Math.max(1, (await listCards()).length));
  }
  if (workers !== undefined) return dealtSlots(hosts, workers);
  // Each host's probe listens to the signal, and Node prints a warning at the eleventh.
  if (signal) setMaxListeners(0, signal);
  const slots = await Promise.all(hosts.map((host) => slotsOfHost(host, options)));
  signal?.throwIfAborted();
  return slots.flat();
}
