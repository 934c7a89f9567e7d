// The entry point of the thread that has the GPU. Drivers may block it for a whole draw, so it has no socket.
import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { keepHeapHeadroom } from '../common/heap-headroom.ts';
import { buffersOf } from '../compositor/planes.ts';
import { deserializeError, serializeError } from '../proto/serialized-error.ts';
import type { BlobSource } from '../scene/asset.ts';
import { cachedBlobs } from '../scene/cache/copies.ts';
import { withCustomRenderers } from '../render/custom/index.ts';
import { openSelectedGpu } from './card-selection.ts';
import { DrawQueue } from './draw-queue.ts';
import type { FromGpuThread, GpuThreadSettings, ToGpuThread } from './gpu-messages.ts';
import { createRenderer } from '../render/renderer.ts';
import { RecoveringRenderer } from './recovering-renderer.ts';
import { SceneReplica } from './scene-replica.ts';

const HEARTBEAT_MS = 1000;

const settings: GpuThreadSettings = workerData;
const fetches = new Map<number, { resolve(bytes: Uint8Array): void; reject(error: Error): void }>();
let fetchCount = 0;

const post = (message: FromGpuThread, transfer: ArrayBuffer[] = []): void => parentPort?.postMessage(message, transfer);
const reportFailure = (error: unknown): void => post({ kind: 'broken', fault: serializeError(error) });

const coordinator: BlobSource = {
  read: (blob) =>
    new Promise((resolve, reject) => {
      fetches.set(++fetchCount, { resolve, reject });
      post({ kind: 'fetch', id: fetchCount, blob });
    }),
};

function onBlob({ id, bytes, fault }: Extract<ToGpuThread, { kind: 'blob' }>): void {
  if (fault) fetches.get(id)?.reject(deserializeError(fault));
  else fetches.get(id)?.resolve(bytes ?? new Uint8Array());
  fetches.delete(id);
}

async function serve(): Promise<void> {
  const { gpu, description } = await openSelectedGpu(settings.card);
  const blobs = cachedBlobs(settings.cacheFolder, coordinator);
  const renderer = new RecoveringRenderer(gpu, {
    memoryMb: settings.memoryMb,
    reopenGpu: async () => (await openSelectedGpu(settings.card)).gpu,
    createRenderer: (opened, memoryMb) => withCustomRenderers(createRenderer(opened, { memoryMb, blobs }), opened),
    onRecovered: (memoryMb) => post({ kind: 'budgetLowered', memoryMb }),
    onFailure: reportFailure,
  });
  const scene = new SceneReplica();
  const queue = new DrawQueue(renderer, scene, {
    drawn(name, result, occluder) {
      keepHeapHeadroom();
      // V8 runs a full collection when a thread's buffers swing by 64 MB. So old ones are taken back only now, when the
      // GPU's mapped range is gone and the tile is about to go.
      for (let sent; (sent = receiveMessageOnPort(settings.recycled));) queue.pool.release(sent.message);
      const spare = occluder ? buffersOf(occluder) : [];
      post({ kind: 'drawn', name, result, spare, usage: { ...renderer.usage } }, [...buffersOf(result.tile), ...spare]);
    },
    failed: (name, error) => post({ kind: 'failed', name, fault: serializeError(error) }),
  });
  await renderer.warmUp(settings.localRank % 2 === 1);
  post({ kind: 'opened', description, memoryMb: renderer.memoryMb });
  parentPort?.on('message', (message: ToGpuThread) => {
    if (message.kind === 'scene') scene.update(message.update);
    else if (message.kind === 'draw') queue.draw(message.request, message.occluder);
    else if (message.kind === 'collect') queue.collect(message.request);
    else if (message.kind === 'cancel') queue.cancel();
    else onBlob(message);
  });
}

setInterval(() => Atomics.add(settings.heartbeat, 0, 1), HEARTBEAT_MS);
await serve().catch(reportFailure);
