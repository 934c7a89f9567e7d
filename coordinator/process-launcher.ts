// The processes of a run: starts one for a slot, knows which it is when it says hello, and sees all of them end.
import { cacheFolder } from '../common/cache-folder.ts';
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

const argumentsOf = (invitation: JoinInfo): string[] => ['--invitation', encodeJoinInfo(invitation)];

export class ProcessLauncher {
  readonly #options: CoordinatorOptions;
  readonly #hub: WorkerListener;
  readonly #onEnd: (worker: number, cause: Error) => void;
  readonly #running = new Map<number, Launch>();
  readonly #ending = new Set<Promise<void>>();
  #count = 0;

  constructor(options: CoordinatorOptions, hub: WorkerListener, onEnd: (worker: number, cause: Error) => void) {
    this.#options = options;
    this.#hub = hub;
    this.#onEnd = onEnd;
  }

  /** Returns false for a slot whose worker someone else has to start. */
  start(worker: number, slots: readonly WorkerSlot[]): boolean {
    const id = ++this.#count;
    const slot = slots[worker];
    const child = isChildProcess(slot, this.#options);
    const command = child ? this.#childCommand(id, slot, slots) : this.#remoteCommand(id, slot, slots);
    if (!command) return false;
    let announced = false;
    const process = new LaunchedProcess(command, child ? undefined : slot.host, (line) => {
      const key = announced ? undefined : KEY_LINE.exec(line)?.[1];
      if (key) this.#hub.allowKey(key);
      announced ||= key !== undefined;
      return key !== undefined;
    });
    this.#running.set(worker, { id, process, child });
    void process.ended.then((failure) => {
      // A launch command may leave its worker running in the background. The link then tells when that has gone.
      if (this.#running.get(worker)?.id !== id || (!failure && announced && !child)) return;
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

  /** Returns what is known of how it was started and what it last said. */
  end(worker: number, toldToStop: boolean): string {
    const launch = this.#running.get(worker);
    if (!launch) return '';
    this.#running.delete(worker);
    const ending = launch.process.end(toldToStop).then(() => void this.#ending.delete(ending));
    this.#ending.add(ending);
    return launch.process.describe();
  }

  async allEnded(): Promise<void> {
    await Promise.all(this.#ending);
  }

  #childCommand(launch: number, slot: WorkerSlot, slots: readonly WorkerSlot[]): LaunchCommand {
    const { local, memoryMb, pin } = this.#options;
    const children = slots.filter((other) => !other.idle && isChildProcess(other, this.#options));
    const turn = Math.max(0, children.indexOf(slot));
    const parent = { cacheFolder: this.#options.cacheFolder ?? cacheFolder(), socketFolder: this.#hub.socketFolder };
    const device = local ? undefined : slot.device;
    const words = [
      ...WORKER_COMMAND,
      ...argumentsOf({ ...this.#hub.localEndpoint, launch, parent, device, localRank: turn, memoryMb }),
    ];
    return pin ? pinCommand(words, shareOfCores(allowedCores(), turn, children.length)) : { words };
  }

  #remoteCommand(launch: number, slot: WorkerSlot, slots: readonly WorkerSlot[]): LaunchCommand | undefined {
    const door = this.#hub.networkEndpoint;
    if (!door) throw new ClusterError(`A cluster that was started on one host cannot grow to ${slot.host}.`);
    const turn = Math.max(0, slots.filter(({ idle, host }) => !idle && host === slot.host).indexOf(slot));
    const invitation = { ...door, launch, device: slot.device, localRank: turn, memoryMb: this.#options.memoryMb };
    return buildRemoteCommand(slot, argumentsOf(invitation), this.#options);
  }
}
