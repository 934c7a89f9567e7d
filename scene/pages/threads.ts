import { setImmediate } from 'node:timers/promises';
import type { Tinypool } from 'tinypool';
import { builtFile } from '../../common/package-files.ts';
import { ReusableBuffer } from './column.ts';
import { runPageTask, type PageTaskInputs, type PageTaskOutputs } from './tasks.ts';

/** Less work than this, in primitives to be paginated, is done before threads would be under way. */
const THREADED_WORK = 1_500_000;
/** A meshlet's workers start while its scene is built, and with few cores they leave none to spare for a while. */
const THREADED_WORK_WITH_FEW_CORES = 6_000_000;
const FEW_CORES = 3;
/** Each further thread needs this much work to repay its start. */
const WORK_PER_THREAD = 375_000;

/** Runs tasks, several at once for a large model, and finishes them in order so that every build is the same. */
export class PageThreads {
  readonly #pool: Tinypool | undefined;
  readonly #runningMax: number;
  readonly #rows = new ReusableBuffer();
  /** For each task, in order: the function that takes its result. */
  readonly #running: Promise<() => void>[] = [];

  /** `work` counts primitives to be paginated. */
  static async create(work: number, threadsMax: number): Promise<PageThreads> {
    const threads = Math.min(threadsMax, Math.floor(work / WORK_PER_THREAD));
    const least = threadsMax <= FEW_CORES ? THREADED_WORK_WITH_FEW_CORES : THREADED_WORK;
    if (work < least || threads < 2) return new PageThreads(undefined, 1);
    const { Tinypool } = await import('tinypool');
    const filename = builtFile('scene/pages/task-thread.js').href;
    return new PageThreads(
      new Tinypool({ filename, minThreads: threads, maxThreads: threads, execArgv: [] }),
      2 * threads,
    );
  }

  private constructor(pool: Tinypool | undefined, runningMax: number) {
    this.#pool = pool;
    this.#runningMax = runningMax;
  }

  /** An array to fill for the next task. Without a pool they run one at a time, so they can share one array. */
  allocate(length: number): Int32Array {
    return this.#pool ? new Int32Array(length) : this.#rows.take(length);
  }

  /** Resolves once there is room for another task. The buffers in `transferred` may be moved to another thread. */
  async start<Kind extends keyof PageTaskInputs>(
    kind: Kind,
    input: PageTaskInputs[Kind],
    transferred: ArrayBufferView[],
    finish: (result: PageTaskOutputs[Kind]) => void,
  ): Promise<void> {
    const task = { kind, input };
    const transferList = transferred.map((view) => view.buffer);
    const result: Promise<PageTaskOutputs[Kind]> =
      this.#pool?.run(task, { transferList: transferList as never }) ?? setImmediate(task).then(runPageTask);
    const running = result.then((done) => () => finish(done));
    // A failure is thrown when it is the task's turn to finish, unless an earlier one has ended the build by then.
    running.catch(() => undefined);
    this.#running.push(running);
    await this.finishUntil(() => this.#running.length < this.#runningMax);
  }

  /** Finishes tasks until a condition holds, or all of them. */
  async finishUntil(isEnough: () => boolean = () => false): Promise<void> {
    while (this.#running.length > 0 && !isEnough()) (await this.#running.shift())?.();
  }

  async close(): Promise<void> {
    await this.#pool?.destroy();
  }
}
