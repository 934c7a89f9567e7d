// The words of a report: one recommendation, and what the reader must know to trust it.
import type { Phase, Transparency } from '../../library/index.ts';
import { STRATEGY_TRAITS } from '../strategies.ts';
import { clearlyBeats, hasEnoughFrames, measureNoise, rankRuns, REPEATS_MIN, requiredLead } from './ranking.ts';
import { megabytesText, msText, percentText, rankedMs, rankedTiming, rankingBasis } from './results.ts';
import { transparentBytesPerWorker, workerCounts, workersText } from './results.ts';
import type { Comparison, SceneResult, StrategyRun } from './results.ts';

/** More noise than this shows that something else used the machine. */
const QUIET_NOISE_MAX = 0.2;
const DEFAULT_STRATEGY: Transparency = 'channels';

export interface Recommendation {
  /** The first sentence, which is the advice itself. */
  headline: string;
  explanation: string;
  /** Set only if one strategy is clearly ahead of all others. */
  winner?: StrategyRun;
}

const listNames = (runs: StrategyRun[]): string =>
  new Intl.ListFormat('en-GB').format(runs.map(({ transparency }) => transparency));

/** The most that any one worker spent in these phases of the median frame. */
function busiestMs(run: StrategyRun, phases: Phase[]): number {
  const totals = new Map<number, number>();
  for (const { worker, phase, startMs, endMs } of rankedTiming(run).timeline) {
    if (phases.includes(phase)) totals.set(worker, (totals.get(worker) ?? 0) + endMs - startMs);
  }
  return Math.max(0, ...totals.values());
}

/** Names the part of a frame in which the faster run gains most. */
function explainLead(fast: StrategyRun, slow: StrategyRun): string {
  const [fastMs, slowMs] = [fast, slow].map((run) => {
    const [drawing, compositing] = [busiestMs(run, ['draw', 'readback']), busiestMs(run, ['assemble'])];
    return [drawing, compositing, Math.max(0, rankedMs(run) - drawing - compositing)];
  });
  const gains = fastMs.map((ms, part) => slowMs[part] - ms);
  const part = gains.indexOf(Math.max(...gains));
  const subjects = ['its busiest worker draws for', 'its busiest worker composites for', 'waiting and sending add'];
  return `${subjects[part]} ${msText(fastMs[part])} ms against ${msText(slowMs[part])}`;
}

function explainMemory(run: StrategyRun, scene: SceneResult): string {
  const [held, all] = [transparentBytesPerWorker(run, scene), scene.transparentContent.bytes].map(megabytesText);
  const whole = `all ${all} MB of the transparent data in memory`;
  const { heldBy } = STRATEGY_TRAITS[run.transparency];
  if (heldBy === 'one') return `One worker must hold ${whole}.`;
  if (heldBy === 'every') return `Every worker may come to hold ${whole}.`;
  return `A worker holds about ${held} MB of the ${all} MB of transparent data in memory.`;
}

/** `leaders` are the fastest run and those that it does not clearly beat. */
function tooClose(leaders: StrategyRun[], scene: SceneResult): Recommendation {
  const [fastest, slowest] = [leaders[0], leaders[leaders.length - 1]];
  const cause = hasEnoughFrames(fastest)
    ? `${listNames(leaders)} take from ${msText(rankedMs(fastest))} to ${msText(rankedMs(slowest))} ms a frame, and a ` +
      `lead counts only above ${percentText(requiredLead(scene))} and beyond the spread of the frames.`
    : `With fewer than ${REPEATS_MIN} timed frames any lead may be chance; raise --repeats.`;
  const usual = leaders.find(({ transparency }) => transparency === DEFAULT_STRATEGY);
  const [leanest] = leaders.toSorted(
    (a, b) => transparentBytesPerWorker(a, scene) - transparentBytesPerWorker(b, scene),
  );
  const advice = usual
    ? `Keep the default, ${DEFAULT_STRATEGY}.`
    : `Of these, none needs less memory than --transparency ${leanest.transparency}.`;
  return {
    headline: `It is too close to call on ${workersText(fastest.workers)}.`,
    explanation: `${cause} ${advice} ${explainMemory(usual ?? leanest, scene)}`,
  };
}

