// The entry point of the thread that runs AES-256-GCM, so that the threads which draw and merge do not.
import { createCipheriv, createDecipheriv } from 'node:crypto';
import { parentPort } from 'node:worker_threads';
import type { CipherJob, CipherResult } from './cipher.ts';

/** One pass of the cipher covers all parts. Each output has the length of its input, in a buffer of its own. */
function run({ key, nonce, associatedData, tag, inputs }: CipherJob): CipherResult {
  if (!tag) {
    const cipher = createCipheriv('aes-256-gcm', key, nonce).setAAD(associatedData);
    const outputs = inputs.map((input) => cipher.update(input));
    cipher.final();
    return { inputs, outputs, tag: cipher.getAuthTag() };
  }
  const decipher = createDecipheriv('aes-256-gcm', key, nonce).setAAD(associatedData).setAuthTag(tag);
  const outputs = inputs.map((input) => decipher.update(input));
  try {
    decipher.final();
    return { inputs, outputs, tag };
  } catch {
    return { inputs, tag };
  }
}

parentPort?.on('message', (job: CipherJob) => {
  const result = run(job);
  const views = [...result.inputs, ...(result.outputs ?? [])].filter(({ buffer }) => buffer.byteLength > 0);
  parentPort?.postMessage(
    result,
    views.map(({ buffer }) => buffer as ArrayBuffer),
  );
});
