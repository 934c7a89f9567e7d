// Plans the frames of one config with one layout. `README.md` follows a small config through the steps.
import { setFlagsFromString } from 'node:v8';
import { LRUCache } from 'lru-cache';
import { intersectRects, type Rect } from '../../common/geometry.ts';
import type { CostModel, FramePlan, FrameRequest, Span } from '../../common/plan.ts';
import type { ConfigError } from '../config-error.ts';
import { EYES, type Config, type ConfigLayout, type Pipe } from '../config/model.ts';
import { createViewContext } from '../display/frustum.ts';
import { joinScreens, type PlacedScreen } from '../display/joined.ts';
import { listScreens, type Screen } from '../display/screens.ts';
import { Equalizers, type WorkerMapping } from '../equalizers/equalizers.ts';
import { FrameCosts } from '../equalizers/frame-costs.ts';
import { activateCompounds, type ActiveCompound, type EyePass } from './active-compounds.ts';
import { listNodes, resolveCompounds, type CompoundNode } from './compound-tree.ts';
import { specifyDraws, type PassDraws } from './draw-specs.ts';
import { FrameGeometry } from './frame-geometry.ts';
import { buildTaskGraph, taskGraphKey, type KeptGraph } from './graph/build.ts';
import type { AxisHistory } from './kd-tree.ts';
import { planPick } from './pick.ts';
import { PixelGrid } from './pixel-grid.ts';
import { repeatForSamples } from './samples.ts';
import { addSends, runOneAtATime } from './sends.ts';
import { createTasks } from './trim.ts';

/** Time-multiplexed compounds take turns with several graphs. A graph's size counts its nodes and edges. */
const KEPT_GRAPHS = { max: 16, maxSize: 1_000_000 };

/**
 * The objects of a large cluster's first frame outlive several garbage collections, from which V8 concludes that those of
 * every later frame belong in the old generation. That makes planning a fifth slower, so it is turned off.
 */
const PRETENURING_PIPES_MIN = 64;

export interface PlannedFrame {
  plan: FramePlan;
  passes: PassDraws[];
  /** For each task, the compound that it is done for, if that is a single one. */
  compounds: (ActiveCompound | undefined)[];
  /** Tells the equalizers what the plan has cost. */
  observe: (spans: readonly Span[]) => void;
}

export class LayoutPlanner {
  readonly config: Config;
  readonly screens: Screen[];
  /** The destination compounds of those screens. */
  readonly destinationNodes: CompoundNode[];
  /** The roots of the trees that those are in. */
  readonly roots: CompoundNode[];
  readonly #equalizers: Equalizers;
  readonly #axes: AxisHistory = new Map();
  readonly #graphs = new LRUCache<string, KeptGraph>({
    ...KEPT_GRAPHS,
    sizeCalculation: ({ nodes, edgeSources }) => 1 + nodes.length + edgeSources.length,
  });

  constructor(config: Config, layout?: ConfigLayout, allRoots = resolveCompounds(config)) {
    if (config.pipes.length >= PRETENURING_PIPES_MIN) setFlagsFromString('--no-allocation-site-pretenuring');
    this.config = config;
    this.screens = listScreens(config, allRoots, layout);
    this.destinationNodes = [...new Set(this.screens.flatMap(({ destinationNodes }) => destinationNodes))];
    const rootOf = (node: CompoundNode): CompoundNode => (node.parent ? rootOf(node.parent) : node);
    this.roots = [...new Set(this.destinationNodes.map(rootOf))];
    this.#equalizers = new Equalizers(this.destinationNodes);
  }

  /** The pipes that have work to do. */
  get pipes(): Set<Pipe | undefined> {
    const working = this.destinationNodes
      .flatMap(listNodes)
      .filter((node) => node.ops.length > 0 || node.destination === node);
    return new Set(working.map(({ channel }) => channel?.window.pipe));
  }

  /** Throws a `ConfigError` if there can be no plan. `report` is told of each part of a picture that a new graph loses. */
  plan(
    frame: number,
    request: FrameRequest,
    costModel: CostModel,
    workers: WorkerMapping,
    report: (error: ConfigError) => void,
  ): PlannedFrame {
    const { width, height, screens } = joinScreens(this.screens, request.size);
    const layout = { width, height, pictures: screens.map(({ name, rect }) => ({ name, rect })) };
    const viewContext = {
      ...createViewContext(request.camera, screens, this.config.eyeBase, costModel.bounds, request.pixelRatio),
      head: request.head,
    };
    if (request.pick) {
      const tasks = planPick(request.pick, viewContext, workers.workerOf);
      return { plan: { ...layout, tasks, sends: [] }, passes: [], compounds: [], observe() {} };
    }

    // Steps 1 and 2: the active compounds, and their draws.
    const { feedback, split, zoomOf: dfrZoomOf } = this.#equalizers.decide(frame, costModel, workers);
    let resampled = false;
    const zoomOf: typeof dfrZoomOf = (node) => {
      const zoom = request.fullResolution ? undefined : dfrZoomOf(node);
      resampled ||= zoom !== undefined && zoom[0] !== 1;
      return zoom;
    };
    const context = { frame, resolution: request.resolution, workerOf: workers.workerOf, split, zoomOf };
    const passes = listPasses(screens, workers).map((pass) =>
      specifyDraws(pass, activateCompounds(pass, context), costModel),
    );

    // Step 3: the task graph, which most frames find kept.
    const key = taskGraphKey(passes, width, height);
    let graph = this.#graphs.get(key);
    if (!graph) this.#graphs.set(key, (graph = buildTaskGraph(passes, screens, report)));

    // Steps 4 to 7: this frame's boxes and views, its tasks, their sends, and the other samples.
    const geometry = new FrameGeometry(costModel, viewContext, request.samples);
    geometry.placeBoxes(graph, passes, this.#axes);
    const shown = screens.map((screen) => shownRect(screen, request.scissor));
    const trimmed = createTasks(graph, geometry, shown, request.background);
    const single = { ...trimmed, sends: addSends(trimmed.tasks, request.keepTiles) };
    const { tasks, sends, compounds } =
      request.samples > 1 ? repeatForSamples(single, request.samples, geometry) : single;
    if (request.alone) runOneAtATime(tasks, sends);

    const observe = (spans: readonly Span[]): void => {
      // A part of a picture says little about the cost of the whole, and DFR would take a full one for its own.
      if (feedback.length === 0 || request.scissor || request.fullResolution) return;
      const costs = new FrameCosts(tasks, compounds, spans);
      for (const learn of feedback) learn(costs);
    };
    const plan = { ...layout, intervalMs: this.#equalizers.intervalMs, resampled, tasks, sends };
    return { plan, passes, compounds, observe };
  }
}

function listPasses(screens: PlacedScreen[], { workerOf }: WorkerMapping): EyePass[] {
  return EYES.flatMap((eye) =>
    screens
      .filter(({ eyes }) => eyes.includes(eye))
      .map((screen) => {
        const { width, height } = screen.rect;
        const worker = workerOf(screen.destinationNodes[0]);
        return { screen, eye, worker, grid: new PixelGrid([width, height]), rect: { x: 0, y: 0, width, height } };
      }),
  );
}

/** The pixels that are wanted of a screen, counted from its own corner. */
function shownRect({ rect }: PlacedScreen, scissor = rect): Rect {
  const { x, y, width, height } = intersectRects(rect, scissor);
  return { x: x - rect.x, y: y - rect.y, width, height };
}
