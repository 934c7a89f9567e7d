import { readFileSync } from 'node:fs';
import { writeFileAtomic } from '../../common/write.ts';
import {
  checkVideo,
  checkView,
  choosePictureFormat,
  filmLengthOf,
  InputError,
  isVideoPath,
} from '../../library/index.ts';
import type { Cluster, Frame } from '../../library/index.ts';
import { Interrupted, interruptSignal } from '../interrupt.ts';
import { clearProgress, printMessage, showProgress } from '../messages.ts';
import { launchFromFlags, toViewOptions, type ClusterFlags, type SceneFlags, type ViewFlags } from '../options.ts';
import { checkDistinct, checkWritable } from '../output-checks.ts';
import { FrameWriter, saveUnnamed } from './frame-writer.ts';
import { OutputPattern } from './names.ts';
import { FilmLabels, findFinishedFrames } from './resume.ts';
import { toSettings, type SettingsFlags } from './settings.ts';
import { StatsReport } from './stats.ts';
import { TraceReport } from './trace.ts';
import { writeVideos } from './videos.ts';

export interface RenderFlags extends ClusterFlags, SceneFlags, ViewFlags, SettingsFlags {
  out?: string;
  frames?: number;
  orbit?: number;
  rate?: number;
  resume?: boolean;
  stats?: string;
  trace?: string;
}

/** One run of the command, once its cluster has been launched. */
interface RenderRun {
  cluster: Cluster;
  flags: RenderFlags;
  frameCount: number;
  signal: AbortSignal;
  onFrame(frame: Frame): void;
}

/** The flags that change the pictures without being part of the scene. A resumed film must have the same. */
const PICTURE_FLAGS = [
  'size',
  'view',
  'up',
  'ortho',
  'background',
  'samples',
  'pixelRatio',
  'orbit',
  'fps',
  'layout',
] as const;

const toOptionName = (flag: string): string => `--${flag.replaceAll(/[A-Z]/g, '-$&').toLowerCase()}`;

const defined = (...paths: (string | undefined)[]): string[] => paths.filter((path) => path !== undefined);

/** Throws if the output's format cannot be written, or cannot hold a joined picture of this size. */
async function checkFormat({ text, byFrame, byChannel }: OutputPattern, size?: number[], rate?: number): Promise<void> {
  if (!isVideoPath(text)) choosePictureFormat(text, byChannel ? [] : size);
  else if (byFrame) throw new InputError(`${text}: a video holds all frames, so its name takes no %d`);
  else await checkVideo(text, byChannel ? [] : size, rate);
}

/** The checks that need no cluster and no scene. */
async function checkFlags(flags: RenderFlags, pattern?: OutputPattern): Promise<void> {
  checkView(toViewOptions(flags));
  if (flags.resume && !pattern?.byFrame) throw new InputError('--resume needs an --out with %d or %04d in it.');
  if (flags.rate !== undefined && !isVideoPath(flags.out ?? ''))
    throw new InputError('--rate needs an --out that ends in .mp4 or .webm.');
  if (pattern) await checkFormat(pattern, flags.size, flags.rate);
  if (pattern) pattern.checkWritable();
  else checkWritable('a new picture.png');
  for (const path of defined(flags.stats, flags.trace)) checkWritable(path);
}

/** Refuses a run that would write one file twice, or over one that it reads. Gives the frames that may exist already. */
async function checkOutputs(
  { cluster, flags, frameCount, signal }: RenderRun,
  writer?: FrameWriter,
): Promise<number[]> {
  const otherOutputs = defined(flags.stats, flags.trace, flags.joinFile);
  const frames = (await writer?.framesAtRisk(frameCount, otherOutputs)) ?? [];
  const pictures = frames.flatMap((frame) => writer?.framePaths(frame) ?? []);
  await checkDistinct([...pictures, ...otherOutputs]);
  for (const path of [...pictures, ...defined(flags.stats, flags.trace)]) await cluster.scene.checkOutput(path, signal);
  return frames;
}

/** Draws every frame but the finished ones. */
async function* drawFrames(run: RenderRun, finished: ReadonlySet<number> = new Set()): AsyncGenerator<Frame> {
  const { cluster, flags, frameCount: count, signal } = run;
  const skip = (frame: number): boolean => finished.has(frame);
  let doneCount = finished.size;
  for await (const frame of cluster.frames({ ...toViewOptions(flags), orbit: flags.orbit, count, skip, signal })) {
    run.onFrame(frame);
    yield frame;
    doneCount++;
    showProgress(
      'drawing',
      count === Infinity ? NaN : doneCount / count,
      `(frame ${doneCount}${count === Infinity ? '' : ` of ${count}`})`,
    );
  }
}

