// The file of `--join-file`, with the address and the key that a worker needs in order to join by hand.
import { readFileSync, rmSync, statSync } from 'node:fs';
import { curveKeyPair } from 'zeromq';
import { atExit } from '../common/at-exit.ts';
import { InputError } from '../common/errors.ts';
import { writeFileAtomic } from '../common/write.ts';
import { decodeJoinInfo, encodeJoinInfo, type JoinInfo } from '../proto/join-info.ts';
import type { WorkerListener } from './worker-listener.ts';

const FILE_BYTES_MAX = 4096;

/** Only a join file that a killed run left behind, or an empty file as from `mktemp`, may be replaced. */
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
export async function writeJoinFile(
  path: string,
  listener: WorkerListener,
  details: Pick<JoinInfo, 'memoryMb' | 'streams'>,
): Promise<() => void> {
  if (!mayWrite(path)) throw new InputError(`${path} is in the way of the join file, and is not one. Name another.`);
  const keys = curveKeyPair();
  listener.allowKey(keys.publicKey);
  const text = `${encodeJoinInfo({ endpoint: '', ...listener.networkEndpoint, keys, ...details })}\n`;
  await writeFileAtomic(path, text, 0o600);
  const remove = () => rmSync(path, { force: true });
  const forgetExit = atExit(remove);
  return () => {
    forgetExit();
    remove();
  };
}
