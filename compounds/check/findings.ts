// Finds what Equalizer passes over in silence.
import { EDGE_TOLERANCE, rectsOverlap, intervalLength } from '../unit-rect.ts';
import { groupBy } from '../../common/collections.ts';
import type { Config, Finding, ConfigLayout, Pair, SourceLocation } from '../config/model.ts';
import { nearestHint } from '../config/reader.ts';
import { findLayout } from '../display/screens.ts';
import { ConfigError } from '../config-error.ts';
import type { ActiveCompound } from '../plan/active-compounds.ts';
import { LayoutPlanner } from '../plan/layout-planner.ts';
import {
  listNodes,
  describeCompound,
  destinationChannel,
  listDrawingLeaves,
  drawsKind,
  resolveCompounds,
  CONTENT_KINDS,
  isDrawingLeaf,
  type CompoundNode,
} from '../plan/compound-tree.ts';
import { dryRun } from './dry-run.ts';

/** Time-multiplexed compounds are followed until their periods come round, or for this many frames. */
const FRAMES_MAX = 256;
/** Each search for a near name reads all names, so only the first few misses get one. */
const HINTS_MAX = 20;

const warning = (message: string, place?: SourceLocation): Finding => ({ severity: 'warning', message, place });

/** Errors are what keeps the shown layout from giving its picture. Everything else is a warning. */
export function checkConfig(config: Config, layoutName?: string): Finding[] {
  const chosen = layoutName === undefined ? undefined : findLayout(config, layoutName);
  const roots = resolveCompounds(config);
  const shown = new LayoutPlanner(config, chosen, roots);
  const active = new Set<ConfigLayout>(shown.screens.map(({ destination }) => destination.shows.layout));
  const listed = new Set(config.canvases.flatMap(({ layouts }) => layouts));
  const findings = [...config.warnings, ...roots.flatMap(findUnconnected), ...checkLayout(shown)];
  for (const [index, layout] of config.layouts.entries()) {
    if (active.has(layout) || !listed.has(layout)) continue;
    const where = `in layout ${layout.name ? `"${layout.name}"` : index}, which is not shown`;
    const known = new Set(findings.map(({ message }) => message));
    for (const { message, place } of checkLayout(new LayoutPlanner(config, layout, roots)))
      if (!known.has(message)) findings.push(warning(`${where}: ${message}`, place));
  }
  return findings.toSorted((a, b) => (a.place?.line ?? 0) - (b.place?.line ?? 0));
}

/** What goes wrong when a show is run. It teaches the show's equalizers nothing, but moves their cuts. */
export function checkLayout(show: LayoutPlanner): Finding[] {
  const findings = new Map<string, Finding>();
  const note = (finding: Finding, key = finding.message): unknown => findings.has(key) || findings.set(key, finding);
  // One broken link leaves many holes, so each place in the file is named once.
  const report = ({ message, place }: ConfigError, when = ''): unknown =>
    note({ severity: 'error', message: message + when, place }, place ? `${place.line}:${place.column}` : message);
  if (show.screens.length === 0)
    report(new ConfigError('nothing is shown: no canvas has an active layout with a view'));
  for (const fault of show.destinationNodes.flatMap(mixedChannelsOf)) report(fault);
  for (const { name, destinationNodes: tops } of show.screens)
    if (
      !tops.flatMap(listNodes).some(({ inputs }) => inputs.length > 0) &&
      tops.flatMap(listDrawingLeaves).length === 0
    )
      note(warning(`nothing draws channel "${name}", so it stays blank`, tops[0].compound.place));
  const frames = framesToRehearse(show);
  try {
    for (let frame = 1; frame <= frames && show.screens.length > 0; frame++) {
      const { jobs } = dryRun(show, frame, (fault) => report(fault, frames > 1 ? `, in frame ${frame}` : ''));
      for (const finding of overlapsAmong(jobs)) note(finding);
    }
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    report(error);
  }
  return [...findings.values()];
}

