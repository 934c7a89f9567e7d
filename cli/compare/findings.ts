// What the numbers allow one to say, and no more.
import type { Activity, Phase } from '../../library/index.ts';
import {
  baselineRuns,
  timingBases,
  workerCounts,
  medianFrameMs,
  isModelled,
  median,
  percentText,
  frameQuartilesMs,
} from './results.ts';
import { computeSpeedUp, workersText, type TimingBasis, type SceneResult, type StrategyRun } from './results.ts';

/** A lead smaller than this is within what changes from one launch to the next. */
const MARGIN = 1.05;
/** Runs that should take the same time, and are further apart than this, show that something else used the machine. */
const NOISE_MAX = 1.2;
/** Fewer timed frames than this have no middle half to speak of. */
const REPEATS_MIN = 5;

export const msText = (ms: number): string => ms.toFixed(ms < 100 ? 1 : 0);
export const megabytesText = (bytes: number): string => (bytes / 1e6).toFixed(2);

/** Faster by the margin, and with the middle halves of their frames apart. */
const clearlyBeats = (a: StrategyRun, b: StrategyRun, basis: TimingBasis): boolean =>
  medianFrameMs(a, basis) * MARGIN < medianFrameMs(b, basis) &&
  frameQuartilesMs(a, basis)[1] < frameQuartilesMs(b, basis)[0];

/** The runs that gave the right picture, fastest first. */
export const rankRuns = ({ runs }: SceneResult, workers: number, basis: TimingBasis): StrategyRun[] =>
  runs
    .filter((run) => run.workers === workers && run.exact)
    .sort((a, b) => medianFrameMs(a, basis) - medianFrameMs(b, basis));

/** The most that any one worker spent in these phases of the median frame. */
function busiestMs(timeline: Activity[], phases: Phase[]): number {
  const totals = new Map<number, number>();
  for (const { worker, phase, startMs, endMs } of timeline) {
    if (phases.includes(phase)) totals.set(worker, (totals.get(worker) ?? 0) + endMs - startMs);
  }
  return Math.max(0, ...totals.values());
}

/** The part of the frame in which the faster run gains most. */
function reasonOf(fast: StrategyRun, slow: StrategyRun, basis: TimingBasis): string {
  const [ours, theirs] = [fast, slow].map((run) => {
    const timeline = run[basis]?.timeline ?? [];
    const [drawing, assembling] = [busiestMs(timeline, ['draw', 'readback']), busiestMs(timeline, ['assemble'])];
    return [drawing, assembling, Math.max(0, medianFrameMs(run, basis) - drawing - assembling)];
  });
  const gains = ours.map((ms, part) => theirs[part] - ms);
  const part = gains.indexOf(Math.max(...gains));
  const subject = [
    'its busiest worker draws for',
    'its busiest worker assembles for',
    'waiting for other workers and for links adds',
  ][part];
  return `${subject} ${msText(ours[part])} ms against ${msText(theirs[part])}`;
}

function fastestText(runs: StrategyRun[], basis: TimingBasis): string {
  const [best, ...others] = runs;
  const level = others.filter((run) => !clearlyBeats(best, run, basis)).map(({ transparency }) => transparency);
  const beaten = others.filter((run) => clearlyBeats(best, run, basis));
  const rival = beaten.find(({ transparency }) => transparency === 'serial') ?? beaten.at(0);
  const sentences = [`${best.transparency} is fastest at ${msText(medianFrameMs(best, basis))} ms`];
  if (level.length > 0) sentences[0] += `, but not clearly ahead of ${new Intl.ListFormat('en-GB').format(level)}`;
  if (rival) {
    const times = (medianFrameMs(rival, basis) / medianFrameMs(best, basis)).toFixed(2);
    sentences.push(
      `It is ${times} times as fast as ${rival.transparency}, mostly because ${reasonOf(best, rival, basis)}`,
    );
  }
  return `${sentences.join('. ')}.`;
}

function layeredText(runs: StrategyRun[], basis: TimingBasis): string[] {
  const layered = runs.find(({ transparency }) => transparency === 'layered');
  const boxes = runs.find((run) => run !== layered);
  if (!layered || !boxes) return [];
  const time = (medianFrameMs(layered, basis) / medianFrameMs(boxes, basis)).toFixed(2);
  const bytes = (median(layered.bytes) / median(boxes.bytes)).toFixed(1);
  return [
    `Leaving the data in place (layered) takes ${time} times the time and ${bytes} times the bytes of ${boxes.transparency}.`,
  ];
}

