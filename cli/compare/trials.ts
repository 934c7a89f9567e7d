// Decides which strategies run on how many workers.
import { availableParallelism } from 'node:os';
import { InputError, TRANSPARENCIES, type Transparency, type WorkerInfo } from '../../library/index.ts';
import { STRATEGY_TRAITS } from '../strategies.ts';

/** A run that is still to be made. */
export interface Trial {
  transparency: Transparency;
  workers: number;
  sharesDevice: boolean;
}

export function parseStrategies(names: readonly string[] = TRANSPARENCIES): Transparency[] {
  const unknown = names.find((name) => !TRANSPARENCIES.some((strategy) => strategy === name));
  if (unknown !== undefined)
    throw new InputError(`"${unknown}" is not a strategy. Choose from ${TRANSPARENCIES.join(', ')}.`);
  return TRANSPARENCIES.filter((strategy) => names.includes(strategy));
}

/** Two workers count as sharing unless something shows that they do not: their hosts, their cards or their cores. */
function shareDevice(workers: WorkerInfo[], hasOwnCores: (worker: WorkerInfo) => boolean): boolean {
  const onOneDevice = (a: WorkerInfo, b: WorkerInfo): boolean => {
    if (a.host !== b.host || a.software !== b.software) return false;
    return a.software ? !hasOwnCores(a) : !a.card || !b.card || a.card === b.card;
  };
  return workers.some((a, index) => workers.slice(index + 1).some((b) => onOneDevice(a, b)));
}

/** A run on one worker is always included, as the base of the speed-up. `pinnedHost` is the host that `--pin` acts on. */
export function planTrials(
  strategies: Transparency[],
  counts: number[],
  workers: WorkerInfo[],
  pinnedHost?: string,
): Trial[] {
  const tooMany = counts.find((count) => count > workers.length);
  if (tooMany) throw new InputError(`${tooMany} workers were asked for, but only ${workers.length} run.`);
  const pinned = workers.filter(({ host }) => host === pinnedHost);
  const hasOwnCores = (worker: WorkerInfo): boolean =>
    pinned.includes(worker) && pinned.length <= availableParallelism();
  const trials = [...new Set(counts)]
    .sort((a, b) => a - b)
    .flatMap((count) => {
      const sharesDevice = shareDevice(workers.slice(0, count), hasOwnCores);
      return strategies.map((transparency) => ({ transparency, workers: count, sharesDevice }));
    });
  const hasBaseline = trials.some(
    ({ workers: count, transparency }) => count === 1 && !STRATEGY_TRAITS[transparency].keepsLayers,
  );
  return hasBaseline ? trials : [{ transparency: 'serial', workers: 1, sharesDevice: false }, ...trials];
}
