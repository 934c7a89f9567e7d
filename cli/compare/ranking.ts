// Which runs are faster than which, beyond the noise of the measurement.
import { baselineRuns, quartiles, rankedMs, rankedTiming, type SceneResult, type StrategyRun } from './results.ts';

/** A smaller lead than this is within what changes from one launch to the next, even on a quiet machine. */
const LEAD_MIN = 0.05;
/** Fewer timed frames than this say too little about their spread. */
export const REPEATS_MIN = 5;

const spread = (times: number[]): number => Math.max(...times) / Math.min(...times) - 1;
const quartilesMs = (run: StrategyRun): number[] => quartiles(rankedTiming(run).framesMs);

/** By what fraction times for the same work differ: between the runs on one worker, or within one of them. */
export function measureNoise(scene: SceneResult): number {
  const baselines = baselineRuns(scene);
  return Math.max(spread(baselines.map(rankedMs)), ...baselines.map((run) => spread(quartilesMs(run))));
}

export const hasEnoughFrames = (run: StrategyRun): boolean => rankedTiming(run).framesMs.length >= REPEATS_MIN;

/** The fraction by which a run must be faster than another to count as ahead. */
export const requiredLead = (scene: SceneResult): number => Math.max(LEAD_MIN, measureNoise(scene));

/** Ahead by more than the noise, and with the interquartile ranges of the two runs' frames apart. */
export const clearlyBeats = (fast: StrategyRun, slow: StrategyRun, scene: SceneResult): boolean =>
  !scene.transparentContent.isEmpty &&
  hasEnoughFrames(fast) &&
  rankedMs(fast) * (1 + requiredLead(scene)) < rankedMs(slow) &&
  quartilesMs(fast)[1] < quartilesMs(slow)[0];

/** The runs on so many workers that gave the right picture, fastest first. */
export const rankRuns = ({ runs }: SceneResult, workers: number): StrategyRun[] =>
  runs.filter((run) => run.workers === workers && run.exact).sort((a, b) => rankedMs(a) - rankedMs(b));
