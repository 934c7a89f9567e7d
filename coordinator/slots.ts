// Finds the GPUs that a run without a config gets: this host's, those of named hosts, or those of a Slurm allocation.
import { setMaxListeners } from 'node:events';
import { listCards } from '../common/cards.ts';
import { InputError } from '../common/errors.ts';
import type { WorkerSlot } from '../common/plan.ts';
import { CARDS_PREFIX } from '../proto/join-info.ts';
import type { SlotOptions } from './contract.ts';
import { buildRemoteCommand, isChildProcess, selectLauncher } from './launch-command.ts';
import { LaunchedProcess } from './launched-process.ts';
import { listAllocatedHosts } from './slurm.ts';

/** How long to wait for workers that are started by hand. People and batch queues take longer than a launcher. */
const MANUAL_TIMEOUT_MS = 15 * 60_000;
const PROBE_TIMEOUT_S = 45;
/** A launcher may put a label before each line. */
const CARDS_LINE = new RegExp(`${CARDS_PREFIX} (\\d{1,3})$`);

const countLocalCards = async (): Promise<number> => (await listCards()).cards.length;

/** Asks a host through its launcher. One that does not answer counts as having no cards, with a warning. */
async function countCards(host: string, options: SlotOptions): Promise<number> {
  const slot = { name: host, host };
  if (isChildProcess(slot, options)) return countLocalCards();
  const command = buildRemoteCommand(slot, ['--count-cards'], options);
  if (!command) return 0;
  let count: number | undefined;
  const probe = new LaunchedProcess(command, host, (line) => {
    const found = CARDS_LINE.exec(line);
    if (found) count = Number(found[1]);
    return found !== null;
  });
  const giveUp = () => void probe.end(false);
  let seconds = 0;
  const timer = setInterval(() => !probe.queued && ++seconds === PROBE_TIMEOUT_S && giveUp(), 1000);
  options.signal?.addEventListener('abort', giveUp);
  const failure = await probe.ended;
  clearInterval(timer);
  options.signal?.removeEventListener('abort', giveUp);
  await probe.end(false);
  if (count === undefined && !options.signal?.aborted) {
    const cause = seconds >= PROBE_TIMEOUT_S ? 'did not answer in time' : (failure ?? 'printed no count');
    const summary = `The cards of ${host} could not be counted, so it gets one worker: the launch command ${cause}.`;
    options.onEvent?.({ kind: 'warning', message: `${summary}\n${probe.describe()}` });
  }
  return count ?? 0;
}

/** A slot for each card, or one on a host that has none, where the worker draws in software. */
async function probeSlots(host: string, options: SlotOptions): Promise<WorkerSlot[]> {
  const count = await countCards(host, options);
  if (count <= 1) return [{ name: host, host }];
  return Array.from({ length: count }, (_, device) => ({ name: `${host}/${device}`, host, device }));
}

function assignRoundRobin(hosts: string[], workers: number): WorkerSlot[] {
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
    if (selectLauncher(options) === 'slurm' && (launcher || workers === undefined)) hosts = listAllocatedHosts();
    else if (launcher) hosts = ['localhost'];
    else return numbered(workers ?? Math.max(1, await countLocalCards()));
  }
  if (workers !== undefined) return assignRoundRobin(hosts, workers);
  // Each host's probe listens to the signal, and Node would print a warning at the eleventh listener.
  if (signal) setMaxListeners(0, signal);
  const slots = await Promise.all(hosts.map((host) => probeSlots(host, options)));
  signal?.throwIfAborted();
  return slots.flat();
}
