// CPU affinity for `--pin`.
import { readFileSync } from 'node:fs';
import { InputError } from '../common/errors.ts';
import type { LaunchCommand } from './launch-command.ts';

/** The cores that this process may run on, which a scheduler or `taskset` may have narrowed. */
export function allowedCores(): number[] {
  if (process.platform !== 'linux') throw new InputError('Workers can be pinned to cores only on Linux.');
  const list = /^Cpus_allowed_list:\s*(\S+)/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1] ?? '0';
  return list.split(',').flatMap((span) => {
    const [first, last = first] = span.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}

/** Shares are equal, so a few cores may be left over. More workers than cores take one each, in rotation. */
export function shareOfCores(cores: number[], localRank: number, workerCount: number): number[] {
  const size = Math.max(1, Math.floor(cores.length / workerCount));
  return Array.from({ length: size }, (_, index) => cores[(localRank * size + index) % cores.length]);
}

/** Mesa's software driver would otherwise start a thread for every core of the host. */
export const pinCommand = (words: string[], cores: number[]): LaunchCommand => ({
  words: ['taskset', '-c', cores.join(), ...words],
  env: { LP_NUM_THREADS: `${cores.length}` },
});
