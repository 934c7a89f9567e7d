// Keeps a worker drawing when its GPU runs out of memory, as when another process takes some: it drops the device and
// all that is on it, opens a new one with half the budget, and repeats the call.
import { GpuOutOfMemoryError } from '../common/errors.ts';
import type { OpaqueTile } from '../compositor/tile.ts';
import { defaultMemoryMb } from '../render/budget.ts';
import type { DrawJob, Drawn, Renderer } from '../render/contract.ts';
import type { Gpu } from '../render/gpu/open.ts';
import { waitForGpu } from '../render/gpu/wait.ts';

const BUDGET_MB_MIN = 16;
const HANG_CHECK_MS = 2000;

export interface RecoveryOptions {
  /** Default: what suits the GPU. */
  memoryMb?: number;
  reopenGpu(): Promise<Gpu>;
  createRenderer(gpu: Gpu, memoryMb: number): Renderer;
  /** A call has succeeded with this lower budget. */
  onRecovered(memoryMb: number): void;
  /** The device is lost or hangs, whether or not a call is waiting for it. */
  onFailure(error: unknown): void;
}

type RendererCall<T> = (renderer: Renderer) => Promise<T>;

const isOutOfMemory = ({ status }: Gpu): boolean => status.error instanceof GpuOutOfMemoryError;

export class RecoveringRenderer implements Renderer {
  memoryMb: number;
  readonly #options: RecoveryOptions;
  #gpu: Gpu;
  #renderer: Renderer;
  #earlierUsage: Renderer['usage'] = { trianglesMax: 0, pagesRead: 0, bricksRead: 0 };
  /** Failed calls are repeated one at a time, and new calls wait for them. */
  #lastRetry?: Promise<unknown>;
  #pendingCalls = 0;

  constructor(gpu: Gpu, options: RecoveryOptions) {
    this.#options = options;
    this.memoryMb = options.memoryMb ?? Math.max(BUDGET_MB_MIN, defaultMemoryMb(gpu));
    this.#gpu = gpu;
    this.#renderer = this.#createRenderer();
    this.#scheduleHangCheck();
  }

  get usage(): Renderer['usage'] {
    const [earlier, now] = [this.#earlierUsage, this.#renderer.usage];
    return {
      trianglesMax: Math.max(earlier.trianglesMax, now.trianglesMax),
      pagesRead: earlier.pagesRead + now.pagesRead,
      bricksRead: earlier.bricksRead + now.bricksRead,
    };
  }

  draw(job: DrawJob, occluder?: OpaqueTile): Promise<Drawn> {
    return this.#run((renderer) => renderer.draw(job, occluder));
  }

  collect(job: DrawJob): Promise<void> {
    return this.#run((renderer) => renderer.collect(job));
  }

  warmUp(isReversed: boolean): Promise<void> {
    return this.#run((renderer) => renderer.warmUp(isReversed));
  }

  async #run<T>(call: RendererCall<T>): Promise<T> {
    while (this.#lastRetry) await this.#lastRetry;
    const outcome = await this.#attempt(call);
    if (outcome) return outcome.value;
    const retry = Promise.resolve(this.#lastRetry).then(() => this.#retry(call));
    const settled = Promise.allSettled([retry]).then(() => {
      if (this.#lastRetry === settled) this.#lastRetry = undefined;
    });
    this.#lastRetry = settled;
    return retry;
  }

  /** Returns nothing if the GPU ran out of memory, which may surface as any kind of error. */
  async #attempt<T>(call: RendererCall<T>): Promise<{ value: T } | undefined> {
    const gpu = this.#gpu;
    this.#pendingCalls++;
    try {
      const value = await call(this.#renderer);
      return isOutOfMemory(gpu) ? undefined : { value };
    } catch (error) {
      if (error instanceof GpuOutOfMemoryError) gpu.status.error = error;
      if (!isOutOfMemory(gpu)) throw error;
      return undefined;
    } finally {
      this.#pendingCalls--;
    }
  }

  async #retry<T>(call: RendererCall<T>): Promise<T> {
    const budgetBefore = this.memoryMb;
    for (;;) {
      if (isOutOfMemory(this.#gpu)) await this.#halveBudget();
      const outcome = await this.#attempt(call);
      if (!outcome) continue;
      if (this.memoryMb < budgetBefore) this.#options.onRecovered(this.memoryMb);
      return outcome.value;
    }
  }

  async #halveBudget(): Promise<void> {
    if (this.memoryMb <= BUDGET_MB_MIN) {
      throw new GpuOutOfMemoryError(
        `its GPU is out of memory even with --memory ${this.memoryMb}. ` +
          'See what else runs on that card, or draw a smaller picture.',
      );
    }
    this.#gpu.device.destroy();
    this.#gpu = await this.#options.reopenGpu();
    this.memoryMb = Math.max(BUDGET_MB_MIN, Math.floor(this.memoryMb / 2));
    this.#earlierUsage = this.usage;
    this.#renderer = this.#createRenderer();
  }

  #createRenderer(): Renderer {
    const gpu = this.#gpu;
    void gpu.device.lost.then(() => this.#reportFailure(gpu));
    return this.#options.createRenderer(gpu, this.memoryMb);
  }

  #reportFailure(gpu: Gpu): void {
    if (!isOutOfMemory(gpu)) this.#options.onFailure(gpu.status.error);
  }

  /** A custom renderer waits for the GPU in its own way, with no deadline, so a wait of ours runs beside long calls. */
  #scheduleHangCheck(): void {
    const check = async (): Promise<void> => {
      const gpu = this.#gpu;
      if (this.#pendingCalls > 0 && !gpu.status.error) {
        await waitForGpu(gpu, gpu.device.queue.onSubmittedWorkDone()).catch(() => this.#reportFailure(gpu));
      }
      this.#scheduleHangCheck();
    };
    setTimeout(() => void check(), HANG_CHECK_MS).unref();
  }
}
