import { extname } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Command } from 'commander';
import { InputError } from '../common/errors.ts';
import { writeFileAtomic } from '../common/write.ts';
import { printMessage, printResult } from './messages.ts';
import { addExamples } from './options.ts';
import { checkDistinct, checkWritable } from './output-checks.ts';

/** Graphviz takes minutes to lay out more boxes and arrows than this, and nobody could read the result. */
const SVG_STATEMENTS_MAX = 600;

interface CheckFlags {
  layout?: string;
  diagram?: string;
}

async function renderDiagram(graph: string, path: string): Promise<string> {
  if (extname(path).toLowerCase() !== '.svg') return graph;
  if (graph.split('\n').length > SVG_STATEMENTS_MAX)
    throw new InputError(`A diagram of over ${SVG_STATEMENTS_MAX} compounds and frames can only be written as .dot.`);
  const { instance } = await import('@viz-js/viz');
  return (await instance()).renderString(graph, { format: 'svg' });
}

async function run(path: string, { layout, diagram }: CheckFlags): Promise<void> {
  if (diagram !== undefined && !/\.(svg|dot|gv)$/i.test(diagram))
    throw new InputError(`${diagram}: a diagram is written as .svg or .dot.`);
  if (diagram !== undefined) {
    checkWritable(diagram);
    await checkDistinct([path, diagram]);
  }
  const library = await import('../library/index.ts');
  const config = await library.readConfig(path);
  const findings = library.checkConfig(config, layout);
  const outline = library.outlineOf(config, layout);
  printResult(stripVTControlCharacters(library.printOutline(outline)).trimEnd());
  if (diagram) await writeFileAtomic(diagram, await renderDiagram(library.graphOfOutline(outline), diagram));

  const formatFindings = (wanted: string): string[] =>
    findings
      .filter(({ severity }) => severity === wanted)
      .map(({ severity, message, location }) =>
        library.describeFinding(path, { location, message: `${severity}: ${message}` }),
      );
  formatFindings('warning').forEach(printMessage);
  const errors = formatFindings('error');
  errors.slice(0, -1).forEach(printMessage);
  if (errors.length > 0) throw new InputError(errors.at(-1));
}

export function register(program: Command): void {
  const command = program
    .command('check')
    .description('validate a config and show its compounds; starts nothing')
    .argument('<file.eqc>')
    .option('--layout <name>', 'which layout of the config to check as the shown one')
    .option('--diagram <file>', 'also draw the compounds and their frames, as .svg or .dot')
    .action(run);
  addExamples(command, {
    'See who sends what to whom': 'check cluster.eqc',
    'Draw one of its layouts': 'check cluster.eqc --layout DB --diagram cluster.svg',
  });
}
