import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import type { Tinypool } from 'tinypool';
import { builtFile } from '../../common/package-files.ts';
import { ReusableBuffer } from './column.ts';
import { runPageTask, type PageTaskInputs, type PageTaskOutputs } from './tasks.ts';

/** Less work than this, in primitives to be paginated, is done before threads would be under way. */
const THREADED_WORK = 1_500_000;
/** A cluster's workers start while its scene is built, and with few cores they leave none to spare for a while. */
const THREADED_WORK_WITH_FEW_CORES = 6_000_000;
const FEW_CORES = 3;
/** Each further thread needs this much work to repay its start. */
const WORK_PER_THREAD = 375_000;

/** Runs jobs, several at once for a large model, and finishes them in order so that every build is the same. */
export class PageThreads {
  readonly #pool: Tinypool | undefined;
  readonly #width: number;
  readonly #rows = new ReusableBuffer();
  readonly #running: Promise<() => void>[] = [];

  /** `work` counts primitives to be paginated. */
  static async create(work: number, threadsMax = availableParallelism()): Promise<PageThreads> {
    const threads = Math.min(threadsMax, Math.floor(work / WORK_PER_THREAD));
    const least = threadsMax <= FEW_CORES ? THREADED_WORK_WITH_FEW_CORES : THREADED_WORK;
    if (work < least || threads < 2) return new PageThreads(undefined, 1);
    const { Tinypool } = await import('tinypool');
    const filename = builtFile('scene/pages/job-thread.js').href;
    return new PageThreads(
      new Tinypool({ filename, minThreads: threads, maxThreads: threads, execArgv: [] }),
      2 * threads,
    );
  }

  private constructor(pool: Tinypool | undefined, width: number) {
    this.#pool = pool;
    this.#width = width;
  }

  /** An array to fill for the next job. Jobs on this thread take turns, so they can all use one. */
  allocate(length: number): Int32Array {
    return this.#pool ? new Int32Array(length) : this.#rows.take(length);
  }

  /** Resolves once there is room for another job. The buffers in `given` may be taken from the caller. */
  async start<Kind extends keyof PageTaskInputs>(
    kind: Kind,
    input: PageTaskInputs[Kind],
    given: ArrayBufferView[],
    finish: (result: PageTaskOutputs[Kind]) => void,
  ): Promise<void> {
    const job = { kind, input };
    const transferList = given.map((view) => view.buffer);
    const result: Promise<PageTaskOutputs[Kind]> =
      this.#pool?.run(job, { transferList: transferList as never }) ?? setImmediate(job).then(runPageTask);
    const running = result.then((done) => () => finish(done));
    // A failure surfaces when the job's turn comes, unless an earlier one has ended the build by then.
    running.catch(() => undefined);
    this.#running.push(running);
    await this.finishUntil(() => this.#running.length < this.#width);
  }

  /** Finishes jobs until a condition holds, or all of them. */
  async finishUntil(isEnough: () => boolean = () => false): Promise<void> {
    while (this.#running.length > 0 && !isEnough()) (await this.#running.shift())?.();
  }

  async close(): Promise<void> {
    await this.#pool?.destroy();
  }
}
