import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import type { Tinypool } from 'tinypool';
import { runJob, type Job } from './jobs.ts';
import type { Paginated } from './paginate.ts';

/** With fewer, starting threads and compiling the code on each costs more than they save. */
const THREADED_PRIMITIVES = 1_500_000;
/** Each takes some 60 MB, and more could not be kept busy by the one thread that feeds them. */
const THREADS_MAX = 4;

/** Runs jobs, several at once for a large model, and finishes them in order so that every build is the same. */
export class Crew {
  readonly #pool: Tinypool | undefined;
  readonly #width: number;
  readonly #running: Promise<() => void>[] = [];

  static async hire(primitives: number): Promise<Crew> {
    const threads = Math.min(THREADS_MAX, availableParallelism());
    if (primitives < THREADED_PRIMITIVES || threads < 2) return new Crew(undefined, 1);
    const { Tinypool } = await import('tinypool');
    const filename = new URL('job-thread.js', import.meta.url).href;
    return new Crew(new Tinypool({ filename, minThreads: threads, maxThreads: threads, execArgv: [] }), 2 * threads);
  }

  private constructor(pool: Tinypool | undefined, width: number) {
    this.#pool = pool;
    this.#width = width;
  }

  /** Resolves once there is room for another job. The buffers in `given` may be taken from the caller. */
  async start(job: Job, given: ArrayBufferView[], finish: (result: Paginated) => void): Promise<void> {
    const transferList = given.map((view) => view.buffer);
    const result: Promise<Paginated> =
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
