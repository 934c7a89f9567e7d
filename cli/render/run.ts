import { readFileSync } from 'node:fs';
import { checkView, filmLengthOf, formatOf, InputError, writeWhole } from '../../library/index.ts';
import type { Cluster, Frame } from '../../library/index.ts';
import { Interrupted, interruption } from '../interrupt.ts';
import { clearProgress, say, showProgress } from '../messages.ts';
import { launchFor, viewOptionsOf, type ClusterFlags, type SceneFlags, type ViewFlags } from '../options.ts';
import { checkDistinct, checkWritable, OutPattern } from './names.ts';
import { Output, saveUnnamed } from './output.ts';
import { digestsOf, finishedFrames, labelFor, type Digests } from './resume.ts';
import { Stats } from './stats.ts';
import { Trace } from './trace.ts';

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
function checkFlags(flags: RenderFlags, pattern?: OutPattern): void {
  checkView(viewOptionsOf(flags));
  if (flags.resume && !pattern?.byFrame) throw new InputError('--resume needs an --out with %d or %04d in it.');
  if (pattern) formatOf(pattern.text, pattern.byChannel ? [] : flags.size);
  if (pattern) pattern.checkWritable();
  else checkWritable('a new picture.png');
  for (const path of given(flags.stats, flags.trace)) checkWritable(path);
}

/** The cluster is left out: another allocation may carry on, and gives the same pictures. */
function filmDigests({ scene }: Cluster, flags: RenderFlags): Promise<Digests> {
  const settings = Object.fromEntries(SHAPING_FLAGS.map((name) => [`--${name}`, flags[name]]));
  return digestsOf(scene, { ...settings, 'the config': flags.config && readFileSync(flags.config, 'utf8') });
}

/** Draws the frames, and gives the last. Those of a film are saved as they come, and kept whatever happens. */
async function drawFrames(
  cluster: Cluster,
  flags: RenderFlags,
  pattern: OutPattern | undefined,
  signal: AbortSignal,
  record: (frame: Frame) => void,
): Promise<Frame | undefined> {
  const count = flags.frames ?? filmLengthOf(cluster.scene.graph);
  const digests = pattern?.byFrame ? await filmDigests(cluster, flags) : {};
  const labelOf = ({ sideFiles }: Frame) => labelFor(digests, sideFiles);
  const film = pattern?.byFrame ? new Output(pattern, cluster.setup.pictures, labelOf) : undefined;
  const finished =
    film && flags.resume ? await finishedFrames(count, (frame) => film.pathsOf(frame), digests) : new Set();
  if (flags.resume) say(`${finished.size} of ${count} frames are already there.`);

  const options = {
    ...viewOptionsOf(flags),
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

async function saveLast(frame: Frame, input: string, pattern?: OutPattern): Promise<void> {
  if (!pattern) return saveUnnamed(frame, input);
  const output = new Output(
    pattern,
    frame.pictures.map(({ name }) => name),
  );
  await output.add(frame);
  await output.finish();
}

export async function render(inputs: string[], flags: RenderFlags): Promise<void> {
  const pattern = flags.out === undefined ? undefined : new OutPattern(flags.out);
  checkFlags(flags, pattern);
  const reports = [
    { path: flags.stats, report: new Stats() },
    { path: flags.trace, report: new Trace() },
  ].flatMap(({ path, report }) => (path === undefined ? [] : [{ path, report }]));
  const record = (frame: Frame) => reports.forEach(({ report }) => report.add(frame));

  const signal = interruption();
  const cluster = await launchFor(inputs, flags, signal);
  // The encoder takes a tenth of a second to load, which is better spent while the first frame is drawn.
  import('sharp').catch(() => {});
  try {
    checkDistinct(given(pattern?.pathOf(0), flags.stats, flags.trace), [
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
    if (frames > 0) for (const { path, report } of reports) await writeWhole(path, report.text(workers));
  }
}
