import type { Command } from 'commander';
import { ClusterError, GpuError } from '../common/errors.ts';
import type { Cluster, WorkerInfo } from '../library/index.ts';
import { formatColumns } from './columns.ts';
import { interruptSignal } from './interrupt.ts';
import { printResult } from './messages.ts';
import { addClusterOptions, addExamples, toLaunchOptions, type ClusterFlags } from './options.ts';

export function register(program: Command): void {
  const command = program.command('doctor').description('say which GPUs were found, and how to get one if none');
  addClusterOptions(command, ['--layout', '--transparency', '--compositing', '--fps']);
  addExamples(command, {
    'This machine, or every node of the Slurm allocation that it runs in': 'doctor',
    'Some hosts, through ssh': 'doctor --hosts gpu1,gpu2',
    'Every node of a config': 'doctor --config wall.eqc',
  });
  command.action(doctor);
}

async function doctor(flags: ClusterFlags): Promise<void> {
  const { launch, Scene } = await import('../library/index.ts');
  printResult(`Node ${process.versions.node} on ${process.platform}-${process.arch}\n`);
  const scene = new Scene();
  try {
    // Naming a strategy starts every pipe of a config, whether its compounds use it or not.
    const cluster = await launch(scene, { ...toLaunchOptions(flags, interruptSignal()), transparency: 'channels' });
    await examine(cluster).finally(() => cluster.close());
  } finally {
    await scene.close();
  }
}

async function examine(cluster: Cluster): Promise<void> {
  await cluster.ready().finally(() => printResult(describe(cluster.stats().workers)));
  // Drawing compiles the shaders, which is where an unfit driver fails.
  await cluster.scene.addMesh({ positions: Float32Array.of(-1, -1, 0, 1, -1, 0, 0, 1, 0) });
  await cluster.render({ size: [256, 256] });
  const { workers } = cluster.stats();
  const failed = workers.filter(({ state }) => state !== 'ready').map(({ name }) => name);
  if (failed.length > 0) throw new ClusterError(`Not every worker runs: ${failed.join(', ')}.`);
  const cardless = workers.filter(({ cardProblem }) => cardProblem).map(({ name }) => name);
  if (cardless.length > 0) throw new GpuError(`Not every worker can use its card: ${cardless.join(', ')}.`);
  printResult('\nEvery worker started, and a test picture was drawn.');
}

function describe(workers: WorkerInfo[]): string {
  const rows = workers.map(({ name, host, state, adapter, software, card, memoryMb }) =>
    state === 'ready'
      ? [name, host, software ? 'software' : (card ?? 'hardware'), `${Math.round(memoryMb)} MB`, adapter]
      : [name, host, 'failed', '', ''],
  );
  const cardsByHost = new Map(workers.filter(({ host }) => host).map(({ host, cards }) => [host, cards]));
  const cards = [...cardsByHost].flatMap(([host, list]) => list.map(({ address, name }) => [host, address, name]));
  const tables = [
    [['Worker', 'Host', 'Draws on', 'Budget', 'Adapter'], ...rows],
    [['Host', 'Card', 'Name'], ...cards],
  ];
  return tables
    .filter(({ length }) => length > 1)
    .map((table) => formatColumns(table))
    .join('\n\n');
}
