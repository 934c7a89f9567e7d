import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../common/errors.ts';
import type { Vec3 } from '../common/geometry.ts';
import type { FrameRequest } from '../common/plan.ts';
import type { Camera } from '../common/view.ts';
import type { Coordinator, WorkerInfo } from '../coordinator/contract.ts';
import { buildRenderList, locatePlace, requiredSources } from '../scene/graph/index.ts';
import type { Change, Edit, LoadedScene, PickedPrimitive } from '../scene/graph/index.ts';
import { readPickedValue, type PickedValue } from '../scene/graph/picked-value.ts';
import { findSurfaceAt } from '../scene/graph/places.ts';
import { sceneTimes } from '../scene/graph/sources.ts';
import type { EventSource, Listener } from './events.ts';
import { drawOverlays } from './figure.ts';
import { playFilm, frameIndices } from './film.ts';
import { Frame, type FrameParts } from './frame.ts';
import { Pace } from './pace.ts';
import { castRays, checkRays, type QueryRay, type RayHit } from './rays.ts';
import type { FilmOptions, RenderOptions } from './render-options.ts';
import { drawPicture, defaultSubimagePixels, splitIntoSubimages } from './subimages.ts';
import type { Choice, PlannerChoice, Setup } from './planning.ts';
import type { Scene } from './scene.ts';
import { StreamDriver } from './stream.ts';
import { checkView, filmLengthOf, buildFrameRequest, resolveCamera, selectStep } from './view.ts';
import type { CheckedView, FramingContext, ViewOptions } from './view.ts';

export interface Picked extends PickedPrimitive, PickedValue {
  /** In the world. */
  point: Vec3;
}

export interface Stats {
  frames: number;
  /** How many bytes the workers have sent. */
  bytes: number;
  workers: WorkerInfo[];
  /** What this process has read from source files itself. */
  reading: WorkerInfo['reading'];
}

export interface ClusterParts {
  scene: Scene;
  coordinator: Coordinator;
  planning: PlannerChoice;
  events: EventSource;
  fps?: number;
  hasJoinFile: boolean;
  /** Ends the workers, and whatever else was started with them. */
  close(): Promise<void>;
}

/** More steps than this are not read ahead, however many workers there are to do it. */
const READ_AHEAD_MAX = 16;

/** Running workers, and the scene that they draw. `launch` makes one. */
export class Cluster {
  readonly scene: Scene;
  readonly #parts: ClusterParts;
  readonly #pace?: Pace;
  readonly #stream: StreamDriver;
  readonly #totals = { frames: 0, bytes: 0 };

  /** @internal */
  constructor(parts: ClusterParts) {
    this.scene = parts.scene;
    this.#parts = parts;
    this.#stream = new StreamDriver(parts);
    this.#pace = parts.fps === undefined ? undefined : new Pace(parts.fps);
  }

  /** The strategy, schedule and layout in force, and the layouts to choose from. */
  get setup(): Setup {
    return this.#parts.planning.setup;
  }

  /** Plans later frames in another way. Null goes back to the default. If it throws, nothing has changed. */
  reconfigure(choice: Change<Choice>): void {
    const { coordinator, planning } = this.#parts;
    coordinator.setPlanner(planning.choose(choice, coordinator.workers()));
  }

  /** Calls a listener with every later event of the cluster and its scene. Returns a function that unsubscribes. */
  subscribe(listener: Listener): () => void {
    return this.#parts.events.subscribe(listener);
  }

  /** Resolves once the workers have started. Frames wait for that by themselves. */
  ready(): Promise<void> {
    return this.#parts.coordinator.ready();
  }

