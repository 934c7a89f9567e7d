// Looks for workers that did not land where they were meant to. Drivers say nothing when a choice of card fails.
import type { WorkerInfo } from './contract.ts';

export interface WorkerPlacement extends Pick<WorkerInfo, 'name' | 'host' | 'adapter' | 'software' | 'cards'> {
  /** Bus addresses; empty if unknown. */
  cardChosen: string;
  cardSeen: string;
}

const namesOf = (workers: WorkerPlacement[]): string => workers.map(({ name }) => name).join(', ');

function warningsOfHost(host: string, workers: WorkerPlacement[]): string[] {
  const onCards = workers.filter(({ software }) => !software);
  const cardOf = ({ cardSeen, cardChosen }: WorkerPlacement): string => cardSeen || cardChosen;
  const warnings = [...new Set(onCards.map(cardOf))].flatMap((card) => {
    const sharing = onCards.filter((worker) => cardOf(worker) === card);
    const idleCards = sharing[0].cards.length > new Set(onCards.map(cardOf)).size;
    if (!card || sharing.length < 2 || !idleCards) return [];
    return [`Workers ${namesOf(sharing)} share the card at ${card} on ${host}, while another card is idle.`];
  });
  for (const { name, cardChosen, cardSeen } of onCards) {
    if (cardChosen && cardSeen && cardChosen !== cardSeen) {
      warnings.push(
        `Worker ${name} was meant for the card at ${cardChosen} on ${host}, but uses the one at ${cardSeen}. ` +
          "Choosing a card needs Mesa's device-select layer for Vulkan.",
      );
    }
  }
  const unconfirmed = onCards.filter(({ cardSeen, cards }) => !cardSeen && cards.length > 1);
  if (unconfirmed.length > 0 && onCards.length > 1) {
    warnings.push(`The driver on ${host} does not say which card ${namesOf(unconfirmed)} got, so they may share one.`);
  }
  return warnings;
}

export function placementWarnings(workers: WorkerPlacement[]): string[] {
  const anyHardware = workers.some(({ software }) => !software);
  const fallen = workers.filter(({ software, cards }) => software && (anyHardware || cards.length > 0));
  const hosts = [...new Set(workers.map(({ host }) => host))];
  return [
    ...fallen.map(
      ({ name, host, adapter }) =>
        `Worker ${name} on ${host} draws in software (${adapter}) although there are cards, and will slow every frame.`,
    ),
    ...hosts.flatMap((host) =>
      warningsOfHost(
        host,
        workers.filter((worker) => worker.host === host),
      ),
    ),
  ];
}
