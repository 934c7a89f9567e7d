// Lays a frame's pictures out in one: segments by their viewports, and side by side where they overlap.
import type { Rect } from '../../common/geometry.ts';
import { areaIn, edgeSnapper, overlapOf, snapArea, widthOf, type Area } from '../area.ts';
import { groupBy, sum } from '../../common/collections.ts';
import { FULL, type Channel, type Pair, type Viewport } from '../config/model.ts';
import type { Screen } from './screens.ts';

/** Stands in for a screen whose size the config does not give. */
const DEFAULT_SIZE: Pair = [1280, 720];

/** A screen with its place in the joined picture, and the places of the things that it is a part of. */
export interface Placed extends Screen {
  rect: Rect;
  canvasRect: Rect;
  segmentRect: Rect;
  viewRect: Rect;
}

export interface Joined {
  width: number;
  height: number;
  screens: Placed[];
}

/** Screens that keep their places on one canvas. */
interface Panel {
  screens: Screen[];
  /** The part of the canvas that they span, and the pixels that the config gives to that part. */
  bounds: Area;
  size: Pair;
}

const isInPixels = ([, , width, height]: Viewport): boolean => width > 1 || height > 1;

/** The viewports that decide a channel's size, from the outermost in. */
function viewportsOf({ viewport, window }: Channel): Viewport[] {
  return [window.pipe.viewport ?? FULL, window.fullscreen ? FULL : window.viewport, viewport].filter(
    ([, , width, height]) => width > 0 && height > 0,
  );
}

/** The pixels that the config gives a channel. */
export const sizeOfChannel = (channel: Channel): Pair =>
  viewportsOf(channel).reduce<Pair>(([width, height], viewport) => {
    const [, , across, up] = viewport;
    return isInPixels(viewport) ? [across, up] : [width * across, height * up];
  }, DEFAULT_SIZE);

/** The part of its canvas that a screen covers. */
function areaOnCanvas({ destination }: Screen): Area {
  const { view, segment } = destination.shows;
  return overlapOf(areaIn(view.viewport), areaIn(segment.viewport)) ?? areaIn(segment.viewport);
}

export function joinScreens(screens: Screen[], size?: Pair): Joined {
  const panels = panelsOf(screens);
  const natural = [sum(panels.map(({ size }) => size[0])), Math.max(...panels.map(({ size }) => size[1]))];
  const isSized = screens.some(({ destination }) => viewportsOf(destination).some(isInPixels));
  const [width, height] = size ?? (isSized ? natural.map((side) => Math.max(1, Math.round(side))) : DEFAULT_SIZE);
  let left = 0;
  const placed = panels.flatMap((panel) => {
    const [across, down] = [(panel.size[0] * width) / natural[0], (panel.size[1] * height) / natural[1]];
    const rect = { x: left, y: 0, width: across, height: down };
    left += across;
    return placeIn(panel, rect);
  });
  return { width, height, screens: placed.filter(({ rect }) => rect.width > 0 && rect.height > 0) };
}

function panelsOf(screens: Screen[]): Panel[] {
  return [...groupBy(screens, ({ destination }) => destination.shows.canvas).values()]
    .flatMap((onCanvas) => [...groupBy(onCanvas, ({ isSecond }) => isSecond).values()])
    .flatMap((together) => {
      const bySegment = groupBy(together, ({ destination }) => destination.shows.segment);
      const areas = [...bySegment.keys()].map(({ viewport }) => areaIn(viewport));
      const overlap = areas.some((area, index) => areas.slice(0, index).some((other) => overlapsMuch(area, other)));
      return overlap ? [...bySegment.values()] : [together];
    })
    .map(panelOf);
}

/** Thirds written as .333 and .334 may overlap by a hair, and are still meant as neighbours. */
const overlapsMuch = (a: Area, b: Area): boolean => overlapOf(a, b)?.every((side) => widthOf(side) > 0.002) ?? false;

function panelOf(screens: Screen[]): Panel {
  const areas = screens.map(areaOnCanvas);
  const [x, y] = [0, 1].map((axis): Pair => [
    Math.min(...areas.map((area) => area[axis][0])),
    Math.max(...areas.map((area) => area[axis][1])),
  ]);
  const [width, height] = [x, y].map((side, axis) => {
    const perCanvas = screens.map(
      ({ destination }) => sizeOfChannel(destination)[axis] / destination.shows.segment.viewport[2 + axis],
    );
    return Math.max(...perCanvas) * widthOf(side);
  });
  return { screens, bounds: [x, y], size: [width, height] };
}

/** `room` is the panel's place, not yet rounded to pixels. */
function placeIn({ screens, bounds }: Panel, room: Rect): Placed[] {
  const snap = edgeSnapper();
  const rectOf = (area: Area): Rect => {
    const [[left, right], [bottom, top]] = snapArea(area, snap).map((side, axis) =>
      side.map((edge) => (edge - snap(bounds[axis][0])) / (snap(bounds[axis][1]) - snap(bounds[axis][0]))),
    );
    const [x, y] = [Math.round(room.x + left * room.width), Math.round((1 - top) * room.height)];
    return {
      x,
      y,
      width: Math.round(room.x + right * room.width) - x,
      height: Math.round((1 - bottom) * room.height) - y,
    };
  };
  return screens.map((screen) => ({
    ...screen,
    rect: rectOf(areaOnCanvas(screen)),
    canvasRect: rectOf(areaIn(FULL)),
    segmentRect: rectOf(areaIn(screen.destination.shows.segment.viewport)),
    viewRect: rectOf(areaIn(screen.destination.shows.view.viewport)),
  }));
}
