// Hands messages to the process's cipher thread. Results come back in the order of the calls.
import { Worker } from 'node:worker_threads';
import { getOrInsert } from '../common/collections.ts';
import { builtFile } from '../common/package-files.ts';

export interface CipherJob {
  key: Uint8Array;
  nonce: Uint8Array;
  /** Authenticated, but not encrypted. */
  associatedData: Uint8Array;
  /** With a tag the inputs are decrypted and checked against it. Without one they are encrypted. */
  tag?: Uint8Array;
  inputs: readonly Uint8Array[];
}

export interface CipherResult extends Pick<CipherJob, 'inputs'> {
  /** Absent if the tag is wrong. */
  outputs?: Uint8Array[];
  tag: Uint8Array;
}

/** Inputs cross to the thread in buffers that come back and are reused, which spares the page faults of new memory. */
const POOLED_BYTES_MAX = 64 * 2 ** 20;
const pool = new Map<number, ArrayBuffer[]>();
let pooledBytes = 0;

const pending: ((result: CipherResult) => void)[] = [];
let thread: Worker | undefined;

function copyToPooledBuffer(part: Uint8Array): Uint8Array {
  const size = 2 ** (32 - Math.clz32(Math.max(part.length, 256) - 1));
  const buffer = pool.get(size)?.pop();
  if (buffer) pooledBytes -= size;
  const copy = new Uint8Array(buffer ?? new ArrayBuffer(size), 0, part.length);
  copy.set(part);
  return copy;
}

function onResult(result: CipherResult): void {
  for (const { buffer } of result.inputs) {
    if (pooledBytes + buffer.byteLength > POOLED_BYTES_MAX) continue;
    pooledBytes += buffer.byteLength;
    getOrInsert(pool, buffer.byteLength, () => []).push(buffer as ArrayBuffer);
  }
  const callBack = pending.shift();
  if (pending.length === 0) thread?.unref();
  callBack?.(result);
}

/** The inputs are copied before it returns. The thread starts on first use, so a run on one host has none. */
export function runCipher(job: CipherJob, callBack: (result: CipherResult) => void): void {
  thread ??= new Worker(builtFile('proto/cipher-thread.js'), { execArgv: [] }).on('message', onResult);
  if (pending.push(callBack) === 1) thread.ref();
  const inputs = job.inputs.map(copyToPooledBuffer);
  thread.postMessage(
    { ...job, inputs },
    inputs.map(({ buffer }) => buffer as ArrayBuffer),
  );
}
