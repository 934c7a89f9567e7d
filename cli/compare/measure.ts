// Runs the strategies on one cluster. Frames are drawn one after another, so a frame's time is its latency.
import { ClusterError, InputError } from '../../library/index.ts';
import type { Activity, Cluster, Frame, RenderOptions } from '../../library/index.ts';
import { STRATEGY_TRAITS } from '../strategies.ts';
import { modelTimeline } from './critical-path.ts';
import { compareWithReference, encodePreview, encodeTileThumbnails } from './pictures.ts';
import type { ComparisonSetting, RunTiming, SceneResult, StrategyRun } from './results.ts';
import type { Trial } from './trials.ts';

export interface BenchmarkSetup {
  cluster: Cluster;
  view: RenderOptions;
  setting: Pick<ComparisonSetting, 'warmup' | 'repeats' | 'linkGbits'>;
  trials: Trial[];
  onTrial(trial: Trial): void;
}

interface FrameTime {
  ms: number;
  timeline: Activity[];
}

/** Compares the strategies on the cluster's scene as it is now. */
export async function measureScene(setup: BenchmarkSetup): Promise<SceneResult> {
  const { cluster, trials } = setup;
  cluster.reconfigure({ transparency: 'channels' });
  const reference = await cluster.render({ ...setup.view, workers: 1 });
  // The timed frames turn the camera, but must stay on the time step that the report shows.
  const view = { ...setup.view, step: reference.step };
  const { transparentContent } = reference;
  const picture = await encodePreview(reference);
  const result: SceneResult = { picture, transparentContent, runs: [], refused: new Map() };
  for (const trial of trials) {
    setup.onTrial(trial);
    try {
      const { still, ...timings } = await measureTrial({ ...setup, view }, trial);
      const difference = await compareWithReference(still, reference.pixels, transparentContent.hasVolumes);
      result.runs.push({ ...trial, ...timings, ...difference, tiles: await encodeTileThumbnails(still) });
    } catch (error) {
      // The reference was drawn, so the scene is sound. A strategy that keeps its layers refuses volumes.
      if (!(error instanceof InputError) || !STRATEGY_TRAITS[trial.transparency].keepsLayers) throw error;
      result.refused.set(trial.transparency, error.message);
    }
  }
  return result;
}

async function measureTrial(
  { cluster, view, setting, trials }: BenchmarkSetup,
  { transparency, workers }: Trial,
): Promise<Pick<StrategyRun, 'measured' | 'modelled' | 'bytes'> & { still: Frame }> {
  /** Every run sees the same views, and its load balancing starts afresh. */
  async function timeFrames(alone: boolean, time: (frame: Frame) => FrameTime) {
    cluster.reconfigure({ transparency });
    const frames: (FrameTime & { bytes: number })[] = [];
    for (let index = 0; index < setting.warmup + setting.repeats; index++) {
      const frame = await cluster.render({ ...view, workers, alone, frame: index });
      checkNoneLost(cluster, workers);
      if (index >= setting.warmup) frames.push({ ...time(frame), bytes: frame.bytes });
    }
    return frames;
  }
  const measured = await timeFrames(false, measuredTime);
  const still = await cluster.render({ ...view, workers, keepTiles: true });
  const modelled = trials.some(({ sharesDevice }) => sharesDevice)
    ? summarize(await timeFrames(true, (frame) => modelledTime(frame, setting.linkGbits)))
    : undefined;
  return { still, measured: summarize(measured), modelled, bytes: measured.map(({ bytes }) => bytes) };
}

/** A cluster carries on without a lost worker, but its times would then be reported for the wrong count. */
function checkNoneLost(cluster: Cluster, count: number): void {
  const { workers } = cluster.stats();
  if (workers.filter(({ state }) => state === 'ready').length < count || workers.some(({ restarts }) => restarts > 0)) {
    throw new ClusterError('A worker was lost, so the times cannot be compared.');
  }
}

const measuredTime = ({ startMs, endMs, timeline }: Frame): FrameTime => ({
  ms: endMs - startMs,
  timeline: timeline.map((span) => ({ ...span, startMs: span.startMs - startMs, endMs: span.endMs - startMs })),
});

function modelledTime(frame: Frame, linkGbits: number): FrameTime {
  const timeline = modelTimeline(frame.plan.tasks, frame.timeline, linkGbits);
  return { ms: timeline.reduce((last, { endMs }) => Math.max(last, endMs), 0), timeline };
}

const summarize = (frames: FrameTime[]): RunTiming => ({
  framesMs: frames.map(({ ms }) => ms),
  timeline: frames.toSorted((a, b) => a.ms - b.ms)[frames.length >> 1].timeline,
});
