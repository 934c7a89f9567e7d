// Starts a process for each slot, matches it to the worker that then says hello, and ends it.
import { ClusterError } from '../common/errors.ts';
import type { WorkerSlot } from '../common/plan.ts';
import { encodeJoinInfo, KEY_PREFIX, type JoinInfo } from '../proto/join-info.ts';
import type { CoordinatorOptions } from './contract.ts';
import type { WorkerListener } from './worker-listener.ts';
import { isChildProcess, buildRemoteCommand, WORKER_COMMAND, type LaunchCommand } from './launch-command.ts';
import { LaunchedProcess } from './launched-process.ts';
import { allowedCores, pinCommand, shareOfCores } from './pin.ts';

/** A launcher may put a label before each line. */
const KEY_LINE = new RegExp(`${KEY_PREFIX} (\\S{40})$`);

interface Launch {
  id: number;
  process: LaunchedProcess;
  child: boolean;
}

const workerArguments = (joinInfo: JoinInfo): string[] => ['--join-info', encodeJoinInfo(joinInfo)];

const rankAmong = (onHost: WorkerSlot[], slot: WorkerSlot) => ({
  localRank: Math.max(0, onHost.indexOf(slot)),
  localCount: onHost.length,
});

export class ProcessLauncher {
  readonly #options: CoordinatorOptions;
  readonly #listener: WorkerListener;
  readonly #onEnd: (worker: number, cause: Error) => void;
  readonly #running = new Map<number, Launch>();
  readonly #ending = new Set<Promise<void>>();
  #count = 0;

  constructor(options: CoordinatorOptions, listener: WorkerListener, onEnd: (worker: number, cause: Error) => void) {
    this.#options = options;
    this.#listener = listener;
    this.#onEnd = onEnd;
  }

  /** Returns false for a slot whose worker someone else has to start. */
  start(worker: number, slots: readonly WorkerSlot[]): boolean {
    const id = ++this.#count;
    const slot = slots[worker];
    const child = isChildProcess(slot, this.#options);
    const command = child ? this.#childCommand(id, slot, slots) : this.#remoteCommand(id, slot, slots);
    if (!command) return false;
    let keyPrinted = false;
    const process = new LaunchedProcess(command, child ? undefined : slot.host, (line) => {
      const key = keyPrinted ? undefined : KEY_LINE.exec(line)?.[1];
      if (key) this.#listener.allowKey(key);
      keyPrinted ||= key !== undefined;
      return key !== undefined;
    });
    this.#running.set(worker, { id, process, child });
    void process.ended.then((failure) => {
      // A launch command may leave its worker running in the background. The link then tells when that has gone.
      if (this.#running.get(worker)?.id !== id || (!failure && keyPrinted && !child)) return;
      this.#onEnd(worker, new ClusterError(`${child ? 'it' : 'its launch command'} ${failure ?? 'exited'}.`));
    });
    return true;
  }

  findWorker(launchId: number): number | undefined {
    return [...this.#running].find(([, { id }]) => id === launchId)?.[0];
  }

  isChildProcess(worker: number): boolean {
    return this.#running.get(worker)?.child ?? false;
  }

  /** The workers whose launch is waiting for its turn to log in. */
  queuedWorkers(): number[] {
    return [...this.#running].filter(([, { process }]) => process.queued).map(([worker]) => worker);
  }

  /** Returns its host and command, for a report, and with `lastWords` what it last printed. */
  end(worker: number, { toldToStop, lastWords }: { toldToStop: boolean; lastWords: boolean }): string {
    const launch = this.#running.get(worker);
    if (!launch) return '';
    this.#running.delete(worker);
    const ending = launch.process.end(toldToStop).then(() => void this.#ending.delete(ending));
    this.#ending.add(ending);
    return launch.process.describe({ lastWords });
  }

  async allEnded(): Promise<void> {
    await Promise.all(this.#ending);
  }

  #childCommand(launch: number, slot: WorkerSlot, slots: readonly WorkerSlot[]): LaunchCommand {
    const { local, memoryMb, pin } = this.#options;
    const children = slots.filter((other) => !other.idle && isChildProcess(other, this.#options));
    const rank = rankAmong(children, slot);
    const { localEndpoint, socketFolder } = this.#listener;
    const parent = { cacheFolder: this.#options.jobs.local.folder, socketFolder };
    const device = local ? undefined : slot.device;
    const words = [
      ...WORKER_COMMAND,
      ...workerArguments({ ...localEndpoint, ...rank, launch, parent, device, memoryMb }),
    ];
    return pin ? pinCommand(words, shareOfCores(allowedCores(), rank.localRank, rank.localCount)) : { words };
  }

  #remoteCommand(launch: number, slot: WorkerSlot, slots: readonly WorkerSlot[]): LaunchCommand | undefined {
    const endpoint = this.#listener.networkEndpoint;
    if (!endpoint) throw new ClusterError(`A cluster that was started on one host cannot grow to ${slot.host}.`);
    const onHost = slots.filter(({ idle, host }) => !idle && host === slot.host);
    const { memoryMb } = this.#options;
    const joinInfo = { ...endpoint, ...rankAmong(onHost, slot), launch, device: slot.device, memoryMb };
    return buildRemoteCommand(slot, workerArguments(joinInfo), this.#options);
  }
}
