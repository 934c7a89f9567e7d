import { setMaxListeners } from 'node:events';

/** Settles as `work` does, or rejects with the signal's reason as soon as it aborts. The work itself goes on. */
export function abortable<Value>(work: Promise<Value>, signal?: AbortSignal): Promise<Value> {
  if (!signal) return work;
  // Any number of frames may wait on one signal, and Node prints a warning at the eleventh.
  setMaxListeners(0, signal);
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
