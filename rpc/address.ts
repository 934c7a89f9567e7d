// What a client must know to reach a server, and the file in which `--connect-file` keeps it.
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { atExit } from '../common/at-exit.ts';
import { InputError } from '../common/errors.ts';
import { builtFile } from '../common/package-files.ts';
import { writeFileAtomic } from '../common/write.ts';
import type { CurveKeyPair } from '../proto/join-info.ts';

/** Raise it, and `PROTOCOL` in python/sortlast/_connection.py, with any change that an older client would misread. */
const PROTOCOL = 1;
const FILE_START = '{"sortlastProtocol":';
const FILE_BYTES_MAX = 1 << 16;

/** A socket file asks for a password, and a TCP port uses CURVE. */
export type RpcAddress = { endpoint: string } & ({ password: string } | { serverKey: string; keys: CurveKeyPair });

/** One line of JSON. It holds a secret. */
export function encodeAddress(address: RpcAddress): string {
  const schema = readFileSync(builtFile('proto/generated/rpc.descriptors')).toString('base64');
  return JSON.stringify({ sortlastProtocol: PROTOCOL, ...address, schema });
}

/** Only a connect file that a killed run left behind, or an empty file as from `mktemp`, may be replaced. */
function mayReplace(path: string): boolean {
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > FILE_BYTES_MAX) return false;
  return stats.size === 0 || readFileSync(path, 'utf8').startsWith(FILE_START);
}

/** Only this user can read the file. Returns the function that removes it. */
export async function writeConnectFile(path: string, address: RpcAddress): Promise<() => void> {
  if (existsSync(path) && !mayReplace(path)) {
    throw new InputError(`${path} is in the way of the connect file, and is not one. Name another.`);
  }
  await writeFileAtomic(path, `${encodeAddress(address)}\n`, 0o600);
  const remove = () => rmSync(path, { force: true });
  const cancelAtExit = atExit(remove);
  return () => {
    cancelAtExit();
    remove();
  };
}
