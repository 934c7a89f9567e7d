import os from 'node:os';
import { basename } from 'node:path';
import { readManifest } from '../../common/package-files.ts';
import { checkView, launch, Scene, type Cluster, type LaunchOptions } from '../../library/index.ts';
import { interruption } from '../interrupt.ts';
import { clearProgress, showEvent, showProgress } from '../messages.ts';
import {
  launchOptionsOf,
  styleOf,
  viewOptionsOf,
  type ClusterFlags,
  type SceneFlags,
  type ViewFlags,
} from '../options.ts';
import { prepareFolder, report } from './files.ts';
import { measureCase, type Bench } from './measure.ts';
import { workersText, type Case, type Comparison, type Setting, type Strategy } from './results.ts';
import { buildSweepScene, SWEPT_SHARES } from './sweep-scene.ts';
import { strategiesOf, trialsOf } from './trials.ts';

export interface CompareFlags extends Omit<ClusterFlags, 'workers' | 'transparency'>, SceneFlags, ViewFlags {
  out: string;
  workers?: number[];
  transparency?: string[];
  warmup: number;
  repeats: number;
  orbit: number;
  link: number;
}

/** What a machine with one GPU tries, so that the model has something to say. */
const SHARING_COUNTS = [2, 4];

export async function compare(inputs: string[], flags: CompareFlags): Promise<void> {
  const strategies = strategiesOf(flags.transparency);
  checkView(viewOptionsOf(flags));
  await prepareFolder(flags.out);
  const signal = interruption();
  const scene = new Scene({ allowCode: flags.allowCode, onEvent: showEvent });
  let comparison: Comparison;
  try {
    if (inputs.length > 0) await scene.open(inputs, styleOf(flags), signal);
    const options = launchOptionsOf({ ...flags, workers: undefined, transparency: 'channels' }, signal);
    const { cluster, counts } = await launchForCounts(scene, options, flags.workers);
    comparison = await measure(cluster, counts, strategies, inputs, flags).finally(() => cluster.close());
  } finally {
    clearProgress();
    await scene.close();
  }
  await report(comparison, flags.out);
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
  return launchForCounts(scene, options, SHARING_COUNTS);
}

async function measure(
  cluster: Cluster,
  counts: number[],
  strategies: Strategy[],
  inputs: string[],
  flags: CompareFlags,
): Promise<Comparison> {
  await cluster.ready();
  const running = () => cluster.stats().workers.filter(({ state }) => state === 'ready');
  const trials = trialsOf(strategies, counts, running(), flags.pin ? os.hostname() : undefined);
  const setting = settingOf(cluster, inputs, flags);
  const total = trials.length * (inputs.length > 0 ? 1 : SWEPT_SHARES.length);
  let begun = 0;
  const bench: Bench = {
    cluster,
    setting,
    trials,
    // A picture in pieces would have several plans a frame.
    view: { ...viewOptionsOf(flags), orbit: flags.orbit, piecePixels: Infinity },
    onTrial: ({ transparency, workers }) =>
      showProgress('comparing', begun++ / total, `(${transparency} on ${workersText(workers)})`),
  };
  if (inputs.length > 0) return { setting, cases: [await measureCase(bench)] };
  const setShare = await buildSweepScene(cluster.scene);
  const cases: Case[] = [];
  for (const transparentShare of SWEPT_SHARES) {
    setShare(transparentShare);
    cases.push({ ...(await measureCase(bench)), transparentShare });
  }
  return { setting, cases };
}

function settingOf(
  cluster: Cluster,
  inputs: string[],
  { size, warmup, repeats, orbit, link, pin }: CompareFlags,
): Setting {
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
