// What a config does, for people: its compounds, and who sends what to whom.
import type { Task } from '../../common/plan.ts';
import { getOrInsert } from '../../common/collections.ts';
import type { Config } from '../config/model.ts';
import { printDecomposition } from '../config/print.ts';
import { findLayout } from '../display/screens.ts';
import { ConfigError } from '../config-error.ts';
import { LayoutPlanner } from '../plan/layout-planner.ts';
import { listNodes, isDrawingLeaf, type CompoundNode } from '../plan/compound-tree.ts';
import { dryRun } from './dry-run.ts';

export interface OutlinedCompound {
  channel: string;
  /** Its own keys as the file has them, and whether it draws. */
  details: string[];
  line?: number;
  children: OutlinedCompound[];
}

export interface OutlinedSend {
  from: OutlinedCompound;
  to: OutlinedCompound;
  what: string;
  /** The planner adds it, and the file does not name it. */
  isAdded: boolean;
}

/** The destination compounds of the layout that is shown. */
export interface Outline {
  compounds: OutlinedCompound[];
  sends: OutlinedSend[];
}

export function outlineOf(config: Config, layoutName?: string): Outline {
  const show = new LayoutPlanner(config, layoutName === undefined ? undefined : findLayout(config, layoutName));
  const outlined = new Map<CompoundNode, OutlinedCompound>();
  const outline = (branch: CompoundNode): OutlinedCompound =>
    getOrInsert(outlined, branch, () => {
      const { compound, channel } = branch;
      const name = compound.name ? [`name "${compound.name}"`] : [];
      const draws = isDrawingLeaf(branch) ? ['draws'] : branch.drawsLate ? ['draws the transparent content'] : [];
      const details = [...name, ...printDecomposition(compound).map((line) => line.trim()), ...draws];
      return {
        channel: channel?.name ?? '',
        details,
        line: compound.place?.line,
        children: branch.children.map(outline),
      };
    });
  const compounds = show.destinationNodes.map(outline);
  const frames = show.destinationNodes.flatMap(listNodes).flatMap((consumer) =>
    consumer.inputs.flatMap(({ frame, candidates }) =>
      candidates
        .filter(({ node: branch }) => outlined.has(branch))
        .map(({ node: branch, frame: { viewport } }): OutlinedSend => {
          const what = `frame "${frame.name}"${viewport ? `, viewport [ ${viewport.join(' ')} ]` : ''}`;
          return { from: outline(branch), to: outline(consumer), what, isAdded: false };
        }),
    ),
  );
  const depths = depthFramesOf(show).map(([from, to]): OutlinedSend => {
    return { from: outline(from), to: outline(to), what: 'opaque depth', isAdded: true };
  });
  return { compounds, sends: [...frames, ...depths] };
}

/** Who gives depth to whom in the first frame of a scene with both kinds of content. */
function depthFramesOf(show: LayoutPlanner): [CompoundNode, CompoundNode][] {
  if (show.screens.length === 0) return [];
  try {
    const { plan, makers } = dryRun(show, 1, () => {});
    const pairsOf = ({ id, inputs }: Task): (CompoundNode | undefined)[][] =>
      inputs.map(({ task }) => [makers[task]?.node, makers[id]?.node]);
    return plan.tasks
      .filter(({ kind }) => kind === 'draw')
      .flatMap(pairsOf)
      .flatMap(([from, to]): [CompoundNode, CompoundNode][] =>
        from && to && from.channel !== to.channel ? [[from, to]] : [],
      );
  } catch (error) {
    // A config with no plan still has its outline, and the findings say what is wrong.
    if (error instanceof ConfigError) return [];
    throw error;
  }
}

export function printOutline({ compounds, sends }: Outline): string {
  const linesOf = ({ channel, details, line, children }: OutlinedCompound, indent: string): string[] => [
    `${indent}${[`"${channel}"`, ...details].join('  ')}${line ? `  (line ${line})` : ''}`,
    ...children.flatMap((child) => linesOf(child, `${indent}  `)),
  ];
  const sent = sends.map(({ from, to, what }) => `  "${from.channel}" -> "${to.channel}": ${what}`);
  const tree = compounds.flatMap((compound) => linesOf(compound, '  '));
  return ['Compounds', ...tree, '', sent.length > 0 ? 'Sends' : 'Nothing is sent.', ...sent, ''].join('\n');
}

/** The outline in Graphviz's language: the tree in grey, frames in blue, and added depth frames dashed. */
export function graphOfOutline({ compounds, sends }: Outline): string {
  const ids = new Map<OutlinedCompound, number>();
  const idOf = (compound: OutlinedCompound): number => getOrInsert(ids, compound, () => ids.size);
  const label = (lines: string[]): string =>
    `"${lines.map((line) => line.replaceAll(/["\\]/g, '\\$&').replaceAll('&', '&amp;')).join('\\n')}"`;
  const statementsOf = (compound: OutlinedCompound): string[] => [
    `${idOf(compound)} [label=${label([compound.channel, ...compound.details])}]`,
    ...compound.children.flatMap((child) => [
      `${idOf(child)} -> ${idOf(compound)} [color=gray, arrowhead=none, weight=4]`,
      ...statementsOf(child),
    ]),
  ];
  const arrows = sends.map(({ from, to, what, isAdded }) => {
    const style = isAdded
      ? 'color=darkorange3, fontcolor=darkorange3, style=dashed'
      : 'color=royalblue, fontcolor=royalblue';
    return `${idOf(from)} -> ${idOf(to)} [label=${label(what.split(/, (?=viewport)/))}, ${style}]`;
  });
  const statements = [
    'rankdir=BT',
    'node [shape=box, style=rounded, fontname=Helvetica, fontsize=11]',
    'edge [fontname=Helvetica, fontsize=9]',
    ...compounds.flatMap(statementsOf),
    ...arrows,
  ];
  return ['digraph compounds {', ...statements.map((statement) => `  ${statement};`), '}', ''].join('\n');
}
