// The entry point of the thread that has the GPU. Drivers may block it for a whole draw, so it has no socket.
import { parentPort, workerData } from 'node:worker_threads';
import { GpuError } from '../common/errors.ts';
import type { Tile } from '../compositor/tile.ts';
import { deserializeError, serializeError } from '../proto/serialized-error.ts';
import type { BlobSource } from '../scene/asset.ts';
import { cachedBlobs } from '../scene/cache/copies.ts';
import { withCustomRenderers } from '../render/custom/index.ts';
import { DrawQueue } from './draw-queue.ts';
import type { FromGpuThread, GpuThreadSettings, ToGpuThread } from './gpu-messages.ts';
import { openGpu } from '../render/gpu/open.ts';
import { createRenderer } from '../render/renderer.ts';
import { SceneReplica } from './scene-replica.ts';

const PULSE_MS = 1000;

const settings: GpuThreadSettings = workerData;
const fetches = new Map<number, { resolve(bytes: Uint8Array): void; reject(error: Error): void }>();
let fetchCount = 0;

const post = (message: FromGpuThread, transfer: ArrayBuffer[] = []): void => parentPort?.postMessage(message, transfer);
const giveUp = (error: unknown): void => post({ kind: 'broken', fault: serializeError(error) });

const coordinator: BlobSource = {
  read: (blob) =>
    new Promise((resolve, reject) => {
      fetches.set(++fetchCount, { resolve, reject });
      post({ kind: 'fetch', id: fetchCount, blob });
    }),
};

function takeBlob({ id, bytes, fault }: Extract<ToGpuThread, { kind: 'blob' }>): void {
  if (fault) fetches.get(id)?.reject(deserializeError(fault));
  else fetches.get(id)?.resolve(bytes ?? new Uint8Array());
  fetches.delete(id);
}

/** An empty plane may be one constant that all tiles share, so it stays. */
function buffersOf(tile: Tile): ArrayBuffer[] {
  const planes = Object.values(tile).filter((value) => ArrayBuffer.isView(value) && value.byteLength > 0);
  return [...new Set(planes.map(({ buffer }) => buffer))];
}

async function serve(): Promise<void> {
  const gpu = await openGpu();
  void gpu.device.lost.then(({ message }) => giveUp(new GpuError(`its GPU was lost (${message}).`)));
  const blobs = cachedBlobs(settings.cacheFolder, coordinator);
  const renderer = withCustomRenderers(createRenderer(gpu, { memoryMb: settings.memoryMb, blobs }), gpu);
  const scene = new SceneReplica();
  const queue = new DrawQueue(renderer, scene, {
    drawn: (name, result) =>
      post({ kind: 'drawn', name, result, usage: { ...renderer.usage } }, buffersOf(result.tile)),
    failed: (name, error) => post({ kind: 'failed', name, fault: serializeError(error) }),
  });
  await renderer.warmUp();
  post({ kind: 'opened', adapter: gpu.name, software: gpu.software });
  parentPort?.on('message', (message: ToGpuThread) => {
    if (message.kind === 'scene') scene.update(message.update);
    else if (message.kind === 'draw') queue.draw(message.order, message.occluder);
    else if (message.kind === 'collect') queue.collect(message.order);
    else if (message.kind === 'cancel') queue.cancel();
    else takeBlob(message);
  });
}

setInterval(() => Atomics.add(settings.pulse, 0, 1), PULSE_MS);
await serve().catch(giveUp);
