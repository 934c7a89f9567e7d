import { randomUUID } from 'node:crypto';
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { curveKeyPair } from 'zeromq';
import { atExit } from '../common/at-exit.ts';
import { InputError, messageOf, StorageError } from '../common/errors.ts';
import { decodeJoinInfo, encodeJoinInfo } from '../proto/join-info.ts';
import type { WorkerListener } from './worker-listener.ts';

const FILE_BYTES_MAX = 4096;

/** One that a killed run left behind may be replaced, and so may an empty one from `mktemp`. Nothing else may. */
function mayWrite(path: string): boolean {
  try {
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found) return true;
    if (!found.isFile() || found.size > FILE_BYTES_MAX) return false;
    return found.size === 0 || decodeJoinInfo(readFileSync(path, 'utf8'), path).keys !== undefined;
  } catch {
    return false;
  }
}

/** Lets whoever can read the file join. Returns the function that removes it. */
export function writeJoinFile(path: string, hub: WorkerListener, memoryMb: number | undefined): () => void {
  if (!mayWrite(path)) throw new InputError(`${path} is in the way of the join file, and is not one. Name another.`);
  const keys = curveKeyPair();
  hub.allowKey(keys.publicKey);
  const text = `${encodeJoinInfo({ endpoint: '', ...hub.networkEndpoint, keys, memoryMb })}\n`;
  // A new file and a rename: an old one may be open to others, and a worker that waits must never read half.
  const draft = `${path}.${randomUUID()}`;
  try {
    writeFileSync(draft, text, { mode: 0o600, flag: 'wx' });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new StorageError(`Cannot write the join file ${path}: ${messageOf(error)}`);
  }
  const remove = () => rmSync(path, { force: true });
  const forgetExit = atExit(remove);
  return () => {
    forgetExit();
    remove();
  };
}
