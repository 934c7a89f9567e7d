import * as z from 'zod';
import { InputError } from '../common/errors.ts';
import type { WorkerSlot } from '../common/plan.ts';
import {
  findSlots as slotsFor,
  LAUNCHERS,
  startCluster,
  type Coordinator,
  type Launcher,
} from '../coordinator/index.ts';
import { validate } from '../scene/graph/validate.ts';
import type { NodeStyle } from '../scene/graph/schema.ts';
import { findStreamName } from '../scene/streams/nodes.ts';
import { Cluster, type ClusterParts } from './cluster.ts';
import { EventSource, type Listener } from './events.ts';
import { PlannerChoice, readConfig, type Choice } from './planning.ts';
import { Scene, type SceneOptions } from './scene.ts';

export interface ClusterOptions extends Choice {
  /** The path of an `.eqc` file. */
  config?: string;
  /** Instead of a config: how many workers, and on which hosts. Default: one for each GPU, here. */
  workers?: number;
  hosts?: string[];
  /** Runs every node of the config on this machine. */
  local?: boolean;
  /** Gives each local worker its own equal share of the cores. */
  pin?: boolean;
  /** What one worker may spend on the model, on its GPU and in RAM together. */
  memoryMb?: number;
  /** The frame rate that films and `moving` frames hold, by lowering detail and then resolution. */
  fps?: number;
  /** How to start workers on other hosts. Default: `slurm` inside an allocation, else `ssh`. */
  launcher?: Launcher;
  /** The words that run `sortlast worker` on other hosts. Default: this Node and this package, by their paths. */
  workerCommand?: string[];
  /** ADDRESS or ADDRESS:PORT at which other hosts reach this one. */
  listen?: string;
  /** Where to write what `sortlast worker --join` needs. */
  joinFile?: string;
  /** Sends tiles between hosts without encryption, for a trusted fabric. */
  plainTiles?: boolean;
  /** Closes the cluster when it aborts. Unfinished calls reject with its reason. */
  signal?: AbortSignal;
  onEvent?: Listener;
}

/** The scene's options count only when `launch` is given files, and so makes the scene itself. */
export interface LaunchOptions extends ClusterOptions, SceneOptions {
  style?: NodeStyle;
}

const words = z.array(z.string());
const optionsSchema = z
  .object({
    config: z.string(),
    workers: z.int().positive(),
    hosts: words,
    memoryMb: z.number().positive(),
    fps: z.number().positive(),
    launcher: z.enum(LAUNCHERS),
    workerCommand: words.nonempty(),
  })
  .partial();

function checkOptions(options: ClusterOptions): void {
  const { config, workers, hosts } = validate(optionsSchema, options);
  if (config !== undefined && (workers !== undefined || hosts !== undefined)) {
    throw new InputError('A config names its own workers, so "workers" and "hosts" cannot be given with it.');
  }
}

/** The GPUs that a cluster without a config would get. It may ask each host for its cards. */
export async function findSlots(options: ClusterOptions = {}): Promise<WorkerSlot[]> {
  checkOptions(options);
  const { local, workers, hosts } = options;
  return slotsFor(local ? { workers: workers ?? hosts?.length } : options);
}

/** Warns once, when the first worker with a software driver joins. */
function warnOfSoftwareDriver(coordinator: Coordinator, events: EventSource): void {
  const stop = events.subscribe(({ kind }) => {
    const worker = kind === 'joined' && coordinator.workers().find(({ software }) => software);
    if (!worker) return;
    stop();
    events.emit({
      kind: 'warning',
      message: `Drawing in software, on ${worker.adapter}. A graphics card would be much faster.`,
    });
  });
}

async function start(
  scene: Scene,
  options: ClusterOptions,
  events: EventSource,
  opened: Promise<void>,
): Promise<Pick<ClusterParts, 'coordinator' | 'planning'>> {
  const { config } = options;
  const resources = config === undefined ? { slots: await findSlots(options) } : { config: await readConfig(config) };
  if (config !== undefined) scene.loader.inputFiles.add([config]);
  const planning = new PlannerChoice(resources, options);
  for (const message of planning.planner.warnings) events.emit({ kind: 'warning', message });
  const { store, stream } = scene.loader;
  const onEvent = events.emit.bind(events);
  const coordinator = await startCluster({
    ...options,
    planner: planning.planner,
    jobs: store.jobs,
    stream: { queue: stream.queue, findName: () => opened.then(() => findStreamName(scene.graph)) },
    onEvent,
  });
  warnOfSoftwareDriver(coordinator, events);
  return { coordinator, planning };
}

/**
 * Starts a cluster that draws a scene. Given files instead, it reads them into a scene of its own while the workers
 * start. Like a server, it keeps the process alive until it is closed.
 */
export async function launch(input: Scene | string | readonly string[], options: LaunchOptions = {}): Promise<Cluster> {
  const { fps, signal, style, detail = fps !== undefined } = options;
  checkOptions(options);
  signal?.throwIfAborted();
  const scene = input instanceof Scene ? input : new Scene({ ...options, detail, onEvent: undefined });
  const events = new EventSource(options.onEvent);
  const unsubscribe = scene.subscribe((event) => events.emit(event));
  let coordinator: Coordinator | undefined;
  const close = async (): Promise<void> => {
    signal?.removeEventListener('abort', closeQuietly);
    unsubscribe();
    await coordinator?.close();
    if (scene !== input) await scene.close(signal?.reason);
  };
  const closeQuietly = () => void close().catch(() => {});
  let markOpened = (): void => {};
  try {
    const started = await start(scene, options, events, new Promise((resolve) => (markOpened = resolve)));
    coordinator = started.coordinator;
    signal?.addEventListener('abort', closeQuietly);
    // A cluster that cannot start is reported at once, and not after a long read.
    const failure = coordinator.ready().then(() => new Promise<never>(() => {}));
    await Promise.race([failure, input instanceof Scene ? undefined : scene.open(input, style, signal)]);
    markOpened();
    return new Cluster({ ...started, scene, events, fps, close, hasJoinFile: Boolean(options.joinFile) });
  } catch (error) {
    await close();
    throw error;
  }
}
