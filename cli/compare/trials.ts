// Which runs to make.
import { availableParallelism } from 'node:os';
import { InputError, type WorkerInfo } from '../../library/index.ts';
import type { Trial } from './measure.ts';
import { STRATEGIES, type StrategyName } from './results.ts';

export function parseStrategies(names: readonly string[] = STRATEGIES): StrategyName[] {
  const unknown = names.find((name) => !STRATEGIES.some((strategy) => strategy === name));
  if (unknown !== undefined)
    throw new InputError(`"${unknown}" is not a strategy. Choose from ${STRATEGIES.join(', ')}.`);
  return STRATEGIES.filter((strategy) => names.includes(strategy));
}

/** Two workers count as sharing unless something shows that they do not: their hosts, their cards or their cores. */
function shareDevice(workers: WorkerInfo[], hasOwnCores: (worker: WorkerInfo) => boolean): boolean {
  const together = (a: WorkerInfo, b: WorkerInfo): boolean => {
    if (a.host !== b.host || a.software !== b.software) return false;
    return a.software ? !hasOwnCores(a) : !a.card || !b.card || a.card === b.card;
  };
  return workers.some((a, index) => workers.slice(index + 1).some((b) => together(a, b)));
}

/** One worker is always among them, since speed-up is measured against it. `pinnedHost` is where cores were dealt out. */
export function planTrials(
  strategies: StrategyName[],
  counts: number[],
  workers: WorkerInfo[],
  pinnedHost?: string,
): Trial[] {
  const tooMany = counts.find((count) => count > workers.length);
  if (tooMany) throw new InputError(`${tooMany} workers were asked for, but only ${workers.length} run.`);
  const pinned = workers.filter(({ host }) => host === pinnedHost);
  const hasOwnCores = (worker: WorkerInfo): boolean =>
    pinned.includes(worker) && pinned.length <= availableParallelism();
  const asked = [...new Set(counts)]
    .sort((a, b) => a - b)
    .flatMap((count) => {
      const sharesDevice = shareDevice(workers.slice(0, count), hasOwnCores);
      return strategies.map((transparency) => ({ transparency, workers: count, sharesDevice }));
    });
  const hasBaseline = asked.some(({ workers: count, transparency }) => count === 1 && transparency !== 'layered');
  return hasBaseline ? asked : [{ transparency: 'serial', workers: 1, sharesDevice: false }, ...asked];
}
