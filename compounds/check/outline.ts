// What a config does, for people: its compounds, and who sends what to whom.
import type { Task } from '../../common/plan.ts';
import { getOrInsert } from '../../common/collections.ts';
import type { Config } from '../config/model.ts';
import { printDecomposition } from '../config/print.ts';
import { findLayout } from '../display/screens.ts';
import { ConfigError } from '../config-error.ts';
import { LayoutPlanner } from '../plan/layout-planner.ts';
import { listNodes, type CompoundNode } from '../plan/compound-tree.ts';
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
  const planner = new LayoutPlanner(config, layoutName === undefined ? undefined : findLayout(config, layoutName));
  const outlined = new Map<CompoundNode, OutlinedCompound>();
  const outline = (node: CompoundNode): OutlinedCompound =>
    getOrInsert(outlined, node, () => {
      const { compound, channel } = node;
      const name = compound.name ? [`name "${compound.name}"`] : [];
      const draws = node.isDrawingLeaf ? ['draws'] : node.drawsAfterAssembly ? ['draws the transparent content'] : [];
      const details = [...name, ...printDecomposition(compound).map((line) => line.trim()), ...draws];
      return {
        channel: channel?.name ?? '',
        details,
        line: compound.location?.line,
        children: node.children.map(outline),
      };
    });
  const compounds = planner.destinationNodes.map(outline);
  const frames = planner.destinationNodes.flatMap(listNodes).flatMap((consumer) =>
    consumer.inputs.flatMap(({ frame, candidates }) =>
      candidates
        .filter(({ node }) => outlined.has(node))
        .map(({ node, frame: { viewport } }): OutlinedSend => {
          const what = `frame "${frame.name}"${viewport ? `, viewport [ ${viewport.join(' ')} ]` : ''}`;
          return { from: outline(node), to: outline(consumer), what, isAdded: false };
        }),
    ),
  );
  const depths = listDepthFrames(planner).map(([from, to]): OutlinedSend => {
    return { from: outline(from), to: outline(to), what: 'opaque depth', isAdded: true };
  });
  return { compounds, sends: [...frames, ...depths] };
}

/** Who gives depth to whom in the first frame of a scene with both kinds of content. */
function listDepthFrames(planner: LayoutPlanner): [CompoundNode, CompoundNode][] {
  if (planner.screens.length === 0) return [];
  try {
    const { plan, compounds } = dryRun(planner, 1, () => {});
    const readsDepth = (task: Task): boolean =>
      task.kind === 'draw' || (task.kind === 'merge' && task.planes === 'depth');
    return plan.tasks.filter(readsDepth).flatMap(({ id, inputs }) =>
      inputs.flatMap(({ task }): [CompoundNode, CompoundNode][] => {
        const [from, to] = [compounds[task]?.node, compounds[id]?.node];
        return from && to && from.channel !== to.channel ? [[from, to]] : [];
      }),
    );
  } catch (error) {
    // A config with no plan still has its outline, and the findings say what is wrong.
    if (error instanceof ConfigError) return [];
    throw error;
  }
}

export function printOutline({ compounds, sends }: Outline): string {
  const printLines = ({ channel, details, line, children }: OutlinedCompound, indent: string): string[] => [
    `${indent}${[`"${channel}"`, ...details].join('  ')}${line ? `  (line ${line})` : ''}`,
    ...children.flatMap((child) => printLines(child, `${indent}  `)),
  ];
  const sent = sends.map(({ from, to, what }) => `  "${from.channel}" -> "${to.channel}": ${what}`);
  const tree = compounds.flatMap((compound) => printLines(compound, '  '));
  return ['Compounds', ...tree, '', sent.length > 0 ? 'Sends' : 'Nothing is sent.', ...sent, ''].join('\n');
}

/** The outline in Graphviz's language: the tree in grey, frames in blue, and added depth frames dashed. */
export function graphOfOutline({ compounds, sends }: Outline): string {
  const ids = new Map<OutlinedCompound, number>();
  const idOf = (compound: OutlinedCompound): number => getOrInsert(ids, compound, () => ids.size);
  const label = (lines: string[]): string =>
    `"${lines.map((line) => line.replaceAll(/["\\]/g, '\\$&').replaceAll('&', '&amp;')).join('\\n')}"`;
  const listStatements = (compound: OutlinedCompound): string[] => [
    `${idOf(compound)} [label=${label([compound.channel, ...compound.details])}]`,
    ...compound.children.flatMap((child) => [
      `${idOf(child)} -> ${idOf(compound)} [color=gray, arrowhead=none, weight=4]`,
      ...listStatements(child),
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
    ...compounds.flatMap(listStatements),
    ...arrows,
  ];
  return ['digraph compounds {', ...statements.map((statement) => `  ${statement};`), '}', ''].join('\n');
}