function framesToRehearse({ destinationNodes: tops }: LayoutPlanner): number {
  const periods = [...new Set(tops.flatMap(listNodes).map(({ period }) => period))];
  let frames = 1;
  while (frames < FRAMES_MAX && periods.some((period) => frames % period !== 0)) frames++;
  return frames;
}

function mixedChannelsOf(top: CompoundNode): ConfigError[] {
  const leaves = listDrawingLeaves(top).filter(({ transparency }) => transparency === 'channels');
  return [...groupBy(leaves, ({ channel }) => channel).values()].flatMap((onChannel) => {
    const mixed = onChannel.find(({ content }) => content === 'all' || content !== onChannel[0].content);
    if (!mixed) return [];
    const cause = `${describeCompound(mixed)} gives its channel both opaque and transparent content`;
    const cure = 'write content OPAQUE or content TRANSPARENT, and use a channel for each';
    return [new ConfigError(`${cause}, which transparency CHANNELS forbids; ${cure}`, mixed.compound.place)];
  });
}

/** Drawing leaves that share pixels and a part of a range. The picture is right, but the work is done twice. */
function overlapsAmong(jobs: ActiveCompound[]): Finding[] {
  const rangeOf = ({ ranges: shares, node: branch }: ActiveCompound): Pair =>
    branch.content === 'transparent' ? shares.transparent : shares.opaque;
  const leaves = jobs.filter((job) => isDrawingLeaf(job.node) && intervalLength(rangeOf(job)) > EDGE_TOLERANCE);
  leaves.sort((a, b) => rangeOf(a)[0] - rangeOf(b)[0]);
  return [...groupBy(leaves, ({ grid }) => grid).values()].flatMap((onGrid) => {
    const open: ActiveCompound[] = [];
    return onGrid.flatMap((job) => {
      const [from, to] = rangeOf(job);
      const sharesContent = ({ node: branch }: ActiveCompound): boolean =>
        CONTENT_KINDS.some((kind) => drawsKind(branch, kind) && drawsKind(job.node, kind));
      const reaches = (other: ActiveCompound): boolean => rangeOf(other)[1] > from + EDGE_TOLERANCE;
      while (open.length > 0 && !reaches(open[0])) open.shift();
      const earlier = open.find(
        (other) => reaches(other) && rectsOverlap(job.rect, other.rect) && sharesContent(other),
      );
      open.push(job);
      if (!earlier) return [];
      const range = [from, Math.min(to, rangeOf(earlier)[1])].map((edge) => Number(edge.toFixed(4))).join(' ');
      const other = `${describeCompound(earlier.node)} on line ${earlier.node.compound.place?.line}`;
      const message = `${describeCompound(job.node)} overlaps ${other}: both draw range [ ${range} ] of some pixels`;
      return [warning(message, job.node.compound.place)];
    });
  });
}

/** Frames with nothing at their other end, and compounds that can show nothing. */
export function findUnconnected(root: CompoundNode): Finding[] {
  const branches = listNodes(root);
  const [inputs, outputs] = [branches.flatMap((branch) => branch.inputs), branches.flatMap((branch) => branch.outputs)];
  const read = new Set(inputs.map(({ frame }) => frame.name));
  const unread = outputs.map(({ frame }) => frame).filter(({ name }) => !read.has(name));
  const likely = unread.length > 0 ? unread : outputs.map(({ frame }) => frame);
  const unfed = inputs.filter(({ candidates }) => candidates.length === 0).map(({ frame }) => frame);
  const blind = branches.filter(
    (branch) => branch.destination === branch && !destinationChannel(branch) && listDrawingLeaves(branch).length > 0,
  );
  return [
    ...unfed.map(({ name, place }, index) => {
      const hint = index < HINTS_MAX ? nearestHint(name, likely) : '';
      return warning(`input frame "${name}" has no output of that name under its root compound${hint}`, place);
    }),
    ...unread.map(({ name, place }) => warning(`output frame "${name}" is read by no input`, place)),
    ...blind.map((branch) =>
      warning(`${describeCompound(branch)} shows no view and has no wall, so it draws nothing`, branch.compound.place),
    ),
  ];
}
