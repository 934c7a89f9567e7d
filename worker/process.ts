// A worker process from start to exit. Its standard streams carry a few lines for its launcher, and its last error.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { listCards } from '../common/cards.ts';
import { ClusterError, messageOf } from '../common/errors.ts';
import { builtFile } from '../common/package-files.ts';
import { CARDS_PREFIX, encodeJoinInfo, KEY_PREFIX, READY_LINE, STARTED_LINE } from '../proto/join-info.ts';
import type { JoinInfo } from '../proto/join-info.ts';
import { prepareGpuEnvironment } from '../render/gpu/environment.ts';
import { needsRuntime, rerunUnderRuntime } from '../render/gpu/runtime.ts';
import { workerCacheFolder } from './cache-folder.ts';
import { selectCard } from './card-selection.ts';
import { GpuClient } from './gpu-client.ts';

/** How long the GPU thread may take to return from the driver at exit. After that the process is killed. */
const EXIT_TIMEOUT_MS = 1000;

export async function printCardCount(): Promise<void> {
  process.stdout.write(`${STARTED_LINE}\n`);
  process.stdout.write(`${CARDS_PREFIX} ${(await listCards()).cards.length}\n`);
}

/** The coordinator holds the other end of a child's input, so that closes even if the coordinator is killed. */
async function rejectWhenOrphaned({ socketFolder }: NonNullable<JoinInfo['parent']>): Promise<never> {
  await once(process.stdin.resume(), 'close');
  if (socketFolder) rmSync(socketFolder, { recursive: true, force: true });
  throw new ClusterError('The coordinator has gone.');
}

async function rejectOnSignal(signal: NodeJS.Signals): Promise<never> {
  await once(process, signal);
  throw new ClusterError(`The worker was stopped by ${signal}.`);
}

async function serve(joinInfo: JoinInfo, cleanUps: (() => unknown)[]): Promise<void> {
  const { parent, launch, memoryMb } = joinInfo;
  if (launch) process.stdout.write(`${STARTED_LINE}\n`);
  if (needsRuntime()) {
    // The join info may hold a key, which must stay off the command line.
    const main = fileURLToPath(builtFile('worker/main.js'));
    await rerunUnderRuntime([main], { SORTLAST_JOIN_INFO: encodeJoinInfo(joinInfo) });
  }
  const cacheFolder = parent?.cacheFolder ?? workerCacheFolder();
  const card = await selectCard(joinInfo, cacheFolder);
  prepareGpuEnvironment();
  const gpu = new GpuClient({ cacheFolder, memoryMb, card, localRank: joinInfo.localRank ?? 0 });
  cleanUps.push(() => gpu.close());
  if (launch) void gpu.opened.then(() => process.stderr.write(`${READY_LINE}\n`));

  // The sockets' libraries load while the GPU opens.
  const { WorkerSession } = await import('./session.ts');
  const session = new WorkerSession(joinInfo, gpu, cacheFolder);
  cleanUps.unshift(() => session.close());
  const { newPublicKey, lost } = session.coordinator;
  if (newPublicKey) process.stdout.write(`${KEY_PREFIX} ${newPublicKey}\n`);
  const abandoned = parent ? rejectWhenOrphaned(parent) : lost.then((error) => Promise.reject(error));
  const signals = (['SIGTERM', 'SIGINT', 'SIGHUP'] as const).map(rejectOnSignal);
  await Promise.race([session.serve(), abandoned, ...signals]);
}

export async function runWorker(joinInfo: JoinInfo): Promise<never> {
  // These streams break when the launcher ends, which must not end the worker.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  const cleanUps: (() => unknown)[] = [];
  try {
    await serve(joinInfo, cleanUps);
  } catch (error) {
    process.stderr.write(`${messageOf(error)}\n`);
    process.exitCode = 1;
  }
  const closed = Promise.allSettled(cleanUps.map((cleanUp) => cleanUp()));
  if (!(await Promise.race([closed, delay(EXIT_TIMEOUT_MS)]))) process.kill(process.pid, 'SIGKILL');
  process.exit();
}
