// The steps of a stream that a scene shows. In the graph that is edited, a stream's node is a sequence of one empty
// step. `show` gives the graph that is drawn, in which that node has the current step.
import { InputError } from '../../common/errors.ts';
import { formatStepPath } from '../../formats/stream/names.ts';
import type { AssetStore } from '../cache/index.ts';
import { SceneGraph } from '../graph/index.ts';
import { findStreamName, streamOf } from './nodes.ts';
import { StepQueue, type StreamStep } from './step-queue.ts';

/** A step whose pieces are in the caches. When its last user has gone, they leave those and the ranks. */
interface HeldStep {
  step: StreamStep;
  /** One made-up path, or none if no rank has anything. */
  paths: string[];
  users: number;
  free(): void;
}

function retain(held: HeldStep): HeldStep {
  held.users++;
  return held;
}

function release(held?: HeldStep): void {
  if (held && --held.users === 0) held.free();
}

export interface AdvanceOptions {
  /** Loads the new step, and says whether anything of it shows. */
  load: () => Promise<boolean>;
  /** A film has the steps to itself, and whoever only follows the stream waits. */
  isFilm: boolean;
  signal?: AbortSignal;
}

export class StreamPlayer {
  readonly queue = new StepQueue();
  readonly #store: AssetStore;
  #current?: HeldStep;
  /** The first step that shows anything. It decides the framing and the ranges, and is held to the end. */
  #reference?: HeldStep;
  #isReferenceFinal = false;
  #isAdvancing = false;
  #hasFilm = false;
  #shown = new WeakMap<SceneGraph, SceneGraph>();

  constructor(store: AssetStore) {
    this.#store = store;
  }

  /** Calls `use` with the graph that is drawn, and holds its steps until that has finished. */
  async show<Value>(graph: SceneGraph, use: (graph: SceneGraph) => Promise<Value>): Promise<Value> {
    if (findStreamName(graph) === undefined || !this.#current || !this.#reference) return use(graph);
    const [current, reference] = [retain(this.#current), retain(this.#reference)];
    try {
      const shown = this.#shown.get(graph) ?? withStep(graph, current, reference);
      this.#shown.set(graph, shown);
      return await use(shown);
    } finally {
      release(current);
      release(reference);
    }
  }

  /** Returns the function that ends the film. */
  startFilm(): () => void {
    if (this.#hasFilm) throw new InputError('Another film is playing this stream.');
    this.#hasFilm = true;
    return () => {
      this.#hasFilm = false;
      this.queue.wake();
    };
  }

  /** Waits for the next step, and makes it the current one. False if the stream has ended. */
  async advance({ load, isFilm, signal }: AdvanceOptions): Promise<boolean> {
    const claim = () => !this.#isAdvancing && (isFilm || !this.#hasFilm) && (this.#isAdvancing = true);
    const step = await this.queue.take(claim, signal);
    try {
      if (!step) return false;
      this.#replace(await this.#receive(step));
      const hasData = await load();
      this.#isReferenceFinal ||= hasData;
      return true;
    } finally {
      this.#isAdvancing = false;
      this.queue.wake();
    }
  }

  async #receive(step: StreamStep): Promise<HeldStep> {
    const paths = step.kind ? [formatStepPath(step.stream, step.kind, step.index)] : [];
    try {
      const releaseCache = paths.length > 0 ? await this.#store.receive(paths[0], step) : undefined;
      const free = (): void => {
        releaseCache?.();
        this.queue.release(step.index);
      };
      return { step, paths, users: 0, free };
    } catch (error) {
      throw this.queue.fail(error as Error);
    }
  }

  #replace(next: HeldStep): void {
    release(this.#current);
    this.#current = retain(next);
    this.#shown = new WeakMap();
    if (this.#isReferenceFinal) return;
    release(this.#reference);
    this.#reference = retain(next);
  }
}

function withStep(graph: SceneGraph, { step, paths }: HeldStep, reference: HeldStep): SceneGraph {
  const nodes = new Map(graph.nodes);
  for (const node of graph.nodes.values()) {
    const stream = streamOf(node);
    if (stream === undefined) continue;
    const shown = { steps: [paths], reference: reference.paths, times: [step.time], solid: step.kind === 'mesh' };
    nodes.set(node.id, { ...node, content: { kind: 'sequence', stream, ...shown } });
  }
  return new SceneGraph(graph.version, graph.settings, nodes);
}
