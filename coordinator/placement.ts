// Finds the workers that do not have a card to themselves although they could, and says why.
import { groupBy } from '../common/collections.ts';
import type { WorkerInfo } from './contract.ts';

export interface WorkerPlacement extends Pick<
  WorkerInfo,
  'name' | 'host' | 'adapter' | 'software' | 'cards' | 'card' | 'cardProblem'
> {
  /** Whether the driver confirmed `card`. */
  cardVerified: boolean;
}

const listNames = (workers: WorkerPlacement[]): string => workers.map(({ name }) => name).join(', ');

function findSharedCards(host: string, workers: WorkerPlacement[]): string[] {
  const onCards = workers.filter(({ card }) => card);
  const byCard = groupBy(onCards, ({ card }) => card);
  const warnings = [...byCard]
    .filter(([, sharing]) => sharing.length > 1 && sharing[0].cards.length > byCard.size)
    .map(
      ([card, sharing]) => `Workers ${listNames(sharing)} share the card at ${card} on ${host}, while another is idle.`,
    );
  const unverified = onCards.filter(({ cardVerified }) => !cardVerified);
  if (unverified.length > 0 && onCards.length > 1) {
    warnings.push(`The driver on ${host} does not say which card ${listNames(unverified)} got, so they may share one.`);
  }
  return warnings;
}

export function placementWarnings(workers: WorkerPlacement[]): string[] {
  const anyHardware = workers.some(({ software }) => !software);
  const troubled = workers.filter(({ software, cardProblem }) => cardProblem || (software && anyHardware));
  return [
    ...troubled.map(({ name, host, adapter, software, cardProblem }) => {
      const drawsOn = software ? `in software (${adapter})` : `on ${adapter}`;
      return `Worker ${name} on ${host} draws ${drawsOn}. ${cardProblem ?? 'It will slow every frame.'}`;
    }),
    ...[...groupBy(workers, ({ host }) => host)].flatMap(([host, onHost]) => findSharedCards(host, onHost)),
  ];
}
