// The main thread's handle on the GPU thread.
import { MessageChannel, Worker } from 'node:worker_threads';
import { builtFile } from '../common/package-files.ts';
import { GpuError } from '../common/errors.ts';
import { startWithoutMemoryReducer } from '../common/heap-headroom.ts';
import { BufferPool } from '../compositor/buffer-pool.ts';
import { buffersOf, copyDepth } from '../compositor/planes.ts';
import type { OpaqueTile, Tile } from '../compositor/tile.ts';
import { deserializeError } from '../proto/serialized-error.ts';
import type { BlobRef } from '../scene/asset.ts';
import type { GpuDescription } from './card-selection.ts';
import type { DrawDevice } from './executor.ts';
import { keyOfDraw, type GpuDraw, type DrawResult } from './gpu-messages.ts';
import type { FromGpuThread, GpuThreadSettings, ToGpuThread } from './gpu-messages.ts';
import type { Renderer } from '../render/contract.ts';
import { watchForStall } from './watchdog.ts';

export class GpuClient implements DrawDevice {
  /** Resolves when the GPU is open and its common shaders are compiled. It never rejects: see `broken`. */
  readonly opened: Promise<GpuDescription>;
  /** Resolves, to the cause, if the GPU does not open, is lost or hangs. */
  readonly broken: Promise<Error>;
  usage: Renderer['usage'] = { trianglesMax: 0, pagesRead: 0, bricksRead: 0 };
  /** The memory budget in use. */
  memoryMb = 0;
  onBudgetLowered?: () => void;
  onFetch?: (id: number, blob: BlobRef) => void;
  readonly #thread: Worker;
  readonly #recycling = new MessageChannel();
  readonly #occluderPool = new BufferPool();
  readonly #draws = new Map<string, { resolve(result: DrawResult): void; reject(error: Error): void }>();

  constructor(settings: Omit<GpuThreadSettings, 'heartbeat' | 'recycled'>) {
    const heartbeat = new Int32Array(new SharedArrayBuffer(4));
    const recycled = this.#recycling.port2;
    const options = { workerData: { ...settings, heartbeat, recycled }, transferList: [recycled] };
    const thread = startWithoutMemoryReducer(() => new Worker(builtFile('worker/gpu-thread.js'), options));
    this.#thread = thread;
    thread.on('message', (message: FromGpuThread) => this.#onMessage(message));
    this.opened = new Promise((resolve) => {
      thread.on('message', (message: FromGpuThread) => message.kind === 'opened' && resolve(message.description));
    });
    this.broken = new Promise((resolve) => {
      thread.on('message', (message: FromGpuThread) => {
        if (message.kind === 'broken') resolve(deserializeError(message.fault));
      });
      thread.on('error', resolve);
      thread.on('exit', () => resolve(new GpuError('its GPU thread ended.')));
      void this.opened.then(() => watchForStall(heartbeat, () => resolve(new GpuError('its GPU driver hangs.'))));
    });
  }

  post(message: ToGpuThread, transfer: ArrayBuffer[] = []): void {
    this.#thread.postMessage(message, transfer);
  }

  draw(request: GpuDraw, occluder?: OpaqueTile): Promise<DrawResult> {
    // Other tasks and links may still read the occluder, so a copy is transferred.
    const copy = occluder && copyDepth(occluder, this.#occluderPool.allocate);
    this.post({ kind: 'draw', request, occluder: copy }, copy && buffersOf(copy));
    return new Promise((resolve, reject) => this.#draws.set(keyOfDraw(request), { resolve, reject }));
  }

  collect(request: GpuDraw): void {
    this.post({ kind: 'collect', request });
  }

  cancel(): void {
    this.#draws.clear();
    this.post({ kind: 'cancel' });
  }

  recycle(tiles: Tile[]): void {
    const buffers = tiles.flatMap(buffersOf);
    this.#recycling.port1.postMessage(buffers, buffers);
  }

  /** Resolves when the thread has ended, which cannot happen while it is blocked in a driver. */
  async close(): Promise<void> {
    await this.#thread.terminate();
  }

  #onMessage(message: FromGpuThread): void {
    if (message.kind === 'opened' || message.kind === 'budgetLowered') this.memoryMb = message.memoryMb;
    if (message.kind === 'budgetLowered') this.onBudgetLowered?.();
    if (message.kind === 'fetch') this.onFetch?.(message.id, message.blob);
    if (message.kind !== 'drawn' && message.kind !== 'failed') return;
    const draw = this.#draws.get(message.name);
    this.#draws.delete(message.name);
    if (message.kind === 'failed') return draw?.reject(deserializeError(message.fault));
    this.usage = message.usage;
    if (message.spare.length > 0) this.#occluderPool.release(message.spare);
    draw?.resolve(message.result);
  }
}
