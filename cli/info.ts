import type { Command } from 'commander';
import type { DataArray, Description, PartTreeNode } from '../library/index.ts';
import { interruptSignal } from './interrupt.ts';
import { printResult, showEvent } from './messages.ts';
import { addAllowPathOption, addExamples } from './options.ts';

const LABEL_WIDTH = 11;
const PART_LINES_MAX = 100;

const formatCount = (count: number): string => count.toLocaleString('en');
const rounded = (value: number): string => `${Number(value.toPrecision(7))}`;
const formatRange = (low: number, high: number): string => `${rounded(low)} to ${rounded(high)}`;
/** Names come from files, so control characters, which a terminal would act on, are replaced. */
const printable = (name: string): string => name.replace(/\p{Cc}/gu, '?');

function arrayLine({ name, on, components }: DataArray): string {
  return `${printable(name)} (on ${on}${components > 1 ? `, ${components} components` : ''})`;
}

function partLines(nodes: PartTreeNode[], indent = ''): string[] {
  return nodes.flatMap(({ name, children }) => [indent + printable(name), ...partLines(children, `${indent}  `)]);
}

function listParts(tree: PartTreeNode[]): string[] {
  const lines = partLines(tree);
  const hidden = lines.length - PART_LINES_MAX;
  return hidden > 0
    ? [...lines.slice(0, PART_LINES_MAX), `and ${formatCount(hidden)} more, which --json lists`]
    : lines;
}

/** The lines to print after each label. A label with no lines is left out. */
function describeByLabel(description: Description): Record<string, string[]> {
  const { volumes, bounds, parts, instances, transparentInstances, textures, arrays, scalar, steps } = description;
  const counted = (count: number, suffix = '') => (count > 0 ? [formatCount(count) + suffix] : []);
  const uses = instances > parts ? `, shown as ${formatCount(instances)} instances` : '';
  return {
    triangles: counted(description.triangles),
    lines: counted(description.lines),
    points: counted(description.points),
    cells: counted(description.cells, ' solid'),
    skipped: counted(description.skipped, ', for a corner that is not finite'),
    parts: counted(
      parts,
      uses + (transparentInstances > 0 ? ` (${formatCount(transparentInstances)} transparent)` : ''),
    ),
    'part tree': listParts(description.partTree),
    textures: textures.map(({ width, height }) => `${width} x ${height}`),
    volumes: volumes.map(({ dims, tetrahedra, samples, range, spacing }) => {
      const values = `values ${formatRange(...range)}`;
      if (!dims || !spacing) return `${tetrahedra} tetrahedra, ${values}`;
      return `${dims.join(' x ')} ${samples}, ${values}, spacing ${spacing.map(rounded).join(' x ')}`;
    }),
    bounds: bounds
      ? ['x', 'y', 'z'].map((axis, k) => `${axis} ${formatRange(bounds.min[k], bounds.max[k])}`)
      : ['nothing to draw'],
    arrays: arrays.map(arrayLine),
    colour: scalar ? [`${printable(scalar.name)}, ${formatRange(...scalar.range)}`] : [],
    steps: steps > 1 ? [`${formatCount(steps)}; the rest is about the first`] : [],
    times: description.times
      ? [formatRange(description.times[0], description.times[description.times.length - 1])]
      : [],
  };
}

const asText = (description: Description): string =>
  Object.entries(describeByLabel(description))
    .flatMap(([label, lines]) => lines.map((line, k) => (k === 0 ? label : '').padEnd(LABEL_WIDTH) + line))
    .join('\n');

export function register(program: Command): void {
  const command = program
    .command('info')
    .description('say what a scene, model or volume file holds')
    .argument('<input...>', 'the files, which are described together')
    .option('--json', 'print JSON')
    .option('--array <name>', 'the point or cell array to give the range of');
  addAllowPathOption(command);
  addExamples(command, {
    'Counts, bounds and arrays': 'info result.vtu',
    'The range of one array, for a script': 'info result.vtu --array pressure --json',
  });
  command.action(async (inputs: string[], flags: { json?: boolean; array?: string; allowPath?: string[] }) => {
    const { json, array, allowPath: allowPaths } = flags;
    const { describe } = await import('../library/index.ts');
    const description = await describe(inputs, { array, allowPaths, signal: interruptSignal(), onEvent: showEvent });
    printResult(json ? JSON.stringify(description, null, 2) : asText(description));
  });
}