function countText(one: SceneResult, workers: number, basis: TimingBasis): string[] {
  const runs = rankRuns(one, workers, basis);
  if (runs.length === 0) return [];
  const isShared = basis === 'measured' && runs[0].sharesDevice;
  const label =
    basis === 'modelled' ? 'modelled with a device each' : isShared ? 'measured on a shared device' : 'measured';
  const scaling = isShared
    ? []
    : [`Its speed-up over one worker is ${computeSpeedUp(runs[0], one, basis).toFixed(2)}.`];
  return [
    [`${workersText(workers)}, ${label}:`, fastestText(runs, basis), ...scaling, ...layeredText(runs, basis)].join(' '),
  ];
}

/** Looks at one worker's runs, and at the frames within each. */
function noiseText(cases: SceneResult[]): string[] {
  const repeats = cases.flatMap((one) =>
    timingBases(one).flatMap((basis) => [
      baselineRuns(one).map((run) => medianFrameMs(run, basis)),
      ...baselineRuns(one).map((run) => frameQuartilesMs(run, basis)),
    ]),
  );
  const ratio = Math.max(...repeats.map((times) => Math.max(...times) / Math.min(...times)));
  const isBrief = cases[0].runs.some(({ measured }) => measured.framesMs.length < REPEATS_MIN);
  const noisy = `The machine was not quiet: times for the same work differ by ${percentText(ratio - 1)}. Trust no smaller gap.`;
  const brief = `With fewer than ${REPEATS_MIN} timed frames a run the spread is unknown, so any lead may be chance.`;
  return [...(ratio > NOISE_MAX ? [noisy] : []), ...(isBrief ? [brief] : [])];
}

export function listFindings(one: SceneResult): string[] {
  const wrong = one.runs.filter(({ exact }) => !exact);
  const counts = workerCounts(one).filter((workers) => workers > 1);
  return [
    ...noiseText([one]),
    ...wrong.map(
      (run) =>
        `${run.transparency} on ${workersText(run.workers)} got ${run.wrongPixels} pixels wrong, and is not ranked.`,
    ),
    ...counts.flatMap((workers) => timingBases(one).flatMap((basis) => countText(one, workers, basis))),
    ...(counts.length === 0 ? ['On one worker there is nothing to divide, so the strategies are not ranked.'] : []),
    ...[...one.refused].map(([strategy, reason]) => `${strategy} was not run: ${reason}.`),
  ];
}

export function sharingNote(cases: SceneResult[], linkGbits: number): string | undefined {
  if (!cases.some(isModelled)) return undefined;
  return (
    'Workers share a device here, so the measured times say nothing about scaling. For the modelled times each task was ' +
    `timed alone, and the critical path was worked out for a device each and links of ${linkGbits} Gbit/s.`
  );
}

/** For each worker count, the least swept share from which some parallel strategy always clearly beats serial. */
export function listCrossovers(cases: SceneResult[]): string[] {
  const counts = workerCounts(cases[0]).filter((workers) => workers > 1);
  const crossovers = counts.flatMap((workers) => {
    const basis = cases[0].runs.some((run) => run.workers === workers && run.sharesDevice) ? 'modelled' : 'measured';
    const pairs = cases.map((one) => {
      const runs = rankRuns(one, workers, basis);
      const serial = runs.find(({ transparency }) => transparency === 'serial');
      return { one, serial, parallel: runs.find((run) => run !== serial) };
    });
    if (pairs.some(({ serial, parallel }) => !serial || !parallel)) return [];
    const lastLost = pairs.findLastIndex(
      ({ serial, parallel }) => !(serial && parallel && clearlyBeats(parallel, serial, basis)),
    );
    const share = pairs.at(lastLost + 1)?.one.transparentShare;
    const outcome =
      share === undefined
        ? 'no parallel strategy stays clearly ahead of serial as the transparent share grows'
        : `parallel transparency is clearly ahead of serial from a transparent share of ${percentText(share)} on`;
    return [`${workersText(workers)}, ${basis}: ${outcome}.`];
  });
  return [...noiseText(cases), ...crossovers];
}
