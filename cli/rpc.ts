import { once } from 'node:events';
import type { Command } from 'commander';
import { interruptSignal } from './interrupt.ts';
import { printResult } from './messages.ts';

/** The parent holds the other end of standard input, so that ends even if the parent is killed. */
async function serveParent(): Promise<void> {
  const signal = interruptSignal();
  const { encodeAddress, RpcServer } = await import('../rpc/index.ts');
  const server = new RpcServer();
  try {
    printResult(encodeAddress(await server.listen()));
    await once(process.stdin.resume(), 'end', { signal }).catch(() => {});
  } finally {
    process.stdin.destroy();
    await server.close();
  }
}

export function register(program: Command): void {
  program
    .command('rpc', { hidden: true })
    .description('serve the library to the Python package, which starts this for you, until standard input ends')
    .action(serveParent);
}
