// Compositing schedules: who merges which band of the picture from whom. All four are radix-k. In each round, k groups
// of ranks become one: gather and direct send have a single round, and binary swap has k = 2.

export const COMPOSITINGS = ['gather', 'direct-send', 'binary-swap', 'radix-k'] as const;
export type Compositing = (typeof COMPOSITINGS)[number];

/** A band of the picture, as fractions from 0 to 1. Bands that meet have exactly the same number there. */
export type Band = [from: number, to: number];

/** A band of what one rank holds. */
export interface RankBand {
  rank: number;
  band: Band;
}

/** A rank's share of its group's picture. It is made of `sources`: for each subgroup in turn, the bands to read. */
export interface MergedBand extends RankBand {
  sources: RankBand[][];
}

/**
 * The ranks from `first` to `first + count - 1`, and how they come to hold one picture between them. Subgroups are
 * neighbours in rank order, so if each group fills a convex part of space, nothing lies between what is merged.
 */
export interface ScheduleGroup {
  first: number;
  count: number;
  /** How many rounds of messages it takes. A lone rank takes none, and holds the whole of what it drew. */
  rounds: number;
  subgroups: ScheduleGroup[];
  /** From the top of the picture to the bottom, with no gap. A rank has at most one. */
  shares: MergedBand[];
}

/** The most ranks that radix-k lets exchange in one round. */
const RADIX_MAX = 8;

/** The schedule for ranks 0 to `count - 1`. All but `gather` leave an equal band on every rank. */
export function scheduleOf(compositing: Compositing, count: number): ScheduleGroup {
  const chooseRadix = { gather: all, 'direct-send': all, 'binary-swap': () => 2, 'radix-k': evenRadix }[compositing];
  return buildGroup(0, count, chooseRadix, compositing === 'gather' ? firstHolder : interleavedHolders);
}

/** Direct send has the fewest rounds, but its messages grow with the square of the count. */
export const defaultCompositing = (count: number): Compositing => (count <= RADIX_MAX ? 'direct-send' : 'radix-k');

const all = (count: number): number => count;

/** The least radix that needs no more rounds than `RADIX_MAX` does. A larger one wins if it divides the count. */
function evenRadix(count: number): number {
  let rounds = 1;
  while (RADIX_MAX ** rounds < count) rounds++;
  let least = 2;
  while (least ** rounds < count) least++;
  for (let radix = least; radix <= RADIX_MAX; radix++) if (count % radix === 0) return radix;
  return least;
}

const firstHolder = (subgroups: ScheduleGroup[]): number[] => [subgroups[0].first];

/** Sorts the ranks by the bands that they hold already, so that each keeps some of its own pixels. */
const interleavedHolders = (subgroups: ScheduleGroup[]): number[] =>
  subgroups
    .flatMap(({ shares }) => shares)
    .toSorted((a, b) => a.band[0] + a.band[1] - (b.band[0] + b.band[1]))
    .map(({ rank }) => rank);

function buildGroup(
  first: number,
  count: number,
  chooseRadix: (count: number) => number,
  orderHolders: (subgroups: ScheduleGroup[]) => number[],
): ScheduleGroup {
  if (count === 1)
    return { first, count, rounds: 0, subgroups: [], shares: [{ rank: first, band: [0, 1], sources: [] }] };
  const radix = chooseRadix(count);
  const startOf = (index: number): number => first + Math.ceil((index * count) / radix);
  const subgroups = Array.from({ length: radix }, (_, index) =>
    buildGroup(startOf(index), startOf(index + 1) - startOf(index), chooseRadix, orderHolders),
  );
  const shares = orderHolders(subgroups).map((rank, index, { length }): MergedBand => {
    const band: Band = [index / length, (index + 1) / length];
    return { rank, band, sources: subgroups.map((subgroup) => findBands(subgroup, band)) };
  });
  return { first, count, rounds: 1 + Math.max(...subgroups.map(({ rounds }) => rounds)), subgroups, shares };
}

/** Which of a group's ranks hold the parts of a band. Their shares are equal, so no search is needed. */
function findBands({ shares }: ScheduleGroup, [from, to]: Band): RankBand[] {
  const near = shares.slice(Math.max(0, Math.floor(from * shares.length) - 1), Math.ceil(to * shares.length) + 1);
  return near
    .map(({ rank, band }): RankBand => ({ rank, band: [Math.max(from, band[0]), Math.min(to, band[1])] }))
    .filter(({ band }) => band[0] < band[1]);
}