  /** Totals since the launch. It still answers after `close`. */
  stats(): Stats {
    const reading = { ...this.scene.loader.store.jobs.local.readCount };
    return { ...this.#totals, workers: this.#parts.coordinator.workers(), reading };
  }

  /** Draws the scene as it is now, whatever is edited later. Several calls may be under way at once. */
  async render(options: RenderOptions = {}): Promise<Frame> {
    const { moving, tint = false, keepTiles, alone, workers, fullResolution, head } = options;
    if (head && !(head.length === 16 && head.every(Number.isFinite)))
      throw new InputError('"head" must be 16 numbers.');
    if (workers !== undefined && !(workers >= 1)) throw new InputError('"workers" must be 1 or more.');
    return this.#withRequest(options, async (scene, exact) => {
      this.#stream.check(scene, options);
      const paced = moving ? this.#pace?.next(scene.assets) : undefined;
      const request = { ...exact, ...paced?.quality, tint, keepTiles, alone, workers, fullResolution, head };
      const { planner } = this.#parts.planning;
      const [drawing, overlays] = await Promise.all([
        this.#draw(request, scene, options),
        drawOverlays(scene, request, options.frame ?? 0, this.#framingContext(request.size)),
      ]);
      const times = sceneTimes(scene.graph);
      const frame = new Frame({
        ...drawing,
        index: options.frame ?? 0,
        time: times?.[Math.min(request.step, times.length - 1)],
        request,
        planner,
        overlays,
        sideFiles: this.scene.loader.stepSideFiles(scene, request.step),
        checkOutput: (path) => this.scene.checkOutput(path),
      });
      paced?.report(frame);
      this.#totals.frames++;
      this.#totals.bytes += frame.bytes;
      return frame;
    });
  }

  /** The frames of a film in order. While one is being used, the next are drawn and later steps are read. */
  frames(options: FilmOptions = {}): AsyncGenerator<Frame, void> {
    const { count = filmLengthOf(this.scene.graph), camera, skip, ...rest } = options;
    const optionsAt = (frame: number) => ({
      ...rest,
      frame,
      camera: typeof camera === 'function' ? camera(frame) : camera,
    });
    if (this.#stream.hasStream) {
      const draw = (frame: number) => this.render(optionsAt(frame));
      return this.#stream.play({ indices: frameIndices(count, skip), draw, signal: options.signal });
    }
    const stepAt = (frame: number) => selectStep(this.scene.graph, optionsAt(frame));
    const viewAt = async (frame: number) => [await this.scene.camera(optionsAt(frame)), stepAt(frame)];
    const isMoving = async (frame: number) =>
      count > 1 && !isDeepStrictEqual(await viewAt(frame), await viewAt(frame === 0 ? 1 : frame - 1));
    return playFilm({
      indices: frameIndices(count, skip),
      framesInFlight: () => this.#parts.planning.planner.framesInFlight,
      fps: this.#pace?.fps,
      readAhead: this.scene.stepCount > 1 ? Math.min(this.stats().workers.length + 1, READ_AHEAD_MAX) : 0,
      prefetch: (frame, needed) => this.#prefetch(stepAt(frame), needed),
      draw: async (frame) => this.render({ ...optionsAt(frame), moving: this.#pace && (await isMoving(frame)) }),
      signal: options.signal,
    });
  }

  /** Keeps the scene at the newest step of its stream until `signal` aborts, with a `change` event for each. */
  followStream(signal: AbortSignal): void {
    this.#stream.follow(signal);
  }

  /** Has workers read a step of the scene's sequences before a frame asks for it, and keeps it until `signal` aborts. */
  readAhead(step: number, signal: AbortSignal): void {
    if (signal.aborted) return;
    const needed = new Promise((resolve) => signal.addEventListener('abort', resolve));
    this.#prefetch(selectStep(this.scene.graph, checkView({ step })), needed);
  }

  /** The camera that `render` would use. Unlike `scene.camera`, it frames the scene on the config's displays. */
  async camera({
    ignore = [],
    ...options
  }: ViewOptions & { ignore?: ('camera' | 'keyframes')[] } = {}): Promise<Camera> {
    const [{ graph, loader }, view] = [this.scene, checkView(options)];
    const edits: Edit[] = ignore.map((key) => ({ op: 'settings', settings: { [key]: null } }));
    const resolve = ({ graph: loaded, assets }: LoadedScene) =>
      resolveCamera({ graph: loaded.apply(loaded.number(edits)), assets }, view, this.#framingContext(view.size));
    return loader.withScene(graph, 0, resolve, { scan: false });
  }

  /** The nearest surface in a pixel of the picture that `render` would give, counted from its top left. */
  async pick(
    [x, y]: [number, number],
    options: ViewOptions & { signal?: AbortSignal } = {},
  ): Promise<Picked | undefined> {
    return this.#withRequest(options, async (scene, request) => {
      const [width, height] = request.size ?? this.setup.size;
      if (!(x >= 0 && x < width && y >= 0 && y < height))
        throw new InputError(`Pixel ${x}, ${y} is outside the picture.`);
      const probe: FrameRequest = { ...request, samples: 1, pick: [Math.floor(x), Math.floor(y)] };
      const { hit, renderList } = await this.#parts.coordinator.draw(probe, scene);
      const located = hit && locatePlace(renderList, hit.place);
      if (!located) return undefined;
      const surface = findSurfaceAt(renderList, hit.place);
      const value = surface && (await readPickedValue(surface, hit.point, this.scene.loader.store));
      return { ...located, ...value, point: hit.point };
    });
  }

  /** The nearest triangle along each ray, if any. The options choose the step, and the camera that lod nodes go by. */
  async intersect(
    rays: readonly QueryRay[],
    options: ViewOptions & { signal?: AbortSignal } = {},
  ): Promise<(RayHit | undefined)[]> {
    const checked = checkRays(rays);
    return this.#withRequest(options, ({ graph, assets }, { camera, step }) =>
      castRays(checked, buildRenderList(graph, assets, camera, step), this.scene.loader.store, options.signal),
    );
  }

