import type { Command } from 'commander';
import type { CompareFlags } from './compare/run.ts';
import { addClusterOptions, addExamples, addSceneOptions, addViewOptions } from './options.ts';
import { parseCount, parseNumber, parsePositive } from './options.ts';

export function register(program: Command): void {
  const command = program
    .command('compare')
    .description('run the transparency strategies on one scene, and write a report')
    .argument('[input...]', 'scene, model or volume files (default: sweep the transparent share of a built-in scene)')
    .option('-o, --out <folder>', 'where the report goes', 'comparison')
    .option('--workers <a,b>', 'worker counts (default: all GPUs, or 2 and 4 if there is one)', (text) =>
      text.split(',').map(parseCount),
    )
    .option('--transparency <a,b>', 'the strategies to run (default: all)', (text) => text.split(','))
    .option('--warmup <n>', 'frames before the timed ones, in which the load is balanced', parseCount, 12)
    .option('--repeats <n>', 'timed frames for each run', parseCount, 11)
    .option('--orbit <degrees>', 'turn the camera by this much in each frame', parseNumber, 1)
    .option('--link <gbit/s>', "each worker's link, for the model of workers that share a device", parsePositive, 10);
  addClusterOptions(addSceneOptions(addViewOptions(command)), ['--workers', '--transparency', '--fps']);
  addExamples(command, {
    'Which strategy suits a scene': 'compare scene.json --workers 1,2,4 --out report',
    'On the nodes of a config': 'compare scene.json --config cluster.eqc',
    'Where parallel transparency overtakes serial': 'compare --workers 4',
  });
  command.action(async (inputs: string[], flags: CompareFlags) => {
    const { compare } = await import('./compare/run.ts');
    await compare(inputs, flags);
  });
}
