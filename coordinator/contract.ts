// What the rest of sortlast knows of the coordinator.
import type { FramePlan, FramePlanner, FrameRequest, PickHit, Span } from '../common/plan.ts';
import type { Canvas } from '../compositor/canvas.ts';
import type { Tile } from '../compositor/tile.ts';
import type { LoadedScene } from '../scene/graph/index.ts';
import type { ReadCount } from '../scene/jobs/job.ts';
import type { JobResults } from '../scene/jobs/results.ts';
import type { RenderList } from '../scene/render-list.ts';
import type { StepQueue } from '../scene/streams/step-queue.ts';

/** `manual` starts nothing on other hosts, and waits for workers that were given the join file. */
export const LAUNCHERS = ['ssh', 'slurm', 'mpirun', 'manual'] as const;
export type Launcher = (typeof LAUNCHERS)[number];

export interface LauncherOptions {
  /** For slots with a host and no launch command. Default: `slurm` inside an allocation, else `ssh`. */
  launcher?: Launcher;
  /** The words that run `sortlast worker` on other hosts. Default: this Node and this package, by their paths. */
  workerCommand?: string[];
  signal?: AbortSignal;
  onEvent?: (event: ClusterEvent) => void;
}

/** For `findSlots(options): Promise<WorkerSlot[]>`, which may ask each host for its GPUs. */
export interface SlotOptions extends LauncherOptions {
  /** Without hosts, children of this process; with hosts, spread over them in rotation. Default: one for each GPU. */
  workers?: number;
  hosts?: string[];
}

/** The scene's end of a stream. */
export interface StreamTarget {
  queue: StepQueue;
  /** The stream that the scene shows, once its inputs have been opened. */
  findName(): Promise<string | undefined>;
}

/** For `startCluster(options): Promise<Coordinator>`, which resolves as soon as the workers are on their way. */
export interface CoordinatorOptions extends LauncherOptions {
  planner: FramePlanner;
  /** The jobs of the scene. The workers take a share of them, and children use their cache folder. */
  jobs: JobResults;
  /** Runs every slot as a child of this process, whatever its host, device and launch command. */
  local?: boolean;
  /** Gives each local worker its own equal share of the cores. */
  pin?: boolean;
  memoryMb?: number;
  /** ADDRESS or ADDRESS:PORT at which other hosts reach this one. Default: the address on the route to them. */
  listen?: string;
  /** Where to write what `sortlast worker --join` needs. It holds a secret, and is removed at the end. */
  joinFile?: string;
  /** Lets the ranks of a simulation use the join file too. */
  stream?: StreamTarget;
  /** Sends tiles between hosts without encryption, for a trusted fabric. */
  plainTiles?: boolean;
  /** How long a worker may leave pings unanswered before it counts as frozen. */
  silenceMs?: number;
}

/** `message` is a sentence for the user, who should see every event except a worker's first `joined`. */
export type ClusterEvent =
  | { kind: 'joined'; worker: number; again: boolean; message: string }
  | { kind: 'lost'; worker: number; restarting: boolean; message: string }
  | { kind: 'warning'; message: string };

export interface WorkerInfo {
  /** The number that tasks use: its slot's index, or a higher one if it joined by hand. */
  number: number;
  name: string;
  state: 'starting' | 'ready' | 'lost';
  restarts: number;
  /** Why it was last lost, or did not start. */
  cause?: string;
  /** This and the fields below are empty or 0 until it has been ready once. */
  host: string;
  pid: number;
  adapter: string;
  software: boolean;
  /** The bus address of its card, where that is known. */
  card?: string;
  /** Why it cannot use the card that it was given, or why its host's cards could not be listed. */
  cardProblem?: string;
  /** What it may spend on the model now. */
  memoryMb: number;
  /** Every card that it could have used. */
  cards: { name: string; address: string }[];
  peakRssMb: number;
  usage: { trianglesMax: number; pagesRead: number; bricksRead: number };
  /** What it has read from source files. */
  reading: ReadCount;
}

export interface DrawnFrame {
  /** Counts from 1. */
  frame: number;
  plan: FramePlan;
  renderList: RenderList;
  /** It has the tiles of the present tasks. */
  canvas: Canvas;
  spans: Span[];
  /** What a `pick` found. */
  hit?: PickHit;
  /** With `keepTiles`, the tile of each draw by its task's id. */
  tiles: Map<number, Tile>;
  /** When its plan was sent out and when its last part came back; like spans, on the clock of `performance.now()`. */
  startMs: number;
  endMs: number;
}

export interface Coordinator {
  /** Frames settle in the order of the calls. Call ahead, up to the planner's `framesInFlight`, to overlap them. */
  draw(request: FrameRequest, scene: LoadedScene, canvas?: Canvas): Promise<DrawnFrame>;
  /** Plans every frame not yet sent out with another planner, and starts any of its slots that are not running. */
  setPlanner(planner: FramePlanner): void;
  /** Resolves when every slot has started or failed to; rejects if the run cannot go on. `draw` waits by itself. */
  ready(): Promise<void>;
  /** Still answers after `close`. */
  workers(): WorkerInfo[];
  /** Rejects the frames that are left, ends every worker and removes the run's files. May be called again. */
  close(): Promise<void>;
}
