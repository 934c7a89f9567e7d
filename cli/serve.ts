import { setTimeout as sleep } from 'node:timers/promises';
import { InvalidArgumentError, type Command } from 'commander';
import { messageOf } from '../common/errors.ts';
import type { Cluster, Scene } from '../library/index.ts';
import type { ViewerServer } from '../viewer/index.ts';
import { interruptSignal } from './interrupt.ts';
import { printMessage, printResult } from './messages.ts';
import { addClusterOptions, addExamples, addCameraOptions, addSceneOptions, launchFromFlags } from './options.ts';
import type { ClusterFlags, SceneFlags, ViewFlags } from './options.ts';

const HEALTH_CHECK_MS = 1000;

interface ServeFlags extends ClusterFlags, SceneFlags, ViewFlags {
  port?: number;
  address?: string;
  saveFolder?: string;
  connectFile?: string;
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('Give a port from 0 to 65535.');
  return Number(text);
}

/** An empty address, as from a shell variable that is not set, would mean every interface. */
function parseAddress(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('Give an address, such as 0.0.0.0.');
  return text;
}

/** Makes the view options part of the scene, so that every browser starts from them and they are saved with it. */
function applyViewFlags(scene: Scene, { view, up, ortho, background }: ViewFlags): void {
  const own = scene.graph.settings.camera;
  const placement = view ? { position: undefined, target: undefined } : {};
  const camera = { ...own, ...placement, up: up ?? own?.up, orthographic: ortho ?? own?.orthographic };
  scene.configure({ background, view, camera });
}

/** Resolves at Ctrl-C, which is the normal way to stop. If the cluster fails, it throws the cause. */
async function untilStopped(cluster: Cluster, signal: AbortSignal): Promise<void> {
  try {
    for (;;) await Promise.all([cluster.ready(), sleep(HEALTH_CHECK_MS, undefined, { signal })]);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

/** Keeps the edits that nobody has saved, and gives what to tell the browsers. */
async function explainFailure(viewer: ViewerServer, cause: unknown): Promise<string> {
  const outcome = await viewer.saveEdits().then(
    (path) => path && `The unsaved edits are in ${path}`,
    (error: unknown) => `The unsaved edits could not be kept: ${messageOf(error)}`,
  );
  if (outcome) printMessage(outcome);
  return [`The server has ended. ${messageOf(cause)}`, outcome].filter(Boolean).join('\n');
}

/** Lets programs connect to the cluster. Returns the function that ends this. */
async function servePrograms(cluster: Cluster, connectFile: string, host?: string): Promise<() => Promise<void>> {
  const { RpcServer, writeConnectFile } = await import('../rpc/index.ts');
  const server = new RpcServer();
  try {
    const removeFile = await writeConnectFile(connectFile, await server.listen({ cluster, host }));
    return () => server.close().finally(removeFile);
  } catch (error) {
    await server.close();
    throw error;
  }
}

async function serve(inputs: string[], { port, address, saveFolder, connectFile, ...flags }: ServeFlags) {
  const signal = interruptSignal();
  const cluster = await launchFromFlags(inputs, flags, signal, { scanInBackground: true });
  try {
    const [{ startViewer }, { inputStem }] = await Promise.all([
      import('../viewer/index.ts'),
      import('./render/names.ts'),
    ]);
    applyViewFlags(cluster.scene, flags);
    await cluster.ready();
    const viewer = await startViewer(cluster, { port, address, saveFolder, title: inputStem(inputs[0]) });

    let stopPrograms: (() => Promise<void>) | undefined;
    let farewell: string | undefined;
    try {
      if (connectFile !== undefined) stopPrograms = await servePrograms(cluster, connectFile, address);
      printResult(viewer.url);
      printMessage(
        'Open that address in a browser. Whoever has it can see and edit the scene. Ctrl-C stops the viewer.',
      );
      for (const { name, url } of viewer.displays) printMessage(`Display ${name}: ${url}`);
      await untilStopped(cluster, signal);
    } catch (error) {
      farewell = await explainFailure(viewer, error);
      throw error;
    } finally {
      await Promise.all([viewer.close(farewell), stopPrograms?.()]);
    }
  } finally {
    await cluster.close();
  }
}

export function register(program: Command): void {
  const command = program
    .command('serve')
    .description('keep a cluster running behind a live viewer for the browser, and print its address')
    .argument('<input...>', 'scene, model or volume files, a .pvd file, or a pattern such as step_%04d.vti')
    .option('--port <n>', 'the port to listen on (default: a free one)', parsePort)
    .option('--address <address>', 'the interface to listen on, without encryption (default: 127.0.0.1)', parseAddress)
    .option('--save-folder <folder>', 'where saved scenes go (default: the current folder)')
    .option('--connect-file <file>', "write what Python's sortlast.connect needs to use this cluster");
  addClusterOptions(addSceneOptions(addCameraOptions(command)));
  addExamples(command, {
    'Turn a model in the browser': 'serve bunny.ply',
    'A large scene on four workers, fluid while it moves': 'serve scene.json --workers 4 --fps 30',
    'On a cluster, for a tunnel made with: ssh -L 8080:127.0.0.1:8080 HOST': 'serve scene.json --port 8080',
  });
  command.action(serve);
}
