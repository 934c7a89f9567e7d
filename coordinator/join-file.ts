import { randomUUID } from 'node:crypto';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { curveKeyPair } from 'zeromq';
import { messageOf, StorageError } from '../common/errors.ts';
import { encodeInvitation } from '../proto/invitation.ts';
import type { Hub } from './hub.ts';

/** Lets whoever can read the file join. Returns the function that removes it. */
export function writeJoinFile(path: string, hub: Hub, memoryMb: number | undefined): () => void {
  const keys = curveKeyPair();
  hub.admit(keys.publicKey);
  const text = `${encodeInvitation({ endpoint: '', ...hub.networkDoor, keys, memoryMb })}\n`;
  // A new file and a rename: an old one may be open to others, and a worker that waits must never read half.
  const draft = `${path}.${randomUUID()}`;
  try {
    writeFileSync(draft, text, { mode: 0o600, flag: 'wx' });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new StorageError(`Cannot write the join file ${path}: ${messageOf(error)}`);
  }
  return () => rmSync(path, { force: true });
}
