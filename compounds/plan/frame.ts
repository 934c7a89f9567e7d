// Plans one frame: every screen, eye and sample of a request.
import { areaOf, infiniteBox, intersectRects, isEmptyBox, radiusOf, type Rect } from '../../common/geometry.ts';
import type { FramePlan, FrameRequest, CostModel } from '../../common/plan.ts';
import { rectsOverlap, subtractRects, WHOLE } from '../unit-rect.ts';
import { groupBy, getOrInsert } from '../../common/collections.ts';
import { EYES, type EyeName } from '../config/model.ts';
import { computeView, type ViewContext } from '../display/frustum.ts';
import type { JoinedPicture, PlacedScreen } from '../display/joined.ts';
import type { ConfigError } from '../config-error.ts';
import { averageOf } from './finish.ts';
import { TaskGraph, type TaskEdge } from './graph.ts';
import { PixelGrid } from './pixel-grid.ts';
import { activateCompounds, type ActivationContext, type ActiveCompound, type EyePass } from './active-compounds.ts';
import { Run, type RunSetting } from './symbolic-run.ts';

/** The near plane, as a fraction of the scene's radius. */
const NEAR = 1 / 2000;

export interface FrameContext {
  request: FrameRequest;
  space: CostModel;
  joined: JoinedPicture;
  eyeBase: number;
  circumstances: ActivationContext;
  report(fault: ConfigError): void;
}

/** One eye's and sample's pixels of a screen. */
interface Shot {
  eye: EyeName;
  pieces: TaskEdge[];
}

export function planFrame(setting: FrameContext): { plan: FramePlan; makers: (ActiveCompound | undefined)[] } {
  const { request, space, joined, eyeBase } = setting;
  const { width, height, screens } = joined;
  const radius = (!isEmptyBox(space.bounds) && radiusOf(space.bounds)) || 1;
  const viewing = { camera: request.camera, near: radius * NEAR, eyeBase, screens };
  const graph = new TaskGraph();
  if (request.pick) addProbe(request.pick, graph, viewing, setting.circumstances);
  else {
    const shots = shoot(graph, viewing, setting);
    for (const [picture, screen] of screens.entries()) addPresents(picture, shots.get(screen) ?? [], graph, setting);
  }
  const { tasks, jobs } = graph.finish();
  return { plan: { width, height, pictures: screens.map(({ name, rect }) => ({ name, rect })), tasks }, makers: jobs };
}

const gridRectOf = ({ rect }: PlacedScreen): Rect => ({ ...rect, x: 0, y: 0 });
const relativeTo = ({ rect: screen }: PlacedScreen, rect: Rect): Rect => ({
  ...rect,
  x: rect.x - screen.x,
  y: rect.y - screen.y,
});

function shoot(graph: TaskGraph, viewing: ViewContext, setting: FrameContext): Map<PlacedScreen, Shot[]> {
  const { request, space, circumstances } = setting;
  const { screens } = viewing;
  const runSetting: RunSetting = {
    graph,
    space,
    report: (fault) => setting.report(fault),
    baseViewOf: ({ screen, eye }, optics) => computeView(screen, eye, optics, viewing),
    channelOf({ node: { channel }, pass: { screen, eye } }) {
      const isOwn = channel === screen.destination;
      const name = isOwn ? screen.name : `${channel?.name}${screens.length > 1 ? ` for ${screen.name}` : ''}`;
      return screen.eyes.length > 1 ? `${name} (${eye})` : name;
    },
  };
  const shots = new Map<PlacedScreen, Shot[]>();
  for (const eye of EYES)
    for (let sample = 0; sample < request.samples; sample++) {
      const passes = screens
        .filter(({ eyes }) => eyes.includes(eye))
        .map((screen): EyePass => {
          const grid = new PixelGrid([screen.rect.width, screen.rect.height], [sample, request.samples]);
          return { screen, eye, grid, rect: gridRectOf(screen) };
        });
      const tops = passes.flatMap((pass) => activateCompounds(pass, circumstances));
      const run = new Run(passes, tops, runSetting);
      for (const pass of passes) {
        const pieces = run.piecesOf(pass, circumstances.workerOf(pass.screen.destinationNodes[0]));
        getOrInsert(shots, pass.screen, () => []).push({ eye, pieces });
      }
    }
  return shots;
}

function addPresents(picture: number, shots: Shot[], graph: TaskGraph, setting: FrameContext): void {
  const { background, scissor } = setting.request;
  const screen = setting.joined.screens[picture];
  const seat = {
    worker: setting.circumstances.workerOf(screen.destinationNodes[0]),
    channel: screen.name,
    rect: gridRectOf(screen),
  };
  const shown = scissor ? intersectRects(seat.rect, relativeTo(screen, scissor)) : seat.rect;
  const present = (wanted: Rect, links: TaskEdge[]): void => {
    const rect = intersectRects(wanted, shown);
    if (areaOf(rect) > 0)
      graph.add({ kind: 'present', ...seat, rect, background, picture, at: [rect.x, rect.y] }, links);
  };
  if (shots.length === 1 && !screen.masks) {
    const [{ pieces }] = shots;
    for (const piece of pieces) present(piece.rect, [piece]);
    const filled = pieces.map(({ rect }) => rect);
    for (const blank of subtractRects(seat.rect, filled)) present(blank, []);
    return;
  }
  const eyes = [...groupBy(shots, ({ eye }) => eye).values()].map((samples): TaskEdge => {
    const works = samples.map(({ pieces }) => graph.add({ kind: 'blend', ...seat }, pieces));
    return { from: averageOf(works, graph, seat), rect: seat.rect };
  });
  const { masks } = screen;
  const from = masks ? graph.add({ kind: 'anaglyph', ...seat, masks, background }, eyes) : eyes[0].from;
  present(seat.rect, [{ from, rect: seat.rect }]);
}

/** A single ray meets few pages, so the destination draws it alone. */
function addProbe(
  [x, y]: [number, number],
  graph: TaskGraph,
  viewing: ViewContext,
  circumstances: ActivationContext,
): void {
  const pixel = { x: Math.floor(x), y: Math.floor(y), width: 1, height: 1 };
  const screen = viewing.screens.findLast(({ rect }) => rectsOverlap(rect, pixel));
  if (!screen) return;
  const [top] = screen.destinationNodes;
  const view = computeView(screen, screen.eyes[0], top.projection, viewing);
  const seat = { worker: circumstances.workerOf(top), channel: 'pick', rect: relativeTo(screen, pixel), view };
  const from = graph.add({ kind: 'draw', ...seat, content: 'all', box: infiniteBox(), range: WHOLE, layered: true });
  graph.add({ kind: 'probe', ...seat }, [{ from, rect: seat.rect }]);
}
