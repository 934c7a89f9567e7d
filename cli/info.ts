import type { Command } from 'commander';
import type { DataArray, Description } from '../library/index.ts';
import { interruptSignal } from './interrupt.ts';
import { showEvent } from './messages.ts';
import { addExamples } from './options.ts';

const LABEL_WIDTH = 11;

const whole = (count: number): string => count.toLocaleString('en');
const rounded = (value: number): string => `${Number(value.toPrecision(7))}`;
const span = (low: number, high: number): string => `${rounded(low)} to ${rounded(high)}`;
/** Names come from files, and must not steer the terminal. */
const printable = (name: string): string => name.replace(/\p{Cc}/gu, '?');

function arrayLine({ name, on, components }: DataArray): string {
  return `${printable(name)} (on ${on}${components > 1 ? `, ${components} components` : ''})`;
}

/** The lines under each label. A label with none is left out. */
function linesOf(description: Description): Record<string, string[]> {
  const { volumes, bounds, parts, instances, transparentInstances, textures, arrays, scalar, steps } = description;
  const counted = (count: number, suffix = '') => (count > 0 ? [whole(count) + suffix] : []);
  const uses = instances > parts ? `, shown as ${whole(instances)} instances` : '';
  return {
    triangles: counted(description.triangles),
    lines: counted(description.lines),
    points: counted(description.points),
    skipped: counted(description.skipped, ', for a corner that is not finite'),
    parts: counted(parts, uses + (transparentInstances > 0 ? ` (${whole(transparentInstances)} transparent)` : '')),
    textures: textures.map(({ width, height }) => `${width} x ${height}`),
    volumes: volumes.map(
      ({ dims, samples, range, spacing }) =>
        `${dims.join(' x ')} ${samples}, values ${span(...range)}, spacing ${spacing.map(rounded).join(' x ')}`,
    ),
    bounds: bounds
      ? ['x', 'y', 'z'].map((axis, k) => `${axis} ${span(bounds.min[k], bounds.max[k])}`)
      : ['nothing to draw'],
    arrays: arrays.map(arrayLine),
    colour: scalar ? [`${printable(scalar.name)}, ${span(...scalar.range)}`] : [],
    steps: steps > 1 ? [`${whole(steps)}; the rest is about the first`] : [],
  };
}

const asText = (description: Description): string =>
  Object.entries(linesOf(description))
    .flatMap(([label, lines]) => lines.map((line, k) => (k === 0 ? label : '').padEnd(LABEL_WIDTH) + line))
    .join('\n');

export function register(program: Command): void {
  const command = program
    .command('info')
    .description('say what a scene, model or volume file holds')
    .argument('<input...>', 'the files, which are described together')
    .option('--json', 'print JSON')
    .option('--array <name>', 'the point or cell array to give the range of');
  addExamples(command, {
    'Counts, bounds and arrays': 'info result.vtu',
    'The range of one array, for a script': 'info result.vtu --array pressure --json',
  });
  command.action(async (inputs: string[], { json, array }: { json?: boolean; array?: string }) => {
    const { describe } = await import('../library/index.ts');
    const description = await describe(inputs, { array, signal: interruptSignal(), onEvent: showEvent });
    console.log(json ? JSON.stringify(description, null, 2) : asText(description));
  });
}
