// What a worker takes from the host that it finds itself on: a card, and a folder for the pages that it fetches.
import { lstatSync, mkdirSync, mkdtempSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { cacheFolder } from '../common/cache-folder.ts';
import type { Card } from '../common/cards.ts';
import { GpuError } from '../common/errors.ts';
import type { JoinInfo } from '../proto/join-info.ts';

/** How Open MPI, MPICH, MVAPICH and Slurm number the processes of one host. */
const LOCAL_RANKS = ['OMPI_COMM_WORLD_LOCAL_RANK', 'MPI_LOCALRANKID', 'MV2_COMM_WORLD_LOCAL_RANK', 'SLURM_LOCALID'];

/** Nothing on a host that lists no card, where the driver is left to choose. */
export function chooseCard(
  cards: Card[],
  { device, localRank: turn }: Pick<JoinInfo, 'device' | 'localRank'>,
): Card | undefined {
  if (cards.length === 0) return undefined;
  if (device !== undefined && device >= cards.length) {
    throw new GpuError(`${hostname()} has no device ${device}: its cards are numbered 0 to ${cards.length - 1}.`);
  }
  const rank = Number(LOCAL_RANKS.map((name) => process.env[name]).find(Boolean)) || 0;
  return cards[device ?? (turn ?? rank) % cards.length];
}

/** Dawn cannot choose among identical cards, but Mesa's device-select layer can hide all but one from it. */
export const environmentFor = ({ address }: Card): Record<string, string> => ({
  DRI_PRIME: `pci-${address.replace(/[:.]/g, '_')}`,
  MESA_VK_DEVICE_SELECT_FORCE_DEFAULT_DEVICE: '1',
});

/** Under Slurm a home folder is usually shared and slow, so pages go to the node's own scratch space. */
export function workerCacheFolder(): string {
  if (!process.env.SLURM_JOB_ID) return cacheFolder();
  const user = process.getuid?.();
  const folder = join(process.env.SLURM_TMPDIR ?? tmpdir(), `sortlast-cache-${user}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Anyone may have made a folder of that name there first.
  const found = lstatSync(folder);
  return found.isDirectory() && found.uid === user && (found.mode & 0o077) === 0 ? folder : mkdtempSync(`${folder}-`);
}
