// Plans one frame: every screen, eye and sample of a request.
import { areaOf, everywhere, intersectRects, isEmptyBox, radiusOf, type Rect } from '../../common/geometry.ts';
import type { FramePlan, FrameRequest, Space } from '../../common/plan.ts';
import { rectsMeet, subtractRects, WHOLE } from '../area.ts';
import { groupBy, remembered } from '../../common/collections.ts';
import { EYES, type Eye } from '../config/model.ts';
import { viewOf, type Viewing } from '../display/frustum.ts';
import type { Joined, Placed } from '../display/joined.ts';
import type { Fault } from '../fault.ts';
import { averageOf } from './finish.ts';
import { Graph, type Link } from './graph.ts';
import { Grid } from './grid.ts';
import { jobsOfPass, type Circumstances, type Job, type Pass } from './jobs.ts';
import { Run, type RunSetting } from './run.ts';

/** The near plane, as a fraction of the scene's radius. */
const NEAR = 1 / 2000;

export interface FrameSetting {
  request: FrameRequest;
  space: Space;
  joined: Joined;
  eyeBase: number;
  circumstances: Circumstances;
  report(fault: Fault): void;
}

/** One eye's and sample's pixels of a screen. */
interface Shot {
  eye: Eye;
  pieces: Link[];
}

export function planFrame(setting: FrameSetting): { plan: FramePlan; makers: (Job | undefined)[] } {
  const { request, space, joined, eyeBase } = setting;
  const { width, height, screens } = joined;
  const radius = (!isEmptyBox(space.bounds) && radiusOf(space.bounds)) || 1;
  const viewing = { camera: request.camera, near: radius * NEAR, eyeBase, screens };
  const graph = new Graph();
  if (request.pick) addProbe(request.pick, graph, viewing, setting.circumstances);
  else {
    const shots = shoot(graph, viewing, setting);
    for (const [picture, screen] of screens.entries()) addPresents(picture, shots.get(screen) ?? [], graph, setting);
  }
  const { tasks, jobs } = graph.finish();
  return { plan: { width, height, pictures: screens.map(({ name, rect }) => ({ name, rect })), tasks }, makers: jobs };
}

const gridRectOf = ({ rect }: Placed): Rect => ({ ...rect, x: 0, y: 0 });
const relativeTo = ({ rect: screen }: Placed, rect: Rect): Rect => ({
  ...rect,
  x: rect.x - screen.x,
  y: rect.y - screen.y,
});

function shoot(graph: Graph, viewing: Viewing, setting: FrameSetting): Map<Placed, Shot[]> {
  const { request, space, circumstances } = setting;
  const { screens } = viewing;
  const runSetting: RunSetting = {
    graph,
    space,
    report: (fault) => setting.report(fault),
    baseViewOf: ({ screen, eye }, optics) => viewOf(screen, eye, optics, viewing),
    channelOf({ branch: { channel }, pass: { screen, eye } }) {
      const isOwn = channel === screen.destination;
      const name = isOwn ? screen.name : `${channel?.name}${screens.length > 1 ? ` for ${screen.name}` : ''}`;
      return screen.eyes.length > 1 ? `${name} (${eye})` : name;
    },
  };
  const shots = new Map<Placed, Shot[]>();
  for (const eye of EYES)
    for (let sample = 0; sample < request.samples; sample++) {
      const passes = screens
        .filter(({ eyes }) => eyes.includes(eye))
        .map((screen): Pass => {
          const grid = new Grid([screen.rect.width, screen.rect.height], [sample, request.samples]);
          return { screen, eye, grid, rect: gridRectOf(screen) };
        });
      const tops = passes.flatMap((pass) => jobsOfPass(pass, circumstances));
      const run = new Run(passes, tops, runSetting);
      for (const pass of passes) {
        const pieces = run.piecesOf(pass, circumstances.workerOf(pass.screen.tops[0]));
        remembered(shots, pass.screen, () => []).push({ eye, pieces });
      }
    }
  return shots;
}

function addPresents(picture: number, shots: Shot[], graph: Graph, setting: FrameSetting): void {
  const { background, scissor } = setting.request;
  const screen = setting.joined.screens[picture];
  const seat = {
    worker: setting.circumstances.workerOf(screen.tops[0]),
    channel: screen.name,
    rect: gridRectOf(screen),
  };
  const shown = scissor ? intersectRects(seat.rect, relativeTo(screen, scissor)) : seat.rect;
  const present = (wanted: Rect, links: Link[]): void => {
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
  const eyes = [...groupBy(shots, ({ eye }) => eye).values()].map((samples): Link => {
    const works = samples.map(({ pieces }) => graph.add({ kind: 'blend', ...seat }, pieces));
    return { from: averageOf(works, graph, seat), rect: seat.rect };
  });
  const { masks } = screen;
  const from = masks ? graph.add({ kind: 'anaglyph', ...seat, masks, background }, eyes) : eyes[0].from;
  present(seat.rect, [{ from, rect: seat.rect }]);
}

/** A single ray meets few pages, so the destination draws it alone. */
function addProbe([x, y]: [number, number], graph: Graph, viewing: Viewing, circumstances: Circumstances): void {
  const pixel = { x: Math.floor(x), y: Math.floor(y), width: 1, height: 1 };
  const screen = viewing.screens.findLast(({ rect }) => rectsMeet(rect, pixel));
  if (!screen) return;
  const [top] = screen.tops;
  const view = viewOf(screen, screen.eyes[0], top.optics, viewing);
  const seat = { worker: circumstances.workerOf(top), channel: 'pick', rect: relativeTo(screen, pixel), view };
  const from = graph.add({ kind: 'draw', ...seat, content: 'all', box: everywhere(), range: WHOLE, layered: true });
  graph.add({ kind: 'probe', ...seat }, [{ from, rect: seat.rect }]);
}
