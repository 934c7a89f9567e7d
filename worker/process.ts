// A worker process from start to exit. It speaks to its launcher on its standard streams, and to no one else.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { listCards } from '../common/cards.ts';
import { ClusterError, messageOf } from '../common/errors.ts';
import { CARDS_PREFIX, KEY_PREFIX, type JoinInfo } from '../proto/join-info.ts';
import { GpuClient } from './gpu-client.ts';
import { prepareGpuEnvironment } from '../render/gpu/environment.ts';
import { chooseCard, environmentFor, workerCacheFolder } from './host.ts';

/** For the GPU thread to come back from the driver, after which the process is ended without it. */
const EXIT_TIMEOUT_MS = 1000;

export async function announceCards(): Promise<void> {
  process.stdout.write(`${CARDS_PREFIX} ${(await listCards()).length}\n`);
}

/** The coordinator holds the other end of a child's input, so that ends even if it was killed and tidied nothing. */
async function orphaned({ socketFolder }: NonNullable<JoinInfo['parent']>): Promise<never> {
  await once(process.stdin.resume(), 'close');
  if (socketFolder) rmSync(socketFolder, { recursive: true, force: true });
  throw new ClusterError('The coordinator has gone.');
}

async function signalled(signal: NodeJS.Signals): Promise<never> {
  await once(process, signal);
  throw new ClusterError(`The worker was stopped by ${signal}.`);
}

async function serve(invitation: JoinInfo, cleanUps: (() => unknown)[]): Promise<void> {
  const { parent, memoryMb } = invitation;
  const cards = await listCards();
  const chosen = chooseCard(cards, invitation);
  if (chosen) Object.assign(process.env, environmentFor(chosen));
  prepareGpuEnvironment();
  const gpu = new GpuClient({ cacheFolder: parent?.cacheFolder ?? workerCacheFolder(), memoryMb });
  cleanUps.push(() => gpu.close());

  // The sockets' libraries load while the GPU opens.
  const { WorkerSession } = await import('./session.ts');
  const session = new WorkerSession(invitation, gpu, { cards, chosen });
  cleanUps.unshift(() => session.close());
  const { newPublicKey, lost } = session.uplink;
  if (newPublicKey) process.stdout.write(`${KEY_PREFIX} ${newPublicKey}\n`);
  const abandoned = parent ? orphaned(parent) : lost.then((error) => Promise.reject(error));
  await Promise.race([session.serve(), abandoned, ...(['SIGTERM', 'SIGINT', 'SIGHUP'] as const).map(signalled)]);
}

export async function runWorker(invitation: JoinInfo): Promise<never> {
  // A launcher that has gone takes these streams with it.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  const cleanUps: (() => unknown)[] = [];
  try {
    await serve(invitation, cleanUps);
  } catch (error) {
    process.stderr.write(`${messageOf(error)}\n`);
    process.exitCode = 1;
  }
  const closed = Promise.allSettled(cleanUps.map((cleanUp) => cleanUp()));
  if (!(await Promise.race([closed, delay(EXIT_TIMEOUT_MS)]))) process.kill(process.pid, 'SIGKILL');
  process.exit();
}
