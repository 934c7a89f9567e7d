// Finds the mistakes in a config that Equalizer would not report, and would show as a wrong picture or a hang.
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
  type CompoundNode,
} from '../plan/compound-tree.ts';
import { dryRun } from './dry-run.ts';

/** Time-multiplexed compounds are followed until their pattern repeats, or for this many frames. */
const FRAMES_MAX = 256;
/** Each search for a near name reads all names, so only the first few misses get one. */
const HINTS_MAX = 20;

const warning = (message: string, location?: SourceLocation): Finding => ({ severity: 'warning', message, location });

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
    for (const { message, location } of checkLayout(new LayoutPlanner(config, layout, roots)))
      if (!known.has(message)) findings.push(warning(`${where}: ${message}`, location));
  }
  return findings.toSorted((a, b) => (a.location?.line ?? 0) - (b.location?.line ?? 0));
}

/** What goes wrong in a dry run of a layout. It moves the cuts of the planner's equalizers, so use a fresh planner. */
export function checkLayout(planner: LayoutPlanner): Finding[] {
  const findings = new Map<string, Finding>();
  const note = (finding: Finding, key = finding.message): unknown => findings.has(key) || findings.set(key, finding);
  // One broken link leaves many holes, so each place in the file is named once.
  const report = ({ message, location }: ConfigError, when = ''): unknown =>
    note(
      { severity: 'error', message: message + when, location },
      location ? `${location.line}:${location.column}` : message,
    );
  if (planner.screens.length === 0)
    report(new ConfigError('nothing is shown: no canvas has an active layout with a view'));
  for (const error of planner.destinationNodes.flatMap(checkStrategies)) report(error);
  for (const { name, destinationNodes } of planner.screens)
    if (
      !destinationNodes.flatMap(listNodes).some(({ inputs }) => inputs.length > 0) &&
      destinationNodes.flatMap(listDrawingLeaves).length === 0
    )
      note(warning(`nothing draws channel "${name}", so it stays blank`, destinationNodes[0].compound.location));
  const frames = countFramesToCheck(planner);
  try {
    for (let frame = 1; frame <= frames && planner.screens.length > 0; frame++) {
      const { passes } = dryRun(planner, frame, (error) => report(error, frames > 1 ? `, in frame ${frame}` : ''));
      for (const finding of findOverlaps(passes.flatMap(({ compounds }) => compounds))) note(finding);
    }
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    report(error);
  }
  return [...findings.values()];
}

function countFramesToCheck({ destinationNodes }: LayoutPlanner): number {
  const periods = [...new Set(destinationNodes.flatMap(listNodes).map(({ period }) => period))];
  let frames = 1;
  while (frames < FRAMES_MAX && periods.some((period) => frames % period !== 0)) frames++;
  return frames;
}

function checkStrategies(destination: CompoundNode): ConfigError[] {
  return [...groupBy(listDrawingLeaves(destination), ({ strategy }) => strategy)]
    .flatMap(([strategy, leaves]) => strategy?.checkLeaves?.(leaves) ?? [])
    .map(({ leaf, problem }) => new ConfigError(`${describeCompound(leaf)} ${problem}`, leaf.compound.location));
}

/** Drawing leaves that share pixels and a part of a range. The picture is right, but the work is done twice. */
function findOverlaps(compounds: ActiveCompound[]): Finding[] {
  const rangeOf = ({ ranges, node }: ActiveCompound): Pair =>
    node.content === 'transparent' ? ranges.transparent : ranges.opaque;
  const leaves = compounds.filter(
    (compound) => compound.node.isDrawingLeaf && intervalLength(rangeOf(compound)) > EDGE_TOLERANCE,
  );
  leaves.sort((a, b) => rangeOf(a)[0] - rangeOf(b)[0]);
  return [...groupBy(leaves, ({ grid }) => grid).values()].flatMap((onGrid) => {
    const open: ActiveCompound[] = [];
    return onGrid.flatMap((compound) => {
      const [from, to] = rangeOf(compound);
      const sharesContent = ({ node }: ActiveCompound): boolean =>
        CONTENT_KINDS.some((kind) => drawsKind(node, kind) && drawsKind(compound.node, kind));
      const reaches = (other: ActiveCompound): boolean => rangeOf(other)[1] > from + EDGE_TOLERANCE;
      while (open.length > 0 && !reaches(open[0])) open.shift();
      const earlier = open.find(
        (other) => reaches(other) && rectsOverlap(compound.rect, other.rect) && sharesContent(other),
      );
      open.push(compound);
      if (!earlier) return [];
      const range = [from, Math.min(to, rangeOf(earlier)[1])].map((edge) => Number(edge.toFixed(4))).join(' ');
      const other = `${describeCompound(earlier.node)} on line ${earlier.node.compound.location?.line}`;
      const message = `${describeCompound(compound.node)} overlaps ${other}: both draw range [ ${range} ] of some pixels`;
      return [warning(message, compound.node.compound.location)];
    });
  });
}

/** Frames with nothing at their other end, and compounds that can show nothing. */
export function findUnconnected(root: CompoundNode): Finding[] {
  const nodes = listNodes(root);
  const [inputs, outputs] = [nodes.flatMap((node) => node.inputs), nodes.flatMap((node) => node.outputs)];
  const read = new Set(inputs.map(({ frame }) => frame.name));
  const unread = outputs.map(({ frame }) => frame).filter(({ name }) => !read.has(name));
  const likely = unread.length > 0 ? unread : outputs.map(({ frame }) => frame);
  const unfed = inputs.filter(({ candidates }) => candidates.length === 0).map(({ frame }) => frame);
  const viewless = nodes.filter(
    (node) => node.destination === node && !destinationChannel(node) && listDrawingLeaves(node).length > 0,
  );
  return [
    ...unfed.map(({ name, location }, index) => {
      const hint = index < HINTS_MAX ? nearestHint(name, likely) : '';
      return warning(`input frame "${name}" has no output of that name under its root compound${hint}`, location);
    }),
    ...unread.map(({ name, location }) => warning(`output frame "${name}" is read by no input`, location)),
    ...viewless.map((node) =>
      warning(`${describeCompound(node)} shows no view and has no wall, so it draws nothing`, node.compound.location),
    ),
  ];
}
