import os from 'node:os';
import { basename } from 'node:path';
import { readManifest } from '../../common/package-files.ts';
import { checkView, launch, Scene, type Cluster, type LaunchOptions, type Transparency } from '../../library/index.ts';
import { interruptSignal } from '../interrupt.ts';
import { clearProgress, showEvent, showProgress } from '../messages.ts';
import {
  applyQuality,
  toLaunchOptions,
  toNodeStyle,
  toViewOptions,
  type ClusterFlags,
  type SceneFlags,
  type ViewFlags,
} from '../options.ts';
import { checkReportFiles, prepareFolder, writeReport } from './report.ts';
import { measureScene, type BenchmarkSetup } from './measure.ts';
import { workersText, type SceneResult, type Comparison, type ComparisonSetting } from './results.ts';
import { buildSweepScene, SWEPT_SHARES } from './sweep-scene.ts';
import { parseStrategies, planTrials } from './trials.ts';

export interface CompareFlags extends Omit<ClusterFlags, 'workers' | 'transparency'>, SceneFlags, ViewFlags {
  out: string;
  workers?: number[];
  transparency?: string[];
  warmup: number;
  repeats: number;
  orbit: number;
  link: number;
}

/** The worker counts that are tried if there is only one GPU. They share it, so their times are modelled. */
const SINGLE_GPU_COUNTS = [2, 4];

export async function compare(inputs: string[], flags: CompareFlags): Promise<void> {
  const strategies = parseStrategies(flags.transparency);
  checkView(toViewOptions(flags));
  await prepareFolder(flags.out);
  const signal = interruptSignal();
  const scene = new Scene({ allowCode: flags.allowCode, allowPaths: flags.allowPath, onEvent: showEvent });
  let comparison: Comparison;
  try {
    if (inputs.length > 0) await scene.open(inputs, toNodeStyle(flags), signal);
    applyQuality(scene, flags);
    const options = toLaunchOptions({ ...flags, workers: undefined, transparency: 'channels' }, signal);
    const { cluster, counts } = await launchForCounts(scene, options, flags.workers);
    try {
      await checkReportFiles(flags.out, scene);
      comparison = await measure(cluster, counts, strategies, inputs, flags);
    } finally {
      await cluster.close();
    }
  } finally {
    clearProgress();
    await scene.close();
  }
  await writeReport(comparison, flags.out);
}

/** One cluster serves every count, so a worker has the same device and the same cores in all runs. */
async function launchForCounts(
  scene: Scene,
  options: LaunchOptions,
  counts?: number[],
): Promise<{ cluster: Cluster; counts: number[] }> {
  const workers = counts && options.config === undefined ? Math.max(...counts) : undefined;
  const cluster = await launch(scene, { ...options, workers });
  const started = cluster.stats().workers.length;
  if (counts || started > 1 || options.config !== undefined) return { cluster, counts: counts ?? [started] };
  await cluster.close();
  return launchForCounts(scene, options, SINGLE_GPU_COUNTS);
}

async function measure(
  cluster: Cluster,
  counts: number[],
  strategies: Transparency[],
  inputs: string[],
  flags: CompareFlags,
): Promise<Comparison> {
  await cluster.ready();
  const running = () => cluster.stats().workers.filter(({ state }) => state === 'ready');
  const trials = planTrials(strategies, counts, running(), flags.pin ? os.hostname() : undefined);
  const setting = describeSetting(cluster, inputs, flags);
  const total = trials.length * (inputs.length > 0 ? 1 : SWEPT_SHARES.length);
  let startedCount = 0;
  const setup: BenchmarkSetup = {
    cluster,
    setting,
    trials,
    // A large picture is normally drawn in several regions, but the model needs one plan for each frame.
    view: { ...toViewOptions(flags), orbit: flags.orbit, piecePixels: Infinity },
    onTrial: ({ transparency, workers }) =>
      showProgress('comparing', startedCount++ / total, `(${transparency} on ${workersText(workers)})`),
  };
  if (inputs.length > 0) return { setting, scenes: [await measureScene(setup)] };
  const setShare = await buildSweepScene(cluster.scene);
  const scenes: SceneResult[] = [];
  for (const transparentShare of SWEPT_SHARES) {
    setShare(transparentShare);
    scenes.push({ ...(await measureScene(setup)), transparentShare });
  }
  return { setting, scenes };
}

function describeSetting(
  cluster: Cluster,
  inputs: string[],
  { size, warmup, repeats, orbit, link, pin }: CompareFlags,
): ComparisonSetting {
  const { version } = readManifest();
  return {
    title: inputs.map((input) => basename(input)).join(', ') || 'Where parallel transparency overtakes serial',
    date: new Date().toISOString(),
    size: size ?? cluster.setup.size,
    warmup,
    repeats,
    orbitDegrees: orbit,
    linkGbits: link,
    pinned: pin ?? false,
    hardware: {
      processor: `${os.cpus().at(0)?.model ?? 'unknown'} (${os.arch()})`,
      cores: os.availableParallelism(),
      memoryGb: Math.round(os.totalmem() / 2 ** 30),
      workers: cluster.stats().workers.map(({ host, adapter }) => ({ host, adapter })),
    },
    versions: { sortlast: version, node: process.versions.node, system: `${os.type()} ${os.release()}` },
  };
}