  /** Ends the workers, and the scene too if `launch` opened it. Unfinished frames reject. */
  close(): Promise<void> {
    return this.#parts.close();
  }

  /** Loads the scene as it is now, at the step that the options select, and turns them into a request. */
  #withRequest<Value>(
    options: ViewOptions & { signal?: AbortSignal },
    use: (scene: LoadedScene, request: FrameRequest) => Promise<Value>,
  ): Promise<Value> {
    const { graph, loader } = this.scene;
    const view = checkView(options);
    const useScene = async (scene: LoadedScene) =>
      use(scene, buildFrameRequest(graph, view, await resolveCamera(scene, view, this.#framingContext(view.size))));
    return loader.withScene(graph, selectStep(graph, view), useScene, { signal: options.signal });
  }

  #framingContext(size: CheckedView['size']): Required<FramingContext> {
    const displayViews = (camera: Camera) => this.#parts.planning.planner.displayViews(camera, size);
    return { blobs: this.scene.loader.store, displayViews, size: size ?? this.setup.size };
  }

  /** Has workers read a later step, and holds it until `needed` settles. Its faults are left for its frame to report. */
  #prefetch(step: number, needed: Promise<unknown>): void {
    const { graph, loader } = this.scene;
    loader.withAssets(requiredSources(graph, step), () => needed).catch(() => {});
  }

  async #draw(
    request: FrameRequest,
    scene: LoadedScene,
    options: RenderOptions,
  ): Promise<Pick<FrameParts, 'drawn' | 'canvas'>> {
    const { coordinator, events } = this.#parts;
    const { piecePixels = defaultSubimagePixels(request.samples) } = options;
    return drawPicture(
      (canvas, scissor) => coordinator.draw({ ...request, scissor }, scene, canvas),
      splitIntoSubimages(request.size ?? this.setup.size, Math.max(piecePixels, 1)),
      (fraction) => {
        options.signal?.throwIfAborted();
        events.emit({ kind: 'progress', message: 'drawing the pieces of a large picture', fraction });
      },
    );
  }
}
