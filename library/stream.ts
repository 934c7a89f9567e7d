// Draws the steps that a running simulation publishes.
import { abortable } from '../common/abort.ts';
import { InputError, messageOf } from '../common/errors.ts';
import type { LoadedScene } from '../scene/graph/index.ts';
import { findStreamWarnings, showsStream, showsStreamData } from '../scene/streams/nodes.ts';
import type { ClusterParts } from './cluster.ts';
import type { Frame } from './frame.ts';
import type { ViewOptions } from './view.ts';

/** Keeps a quotient such as 3.3 / 1.1 on the whole number that was meant. */
const ROUNDING = 1e-9;

interface StreamFilm {
  indices: Iterable<number>;
  draw: (index: number) => Promise<Frame>;
  signal?: AbortSignal;
}

export class StreamDriver {
  readonly #parts: ClusterParts;
  readonly #warnings = new Set<string>();

  constructor(parts: ClusterParts) {
    this.#parts = parts;
  }

  get hasStream(): boolean {
    return showsStream(this.#parts.scene.graph);
  }

  /** A step is let go only when its frames are done, so none is lost with a worker. */
  async *play({ indices, draw, signal }: StreamFilm): AsyncGenerator<Frame, void> {
    const { scene } = this.#parts;
    const { queue } = scene.loader.stream;
    this.#requireJoinFile();
    const endFilm = scene.loader.stream.startFilm();
    try {
      let step = -1;
      for (const index of indices) {
        const wanted = Math.floor(index / (scene.graph.settings.framesPerStep ?? 1) + ROUNDING);
        for (; step < wanted; step++) if (!(await abortable(this.#advance(true, signal), signal))) return;
        yield await draw(index);
      }
    } catch (error) {
      throw signal?.aborted ? error : (queue.failure ?? error);
    } finally {
      endFilm();
    }
  }

  /** Faults are warnings here, and the last step that could be loaded stays in view. */
  follow(signal: AbortSignal): void {
    const { scene, events } = this.#parts;
    if (this.hasStream) this.#requireJoinFile();
    if (!this.#parts.hasJoinFile) return;
    const run = async (): Promise<void> => {
      for (let hasMore = true; hasMore;) {
        try {
          hasMore = await this.#advance(false, signal);
        } catch (error) {
          if (signal.aborted) return;
          hasMore = !scene.loader.stream.queue.hasEnded;
          if (this.hasStream) this.#warn(messageOf(error));
        }
      }
      events.emit({ kind: 'change', operations: [] });
    };
    void run();
  }

  /** Warns once of each thing that the current step exceeds. */
  check(scene: LoadedScene, view: ViewOptions): void {
    const { camera, keyframes } = scene.graph.settings;
    const isPlaced = keyframes?.length || view.camera?.position || camera?.position;
    for (const message of findStreamWarnings(scene, view.view !== undefined || !isPlaced)) this.#warn(message);
  }

  async #advance(isFilm: boolean, signal?: AbortSignal): Promise<boolean> {
    const { scene, coordinator, events } = this.#parts;
    const { stream } = scene.loader;
    // Pieces go to the workers on their ranks' hosts, so those must have started.
    await coordinator.ready().catch((error: Error) => Promise.reject(stream.queue.fail(error)));
    const load = async (): Promise<boolean> => {
      try {
        return await scene.loader.withScene(scene.graph, 0, showsStreamData, { scan: false });
      } finally {
        events.emit({ kind: 'change', operations: [] });
      }
    };
    return stream.advance({ load, isFilm, signal });
  }

  #requireJoinFile(): void {
    if (this.#parts.hasJoinFile) return;
    throw new InputError('The scene shows a stream, whose ranks need a join file to find the cluster: --join-file.');
  }

  #warn(message: string): void {
    if (!this.#warnings.has(message)) this.#parts.events.emit({ kind: 'warning', message });
    this.#warnings.add(message);
  }
}
