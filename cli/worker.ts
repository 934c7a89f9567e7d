import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { InputError, messageOf } from '../common/errors.ts';
import { decodeJoinInfo, type JoinInfo } from '../proto/join-info.ts';
import { addExamples, parsePositive } from './options.ts';

const POLL_MS = 200;

interface WorkerFlags {
  join?: string;
  wait?: number;
  device?: number;
  memory?: number;
  joinInfo?: string;
  countCards?: boolean;
}

function parseDevice(value: string): number {
  if (!/^\d{1,3}$/.test(value)) throw new InvalidArgumentError('Give a whole number, 0 or more.');
  return Number(value);
}

/** A scheduler may well start the workers before the coordinator has written the file. */
async function readJoinFile(path: string, waitSeconds: number): Promise<string> {
  for (const deadlineMs = performance.now() + waitSeconds * 1000; ; await delay(POLL_MS)) {
    try {
      return await readFile(path, 'utf8');
    } catch (error) {
      if (performance.now() >= deadlineMs) throw new InputError(`Cannot read the join file: ${messageOf(error)}`);
    }
  }
}

async function readJoinInfo({ join, wait = 0, joinInfo }: WorkerFlags): Promise<JoinInfo> {
  if (joinInfo) return decodeJoinInfo(joinInfo, 'The value of --join-info');
  if (join === '-') return decodeJoinInfo(await text(process.stdin), 'Standard input');
  if (join) return decodeJoinInfo(await readJoinFile(join, wait), join);
  throw new InputError('Give --join FILE, with the file that the running cluster wrote for --join-file.');
}

async function run(flags: WorkerFlags): Promise<void> {
  const { printCardCount, runWorker } = await import('../worker/process.ts');
  if (flags.countCards) return printCardCount();
  const joinInfo = await readJoinInfo(flags);
  const { device = joinInfo.device, memory: memoryMb = joinInfo.memoryMb } = flags;
  await runWorker({ ...joinInfo, device, memoryMb });
}

export function register(program: Command): void {
  const command = program
    .command('worker')
    .description('one render process; normally started for you')
    .option('--join <file>', 'join the cluster that wrote this with --join-file (- for standard input)')
    .option('--wait <seconds>', 'how long to wait for that file to appear', parsePositive)
    .option('--device <n>', "which of this host's cards to use (default: by local rank, else the first)", parseDevice)
    .option('--memory <mb>', "what it may spend on the model (default: the cluster's)", parsePositive)
    .addOption(new Option('--join-info <word>').hideHelp())
    .addOption(new Option('--count-cards').hideHelp())
    // Equalizer's default launch command ends with it.
    .addOption(new Option('--eq-logfile <file>').hideHelp())
    .action(run);
  addExamples(command, {
    'Add the second card of this host to a running cluster': 'worker --join run.join --device 1',
    'Under mpirun or another scheduler, perhaps before the cluster is up': 'worker --join run.join --wait 300',
  });
}
