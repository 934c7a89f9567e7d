// The entry point of a `Preparer`'s thread. An error ends the thread, which is how the preparer hears of it.
import { on } from 'node:events';
import { parentPort } from 'node:worker_threads';
import { AssetStore } from '../scene/cache/store.ts';
import type { PrepareRequest } from './preparer.ts';

let store: AssetStore | undefined;

for await (const [preparation] of parentPort ? on(parentPort, 'message') : []) {
  const { cacheFolder, path, array, detail, transient }: PrepareRequest = preparation;
  store ??= new AssetStore(cacheFolder);
  if (!transient) store.release(await store.open(path, { array, detail }));
  parentPort?.postMessage('prepared');
}
