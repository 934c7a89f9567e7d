// What a comparison measured, as plain data.
import type { Activity, Transparency, TransparentContent } from '../../library/index.ts';
import { STRATEGY_TRAITS } from '../strategies.ts';

/** The frames of one run, timed in one way. */
export interface RunTiming {
  framesMs: number[];
  /** What the workers did in the median frame, with times counted from its start. */
  timeline: Activity[];
}

export interface Thumbnail {
  label: string;
  /** A data URL. */
  image: string;
}

/** One strategy on one number of workers. */
export interface StrategyRun {
  transparency: Transparency;
  workers: number;
  sharesDevice: boolean;
  measured: RunTiming;
  /**
   * Each task timed alone, and then scheduled as if every worker had a device and a link of its own. If the workers of
   * any run share a device, every run has it.
   */
  modelled?: RunTiming;
  /** Sent in each measured frame. */
  bytes: number[];
  wrongPixels: number;
  /** Whether it gave one worker's picture, within what rounding allows. */
  exact: boolean;
  /** A data URL of a picture that marks the wrong pixels. */
  difference: string;
  tiles: Thumbnail[];
}

/** All runs on one scene. */
export interface SceneResult {
  /** Set for the built-in scene. */
  transparentShare?: number;
  transparentContent: TransparentContent;
  /** A data URL of one worker's picture. */
  picture: string;
  runs: StrategyRun[];
  /** The strategies that refused the scene, each with its reason. */
  refused: Map<Transparency, string>;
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
  /** One, or for the built-in scene one for each transparent share. */
  scenes: SceneResult[];
}

export type TimingBasis = 'measured' | 'modelled';

/** Interpolated between the two nearest values. */
function quantile(values: readonly number[], fraction: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * fraction;
  return sorted[Math.floor(at)] + (sorted[Math.ceil(at)] - sorted[Math.floor(at)]) * (at % 1);
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

export const quartiles = (values: readonly number[]): number[] => [quantile(values, 0.25), quantile(values, 0.75)];

/** The one timing that runs are ranked, shaded and plotted by: the modelled one wherever there is one. */
export const rankedTiming = (run: StrategyRun): RunTiming => run.modelled ?? run.measured;

export const rankedMs = (run: StrategyRun): number => median(rankedTiming(run).framesMs);

export const rankingBasis = ({ runs }: SceneResult): TimingBasis => (runs[0].modelled ? 'modelled' : 'measured');

/** On one worker every strategy that blends its layers makes the same plan, so their runs are repeats of one baseline. */
export const baselineRuns = ({ runs }: SceneResult): StrategyRun[] =>
  runs.filter((run) => run.workers === 1 && !STRATEGY_TRAITS[run.transparency].keepsLayers);

/** How many times as fast as one worker a run is. */
export const computeSpeedUp = (run: StrategyRun, scene: SceneResult, frameMs = rankedMs): number =>
  median(baselineRuns(scene).map(frameMs)) / frameMs(run);

export const workerCounts = ({ runs }: SceneResult): number[] => [...new Set(runs.map(({ workers }) => workers))];

/** About how much of the transparent data the worker with the most of it must hold. */
export function transparentBytesPerWorker(run: StrategyRun, { transparentContent: { bytes } }: SceneResult): number {
  if (STRATEGY_TRAITS[run.transparency].heldBy !== 'shares') return bytes;
  const draws = rankedTiming(run).timeline.filter(({ what }) => what === 'draw transparent');
  return bytes / (new Set(draws.map(({ worker }) => worker)).size || run.workers);
}

export const workersText = (count: number): string => (count === 1 ? '1 worker' : `${count} workers`);
export const percentText = (share: number): string => `${Math.round(share * 100)}%`;
export const msText = (ms: number): string => ms.toFixed(ms < 100 ? 1 : 0);
export const megabytesText = (bytes: number): string => (bytes / 1e6).toFixed(2);
