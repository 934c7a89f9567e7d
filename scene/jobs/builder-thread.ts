// The entry point of a `LocalBuilder`'s threads.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { MessagePort } from 'node:worker_threads';
import { StorageError } from '../../common/errors.ts';
import type { BlobRef } from '../asset.ts';
import { readFromEntry } from '../cache/blobs.ts';
import type { RankPiece } from '../streams/step-queue.ts';
import { executeJob, type JobEnvironment } from './execute.ts';
import type { JobOrder, JobOutcome } from './job.ts';

/** Smaller steps of progress are not reported. */
const PROGRESS_STEP = 0.05;
/** Garbage is collected each time that jobs have read this much. More often would cost much, as it discards compiled code. */
const BYTES_PER_COLLECTION = 64 << 20;
/** A job that reads this much is long enough to be followed by one every time. */
const LARGE_JOB_BYTES = 16 << 20;

let uncollectedBytes = 0;

export interface ThreadJob extends Omit<JobEnvironment, 'read' | 'fetch' | 'progress'> {
  order: JobOrder;
  port: MessagePort;
  /** Its one word, in shared memory, is set to cancel the job. */
  cancelled: Int32Array;
}

export type FromBuilderThread = { fraction: number } | { id: number; wanted: BlobRef | RankPiece };
export type ToBuilderThread = { id: number; bytes: Uint8Array } | { id: number; error: string };

/** V8 lets the arrays of several jobs pile up before it frees any, so a thread would take more the more pieces it reads. */
function collectGarbage(): void {
  uncollectedBytes = 0;
  setFlagsFromString('--expose-gc');
  runInNewContext('gc()');
}

export default function runJob({ order, port, cancelled, ...environment }: ThreadJob): Promise<JobOutcome> {
  const post = (message: FromBuilderThread): void => port.postMessage(message);
  const waiting = new Map<number, (answer: ToBuilderThread) => void>();
  let [askedCount, reported] = [0, 0];
  port.on('message', (answer: ToBuilderThread) => {
    waiting.get(answer.id)?.(answer);
    waiting.delete(answer.id);
  });

  async function fetch(wanted: BlobRef | RankPiece): Promise<Uint8Array> {
    const id = askedCount++;
    post({ id, wanted });
    const answer = await new Promise<ToBuilderThread>((resolve) => waiting.set(id, resolve));
    if ('error' in answer) throw new StorageError(answer.error);
    return answer.bytes;
  }

  function progress(fraction: number): void {
    if (Atomics.load(cancelled, 0)) throw new StorageError('the job was cancelled');
    if (fraction >= reported + PROGRESS_STEP) post({ fraction: (reported = fraction) });
  }

  const read = async (blob: BlobRef) => (await readFromEntry(environment.folder, blob)) ?? fetch(blob);
  return executeJob(order, { ...environment, read, fetch, progress }).finally(() => {
    uncollectedBytes += order.bytes;
    if (order.bytes >= LARGE_JOB_BYTES || uncollectedBytes >= BYTES_PER_COLLECTION) setImmediate(collectGarbage);
  });
}
