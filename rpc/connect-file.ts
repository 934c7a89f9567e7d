// The file of `--connect-file`, with the address and the key of a server.
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { atExit } from '../common/at-exit.ts';
import { InputError } from '../common/errors.ts';
import { writeFileAtomic } from '../common/write.ts';
import { encodeAddress, type RpcAddress } from '../proto/rpc-address.ts';

const FILE_START = '{"sortlastProtocol":';
const FILE_BYTES_MAX = 1 << 16;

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
