// What a comparison found, as plain data.
import type { Activity, Choice } from '../../library/index.ts';

export type Strategy = NonNullable<Choice['transparency']>;

export const STRATEGIES: readonly Strategy[] = ['serial', 'tiled', 'ranged', 'channels', 'layered'];

/** The frames of one run, timed in one way. */
export interface Timing {
  framesMs: number[];
  /** What the workers did in the median frame, from its start. */
  timeline: Activity[];
}

export interface Thumbnail {
  label: string;
  /** A data URL. */
  image: string;
}

/** One strategy on one number of workers. */
export interface Run {
  transparency: Strategy;
  workers: number;
  sharesDevice: boolean;
  measured: Timing;
  /** Each task timed alone, and then laid out as if every worker had a device and a link of its own. */
  modelled?: Timing;
  /** For each measured frame. */
  bytes: number[];
  wrongPixels: number;
  /** Whether it gave one worker's picture, within what rounding allows. */
  exact: boolean;
  difference: string;
  tiles: Thumbnail[];
}

/** All runs on one scene. */
export interface Case {
  /** Of the built-in scene. */
  transparentShare?: number;
  picture: string;
  runs: Run[];
  /** The strategies that refused the scene, each with its reason. */
  refused: Map<Strategy, string>;
}

export interface Setting {
  title: string;
  date: string;
  size: [number, number];
  warmup: number;
  repeats: number;
  orbitDegrees: number;
  linkGbits: number;
  pinned: boolean;
  hardware: { processor: string; cores: number; memoryGb: number; workers: { host: string; adapter: string }[] };
  versions: { sortlast: string; node: string; system: string };
}

export interface Comparison {
  setting: Setting;
  cases: Case[];
}

export type Basis = 'measured' | 'modelled';

/** Interpolated between the two nearest values. */
function quantile(values: readonly number[], fraction: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * fraction;
  return sorted[Math.floor(at)] + (sorted[Math.ceil(at)] - sorted[Math.floor(at)]) * (at % 1);
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

export const framesMsOf = (run: Run, basis: Basis): number[] => run[basis]?.framesMs ?? [];

export const frameMsOf = (run: Run, basis: Basis): number => median(framesMsOf(run, basis));

export const quartilesOf = (run: Run, basis: Basis): number[] =>
  [0.25, 0.75].map((fraction) => quantile(framesMsOf(run, basis), fraction));

export const isModelled = ({ runs }: Case): boolean => runs.every(({ modelled }) => modelled);

export const basesOf = (one: Case): Basis[] => (isModelled(one) ? ['measured', 'modelled'] : ['measured']);

/** On one worker all strategies but `layered` come to the same plan, so their runs are repeats of one baseline. */
export const baselinesOf = ({ runs }: Case): Run[] =>
  runs.filter((run) => run.workers === 1 && run.transparency !== 'layered');

export const speedUpOf = (run: Run, one: Case, basis: Basis): number =>
  median(baselinesOf(one).map((baseline) => frameMsOf(baseline, basis))) / frameMsOf(run, basis);

export const countsOf = ({ runs }: Case): number[] => [...new Set(runs.map(({ workers }) => workers))];

export const workersText = (count: number): string => (count === 1 ? '1 worker' : `${count} workers`);

export const percentText = (share: number): string => `${Math.round(share * 100)}%`;