const noAdvice = (explanation: string): Recommendation => ({ headline: 'No strategy is recommended.', explanation });

/** The advice is for the largest number of workers that was tried. */
export function recommendForScene(scene: SceneResult): Recommendation {
  const workers = Math.max(...workerCounts(scene));
  if (scene.transparentContent.isEmpty)
    return noAdvice('Nothing in this scene is transparent, so --transparency makes no difference to it.');
  if (workers === 1) return noAdvice('On one worker there is nothing to divide.');
  const runs = rankRuns(scene, workers);
  if (runs.length < 2) return noAdvice(`Fewer than two strategies gave the right picture on ${workersText(workers)}.`);
  const [winner, second] = runs;
  const leaders = runs.filter((run) => !clearlyBeats(winner, run, scene));
  if (leaders.length > 1) return tooClose(leaders, scene);
  const times = (rankedMs(second) / rankedMs(winner)).toFixed(2);
  return {
    winner,
    headline: `Use --transparency ${winner.transparency}.`,
    explanation:
      `On ${workersText(workers)} it takes ${msText(rankedMs(winner))} ms a frame. That is ${times} times as fast as ` +
      `the next, ${second.transparency}, mostly because ${explainLead(winner, second)}. ${explainMemory(winner, scene)}`,
  };
}

/** Finds the transparent share from which on some parallel strategy always clearly beats `serial`. */
function recommendForSweep(scenes: SceneResult[]): Recommendation {
  const workers = Math.max(...workerCounts(scenes[0]));
  const contests = scenes.map((scene) => {
    const runs = rankRuns(scene, workers);
    const serial = runs.find(({ transparency }) => transparency === 'serial');
    const parallel = runs.find((run) => run !== serial);
    return {
      scene,
      isComplete: serial && parallel,
      isWon: serial && parallel && clearlyBeats(parallel, serial, scene),
    };
  });
  if (workers === 1 || !contests.every(({ isComplete }) => isComplete))
    return noAdvice('The sweep needs serial and a parallel strategy, on more than one worker.');
  const won = contests.slice(contests.findLastIndex(({ isWon }) => !isWon) + 1).map(({ scene }) => scene);
  if (won.length === 0) {
    return {
      headline: `It is too close to call on ${workersText(workers)}.`,
      explanation: `No parallel strategy stays clearly ahead of serial as the transparent share grows. Keep the default, ${DEFAULT_STRATEGY}.`,
    };
  }
  const share = percentText(won[0].transparentShare ?? 0);
  return {
    headline: `On ${workersText(workers)}, parallel transparency is clearly ahead of serial from a transparent share of ${share} on.`,
    explanation: 'To choose among the parallel strategies, give compare a scene of your own.',
  };
}

export const recommend = ({ scenes }: Pick<Comparison, 'scenes'>): Recommendation =>
  scenes.length > 1 ? recommendForSweep(scenes) : recommendForScene(scenes[0]);

export function describeRanking({ scenes, setting }: Comparison): string {
  if (rankingBasis(scenes[0]) === 'measured') return 'Runs are ranked and plotted by the median measured frame time.';
  return (
    'Runs are ranked and plotted by the median modelled frame time, because the workers share a device here and slow ' +
    `each other. Each task was timed alone, and scheduled for a device each and links of ${setting.linkGbits} Gbit/s.`
  );
}

/** What went wrong with the measurement, or was left out of it. */
export function listWarnings({ scenes }: Pick<Comparison, 'scenes'>): string[] {
  const noise = Math.max(...scenes.map(measureNoise));
  const noisy = `The machine was not quiet: times for the same work differ by ${percentText(noise)}.`;
  const warnings = scenes.flatMap(({ runs, refused }) => [
    ...runs
      .filter(({ exact }) => !exact)
      .map(
        (run) =>
          `${run.transparency} on ${workersText(run.workers)} got ${run.wrongPixels} pixels wrong, and is not ranked.`,
      ),
    ...[...refused].map(([strategy, reason]) => `${strategy} was not run: ${reason}.`),
  ]);
  return [...(noise > QUIET_NOISE_MAX ? [noisy] : []), ...new Set(warnings)];
}
