// Runs the strategies on one cluster. Frames are drawn one after another, so a frame's time is its latency.
import { ClusterError, InputError } from '../../library/index.ts';
import type { Activity, Cluster, Frame, RenderOptions } from '../../library/index.ts';
import { modelTimeline } from './critical-path.ts';
import { compareWithReference, encodePreview, encodeTileThumbnails } from './pictures.ts';
import type { SceneResult, StrategyRun, ComparisonSetting, StrategyName, RunTiming } from './results.ts';

export interface Trial {
  transparency: StrategyName;
  workers: number;
  sharesDevice: boolean;
}

export interface BenchmarkSetup {
  cluster: Cluster;
  view: RenderOptions;
  setting: Pick<ComparisonSetting, 'warmup' | 'repeats' | 'linkGbits'>;
  trials: Trial[];
  onTrial(trial: Trial): void;
}

interface Sample {
  ms: number;
  bytes: number;
  timeline: Activity[];
}

/** Compares the strategies on the cluster's scene as it is now. */
export async function measureScene(bench: BenchmarkSetup): Promise<SceneResult> {
  const { cluster, view, trials } = bench;
  cluster.reconfigure({ transparency: 'channels' });
  const reference = await cluster.render({ ...view, workers: 1 });
  const nodes = await Promise.all(cluster.scene.graph.subtree().map(({ id }) => cluster.scene.inspect(id)));
  const hasVolumes = nodes.some(({ volume }) => volume);
  const result: SceneResult = { picture: await encodePreview(reference), runs: [], refused: new Map() };
  for (const trial of trials) {
    bench.onTrial(trial);
    try {
      const { still, ...timed } = await measureTrial(bench, trial);
      const [difference, tiles] = [
        await compareWithReference(still, reference.pixels, hasVolumes),
        await encodeTileThumbnails(still),
      ];
      result.runs.push({ ...trial, ...timed, ...difference, tiles });
    } catch (error) {
      // The reference was drawn, so it is the strategy that does not suit this scene.
      if (!(error instanceof InputError) || trial.transparency !== 'layered') throw error;
      result.refused.set(trial.transparency, error.message);
    }
  }
  return result;
}

async function measureTrial(
  { cluster, view, setting, trials }: BenchmarkSetup,
  { transparency, workers }: Trial,
): Promise<Pick<StrategyRun, 'measured' | 'modelled' | 'bytes'> & { still: Frame }> {
  /** Every run sees the same views, and starts with no knowledge of the load. */
  async function samplesOf(alone: boolean, sampleOf: (frame: Frame) => Omit<Sample, 'bytes'>): Promise<Sample[]> {
    cluster.reconfigure({ transparency });
    const samples: Sample[] = [];
    for (let index = 0; index < setting.warmup + setting.repeats; index++) {
      const frame = await cluster.render({ ...view, workers, alone, frame: index, step: 0 });
      checkNoneLost(cluster, workers);
      if (index >= setting.warmup) samples.push({ ...sampleOf(frame), bytes: frame.bytes });
    }
    return samples;
  }
  const measured = await samplesOf(false, asMeasured);
  const still = await cluster.render({ ...view, workers, keepTiles: true });
  const isModelled = trials.some(({ sharesDevice }) => sharesDevice);
  const modelled = isModelled
    ? timingOf(await samplesOf(true, (frame) => asModelled(frame, setting.linkGbits)))
    : undefined;
  return { still, measured: timingOf(measured), modelled, bytes: measured.map(({ bytes }) => bytes) };
}

/** A cluster carries on without a worker, but its times would then be filed under the wrong count. */
function checkNoneLost(cluster: Cluster, count: number): void {
  const { workers } = cluster.stats();
  if (workers.filter(({ state }) => state === 'ready').length < count || workers.some(({ restarts }) => restarts > 0)) {
    throw new ClusterError('A worker was lost, so the times cannot be compared.');
  }
}

const asMeasured = ({ startMs, endMs, timeline }: Frame): Omit<Sample, 'bytes'> => ({
  ms: endMs - startMs,
  timeline: timeline.map((span) => ({ ...span, startMs: span.startMs - startMs, endMs: span.endMs - startMs })),
});

function asModelled(frame: Frame, linkGbits: number): Omit<Sample, 'bytes'> {
  const timeline = modelTimeline(frame.plan.tasks, frame.timeline, linkGbits);
  return { ms: timeline.reduce((last, { endMs }) => Math.max(last, endMs), 0), timeline };
}

const timingOf = (samples: Sample[]): RunTiming => ({
  framesMs: samples.map(({ ms }) => ms),
  timeline: samples.toSorted((a, b) => a.ms - b.ms)[samples.length >> 1].timeline,
});