/** The cluster is no part of a label: another allocation may resume the film, and gives the same pictures. */
function createLabels({ cluster, flags }: RenderRun): Promise<FilmLabels> {
  const settings = Object.fromEntries(PICTURE_FLAGS.map((name) => [toOptionName(name), flags[name]]));
  const config = flags.config && readFileSync(flags.config, 'utf8');
  return FilmLabels.create(cluster.scene, { ...settings, 'the config': config });
}

/** Saves each frame as it comes, so that the finished ones are kept whatever happens. */
async function renderFilm(run: RenderRun, writer: FrameWriter, existingFrames: number[]): Promise<void> {
  const { flags, frameCount, signal } = run;
  const labels = await createLabels(run);
  const resumable = flags.resume ? existingFrames : [];
  const finished = await findFinishedFrames(resumable, (frame) => writer.framePaths(frame), labels, signal);
  if (flags.resume) printMessage(`${finished.size} of ${frameCount} frames are already there.`);
  let keptCount = finished.size;
  try {
    for await (const frame of drawFrames(run, finished)) {
      keptCount++;
      await writer.add(frame, labels.encode(frame.sideFiles));
    }
  } catch (error) {
    if (!(signal.reason instanceof Interrupted)) throw error;
    const kept =
      frameCount === Infinity
        ? `${keptCount} frames are kept.`
        : `${keptCount} of ${frameCount} frames are kept; --resume carries on.`;
    throw new Interrupted(`${signal.reason.message} ${kept}`);
  } finally {
    await writer.finish();
  }
}

/** Draws every frame, and saves the last while the workers shut down. */
async function renderStill(run: RenderRun, input: string, writer?: FrameWriter): Promise<void> {
  let last: Frame | undefined;
  for await (const frame of drawFrames(run)) last = frame;
  if (!last) return;
  const saving = writer ? writer.add(last).then(() => writer.finish()) : saveUnnamed(last, input);
  await Promise.all([saving, run.cluster.close()]);
}

export async function render(inputs: string[], flags: RenderFlags): Promise<void> {
  const pattern = flags.out === undefined ? undefined : new OutputPattern(flags.out);
  await checkFlags(flags, pattern);
  const reports = [
    { path: flags.stats, report: new StatsReport() },
    { path: flags.trace, report: new TraceReport() },
  ].flatMap(({ path, report }) => (path === undefined ? [] : [{ path, report }]));
  const onFrame = (frame: Frame): void => reports.forEach(({ report }) => report.add(frame));

  const signal = interruptSignal();
  const cluster = await launchFromFlags(inputs, flags, signal);
  // The encoder takes a tenth of a second to load, which is better spent while the first frame is drawn.
  import('sharp').catch(() => {});
  try {
    cluster.scene.configure(toSettings(flags, cluster.scene.graph.settings));
    const run = { cluster, flags, signal, onFrame, frameCount: flags.frames ?? filmLengthOf(cluster.scene.graph) };
    if (pattern && !flags.size) await checkFormat(pattern, cluster.setup.size);
    const writer = pattern && new FrameWriter(pattern, cluster.setup.pictures);
    const existingFrames = await checkOutputs(run, writer);
    const cannotRepeat = filmLengthOf(cluster.scene.graph) === Infinity;
    if (cannotRepeat && flags.resume) throw new InputError('--resume cannot carry on with a stream.');
    const video = { rate: flags.rate, cannotRepeat };
    if (writer && isVideoPath(pattern.text)) await writeVideos(drawFrames(run), writer.frameFiles(0), video);
    else if (writer && pattern.byFrame) await renderFilm(run, writer, existingFrames);
    else await renderStill(run, inputs[0], writer);
  } finally {
    clearProgress();
    await cluster.close();
    // A film that was cut short gets its reports too.
    const { frames, workers, reading } = cluster.stats();
    for (const { path, report } of frames > 0 ? reports : []) {
      // More side files are known now than at the start.
      await cluster.scene.checkOutput(path);
      await writeFileAtomic(path, report.text(workers, reading));
    }
  }
}
