import type { Command } from 'commander';
import { cacheFolder } from '../common/cache-folder.ts';
import { InputError } from '../common/errors.ts';
import { printResult } from './messages.ts';
import { addExamples } from './options.ts';

export function register(program: Command): void {
  const command = program
    .command('setup')
    .description('prepare your home folder for nodes that are too old for Dawn, or have no compiler')
    .option('--from <folder>', 'the root folder of the newer system to take libraries from (default: this system)');
  addExamples(command, {
    'On a newer host, or in a container, that shares your home folder': 'setup',
    'On RHEL 8 or 9, with an unpacked image of Debian 12': 'setup --from debian12/',
  });
  command.action(setUp);
}

async function setUp({ from = '/' }: { from?: string }): Promise<void> {
  if (process.platform !== 'linux') throw new InputError('Only Linux needs "sortlast setup".');
  const { buildCardLayer } = await import('../render/gpu/card-layer.ts');
  const { packRuntime, runtimeFolder } = await import('../render/gpu/runtime.ts');
  const layer = await buildCardLayer([cacheFolder()]);
  printResult(layer ? `The layer that chooses a card is in ${layer}.` : 'The layer that chooses a card was not built.');
  packRuntime(from);
  printResult(
    `The libraries for older systems are in ${runtimeFolder()}. Workers that need them use them from now on.`,
  );
}
