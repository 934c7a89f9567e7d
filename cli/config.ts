import type { Command } from 'commander';
import { printResult } from './messages.ts';
import { addClusterOptions, addExamples, type ClusterFlags } from './options.ts';

async function run(flags: ClusterFlags): Promise<void> {
  const { checkChoice, configOf, findSlots, printConfig, readConfig } = await import('../library/index.ts');
  const choice = checkChoice(flags);
  const resources =
    flags.config === undefined ? { slots: await findSlots(flags) } : { config: await readConfig(flags.config) };
  printResult(printConfig(configOf({ ...resources, ...choice })).trimEnd());
}

export function register(program: Command): void {
  const command = program.command('config').description('print the .eqc file that these cluster options stand for');
  const leftOut = ['--local', '--layout', '--pin', '--memory', '--fps', '--listen', '--join-file', '--plain-tiles'];
  addClusterOptions(command, leftOut).action(run);
  addExamples(command, {
    'A starting point for a config of your own': 'config --workers 4 --compositing binary-swap > four.eqc',
    'Two workers on each of two hosts': 'config --hosts node1,node2 --workers 4',
    'The nodes and displays of a config, with new compounds': 'config --config wall.eqc --transparency ranged',
  });
}
