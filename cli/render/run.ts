import { readFileSync } from 'node:fs';
import { writeFileAtomic } from '../../common/write.ts';
import { checkView, filmLengthOf, choosePictureFormat, InputError } from '../../library/index.ts';
import type { Cluster, Frame } from '../../library/index.ts';
import { Interrupted, interruptSignal } from '../interrupt.ts';
import { clearProgress, printMessage, showProgress } from '../messages.ts';
import { launchFromFlags, toViewOptions, type ClusterFlags, type SceneFlags, type ViewFlags } from '../options.ts';
import { checkDistinct, checkWritable, OutputPattern } from './names.ts';
import { FrameWriter, saveUnnamed } from './frame-writer.ts';
import { computeDigests, findFinishedFrames, encodeFrameLabel, type SettingDigests } from './resume.ts';
import { StatsReport } from './stats.ts';
import { TraceReport } from './trace.ts';

export interface RenderFlags extends ClusterFlags, SceneFlags, ViewFlags {
  out?: string;
  frames?: number;
  orbit?: number;
  resume?: boolean;
  stats?: string;
  trace?: string;
}

const SHAPING_FLAGS = ['size', 'view', 'up', 'ortho', 'background', 'samples', 'orbit', 'fps', 'layout'] as const;

const given = (...paths: (string | undefined)[]): string[] => paths.filter((path) => path !== undefined);

/** Finds what can be found wrong before any work is done. */
function checkFlags(flags: RenderFlags, pattern?: OutputPattern): void {
  checkView(toViewOptions(flags));
  if (flags.resume && !pattern?.byFrame) throw new InputError('--resume needs an --out with %d or %04d in it.');
  if (pattern) choosePictureFormat(pattern.text, pattern.byChannel ? [] : flags.size);
  if (pattern) pattern.checkWritable();
  else checkWritable('a new picture.png');
  for (const path of given(flags.stats, flags.trace)) checkWritable(path);
}

/** The cluster is left out: another allocation may carry on, and gives the same pictures. */
function filmDigests({ scene }: Cluster, flags: RenderFlags): Promise<SettingDigests> {
  const settings = Object.fromEntries(SHAPING_FLAGS.map((name) => [`--${name}`, flags[name]]));
  return computeDigests(scene, { ...settings, 'the config': flags.config && readFileSync(flags.config, 'utf8') });
}

/** Draws the frames, and gives the last. Those of a film are saved as they come, and kept whatever happens. */
async function drawFrames(
  cluster: Cluster,
  flags: RenderFlags,
  pattern: OutputPattern | undefined,
  signal: AbortSignal,
  record: (frame: Frame) => void,
): Promise<Frame | undefined> {
  const count = flags.frames ?? filmLengthOf(cluster.scene.graph);
  const digests = pattern?.byFrame ? await filmDigests(cluster, flags) : {};
  const labelOf = ({ sideFiles }: Frame) => encodeFrameLabel(digests, sideFiles);
  const film = pattern?.byFrame ? new FrameWriter(pattern, cluster.setup.pictures, labelOf) : undefined;
  const finished =
    film && flags.resume ? await findFinishedFrames(count, (frame) => film.framePaths(frame), digests) : new Set();
  if (flags.resume) printMessage(`${finished.size} of ${count} frames are already there.`);

  const options = {
    ...toViewOptions(flags),
    orbit: flags.orbit,
    count,
    skip: (frame: number) => finished.has(frame),
    signal,
  };
  let last: Frame | undefined;
  let doneCount = finished.size;
  try {
    for await (last of cluster.frames(options)) {
      record(last);
      doneCount++;
      await film?.add(last);
      showProgress('drawing', doneCount / count, `(frame ${doneCount} of ${count})`);
    }
  } catch (error) {
    if (!(film && signal.reason instanceof Interrupted)) throw error;
    throw new Interrupted(`${signal.reason.message} ${doneCount} of ${count} frames are kept; --resume carries on.`);
  } finally {
    await film?.finish();
  }
  return last;
}

async function saveLast(frame: Frame, input: string, pattern?: OutputPattern): Promise<void> {
  if (!pattern) return saveUnnamed(frame, input);
  const output = new FrameWriter(
    pattern,
    frame.pictures.map(({ name }) => name),
  );
  await output.add(frame);
  await output.finish();
}

export async function render(inputs: string[], flags: RenderFlags): Promise<void> {
  const pattern = flags.out === undefined ? undefined : new OutputPattern(flags.out);
  checkFlags(flags, pattern);
  const reports = [
    { path: flags.stats, report: new StatsReport() },
    { path: flags.trace, report: new TraceReport() },
  ].flatMap(({ path, report }) => (path === undefined ? [] : [{ path, report }]));
  const record = (frame: Frame) => reports.forEach(({ report }) => report.add(frame));

  const signal = interruptSignal();
  const cluster = await launchFromFlags(inputs, flags, signal);
  // The encoder takes a tenth of a second to load, which is better spent while the first frame is drawn.
  import('sharp').catch(() => {});
  try {
    checkDistinct(given(pattern?.format(0), flags.stats, flags.trace), [
      ...given(flags.config),
      ...inputs,
      ...cluster.scene.files,
    ]);
    const last = await drawFrames(cluster, flags, pattern, signal, record);
    await Promise.all([last && !pattern?.byFrame && saveLast(last, inputs[0], pattern), cluster.close()]);
  } finally {
    clearProgress();
    await cluster.close();
    // What a film cost before it was cut short is worth keeping too.
    const { frames, workers } = cluster.stats();
    if (frames > 0) for (const { path, report } of reports) await writeFileAtomic(path, report.text(workers));
  }
}
