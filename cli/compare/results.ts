// What a comparison found, as plain data.
import type { Activity, Choice } from '../../library/index.ts';

export type StrategyName = NonNullable<Choice['transparency']>;

export const STRATEGIES: readonly StrategyName[] = ['serial', 'tiled', 'ranged', 'channels', 'layered'];

/** The frames of one run, timed in one way. */
export interface RunTiming {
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
export interface StrategyRun {
  transparency: StrategyName;
  workers: number;
  sharesDevice: boolean;
  measured: RunTiming;
  /** Each task timed alone, and then laid out as if every worker had a device and a link of its own. */
  modelled?: RunTiming;
  /** For each measured frame. */
  bytes: number[];
  wrongPixels: number;
  /** Whether it gave one worker's picture, within what rounding allows. */
  exact: boolean;
  difference: string;
  tiles: Thumbnail[];
}

/** All runs on one scene. */
export interface SceneResult {
  /** Of the built-in scene. */
  transparentShare?: number;
  picture: string;
  runs: StrategyRun[];
  /** The strategies that refused the scene, each with its reason. */
  refused: Map<StrategyName, string>;
}

export interface ComparisonSetting {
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
  setting: ComparisonSetting;
  cases: SceneResult[];
}

export type TimingBasis = 'measured' | 'modelled';

/** Interpolated between the two nearest values. */
function quantile(values: readonly number[], fraction: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * fraction;
  return sorted[Math.floor(at)] + (sorted[Math.ceil(at)] - sorted[Math.floor(at)]) * (at % 1);
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

export const frameTimesMs = (run: StrategyRun, basis: TimingBasis): number[] => run[basis]?.framesMs ?? [];

export const medianFrameMs = (run: StrategyRun, basis: TimingBasis): number => median(frameTimesMs(run, basis));

export const frameQuartilesMs = (run: StrategyRun, basis: TimingBasis): number[] =>
  [0.25, 0.75].map((fraction) => quantile(frameTimesMs(run, basis), fraction));

export const isModelled = ({ runs }: SceneResult): boolean => runs.every(({ modelled }) => modelled);

export const timingBases = (one: SceneResult): TimingBasis[] =>
  isModelled(one) ? ['measured', 'modelled'] : ['measured'];

/** On one worker all strategies but `layered` come to the same plan, so their runs are repeats of one baseline. */
export const baselineRuns = ({ runs }: SceneResult): StrategyRun[] =>
  runs.filter((run) => run.workers === 1 && run.transparency !== 'layered');

export const computeSpeedUp = (run: StrategyRun, one: SceneResult, basis: TimingBasis): number =>
  median(baselineRuns(one).map((baseline) => medianFrameMs(baseline, basis))) / medianFrameMs(run, basis);

export const workerCounts = ({ runs }: SceneResult): number[] => [...new Set(runs.map(({ workers }) => workers))];

export const workersText = (count: number): string => (count === 1 ? '1 worker' : `${count} workers`);

export const percentText = (share: number): string => `${Math.round(share * 100)}%`;
