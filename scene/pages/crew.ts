import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import type { Tinypool } from 'tinypool';
import { builtFile } from '../../common/package-files.ts';
import { Recycled } from './column.ts';
import { runJob, type Inputs, type Outputs } from './jobs.ts';

/** Each takes some 70 MB, and more could not be kept busy by the one thread that feeds them. */
const THREADS_MAX = 4;
/** Less work than this, in primitives to be paginated, is done before threads would be under way. */
const THREADED_WORK = 1_500_000;
/** The workers of a cluster start while its scene is built, and with few cores they leave none to spare for a while. */
const THREADED_WORK_WITH_FEW_CORES = 6_000_000;

/** Runs jobs, several at once for a large model, and finishes them in order so that every build is the same. */
export class Crew {
  readonly #pool: Tinypool | undefined;
  readonly #width: number;
  readonly #rows = new Recycled();
  readonly #running: Promise<() => void>[] = [];

  static async hire(work: number): Promise<Crew> {
    const threads = Math.min(THREADS_MAX, availableParallelism());
    const least = threads < THREADS_MAX ? THREADED_WORK_WITH_FEW_CORES : THREADED_WORK;
    if (work < least || threads < 2) return new Crew(undefined, 1);
    const { Tinypool } = await import('tinypool');
    const filename = builtFile('scene/pages/job-thread.js').href;
    return new Crew(new Tinypool({ filename, minThreads: threads, maxThreads: threads, execArgv: [] }), 2 * threads);
  }

  private constructor(pool: Tinypool | undefined, width: number) {
    this.#pool = pool;
    this.#width = width;
  }

  /** An array to fill for the next job. Jobs on this thread take turns, so they can all use one. */
  words(length: number): Int32Array {
    return this.#pool ? new Int32Array(length) : this.#rows.take(length);
  }

  /** Resolves once there is room for another job. The buffers in `given` may be taken from the caller. */
  async start<Kind extends keyof Inputs>(
    kind: Kind,
    input: Inputs[Kind],
    given: ArrayBufferView[],
    finish: (result: Outputs[Kind]) => void,
  ): Promise<void> {
    const job = { kind, input };
    const transferList = given.map((view) => view.buffer);
    const result: Promise<Outputs[Kind]> =
      this.#pool?.run(job, { transferList: transferList as never }) ?? setImmediate(job).then(runJob);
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

  async dismiss(): Promise<void> {
    await this.#pool?.destroy();
  }
}
