// Lays a frame's pictures out in one: segments by their viewports, and side by side where they overlap.
import { ConfigError } from '../config-error.ts';
import type { Rect } from '../../common/geometry.ts';
import {
  viewportToUnitRect,
  createEdgeSnapper,
  intersectUnitRects,
  snapUnitRect,
  intervalLength,
  type UnitRect,
} from '../unit-rect.ts';
import { groupBy, sum } from '../../common/collections.ts';
import { FULL_VIEWPORT, type ConfigChannel, type Pair, type ConfigViewport } from '../config/model.ts';
import type { Screen } from './screens.ts';

/** The size of a screen if the config gives none. */
const DEFAULT_SIZE: Pair = [1280, 720];
/** Of one screen. Several side by side may be wider. */
const SIDE_PIXELS_MAX = 32768;

/** A screen with its rectangle in the joined picture, and the rectangles that its whole canvas, segment and view would have. */
export interface PlacedScreen extends Screen {
  rect: Rect;
  canvasRect: Rect;
  segmentRect: Rect;
  viewRect: Rect;
}

export interface JoinedPicture {
  width: number;
  height: number;
  screens: PlacedScreen[];
}

/** Screens of one canvas that are laid out by their viewports. Panels go side by side. */
interface Panel {
  screens: Screen[];
  /** The part of the canvas that they span, and the pixels that the config gives to that part. */
  bounds: UnitRect;
  size: Pair;
}

const isInPixels = ([, , width, height]: ConfigViewport): boolean => width > 1 || height > 1;

/** The viewports that decide a channel's size, from the outermost in. */
function nestedViewports({ viewport, window }: ConfigChannel): ConfigViewport[] {
  return [window.pipe.viewport ?? FULL_VIEWPORT, window.fullscreen ? FULL_VIEWPORT : window.viewport, viewport].filter(
    ([, , width, height]) => width > 0 && height > 0,
  );
}

/** The pixels that the config gives a channel. */
export const channelSize = (channel: ConfigChannel): Pair =>
  nestedViewports(channel).reduce<Pair>(([width, height], viewport) => {
    const [, , across, up] = viewport;
    return isInPixels(viewport) ? [across, up] : [width * across, height * up];
  }, DEFAULT_SIZE);

/** The part of its canvas that a screen covers. */
function areaOnCanvas({ destination }: Screen): UnitRect {
  const { view, segment } = destination.shows;
  return (
    intersectUnitRects(viewportToUnitRect(view.viewport), viewportToUnitRect(segment.viewport)) ??
    viewportToUnitRect(segment.viewport)
  );
}

export function joinScreens(screens: Screen[], size?: Pair): JoinedPicture {
  const panels = groupIntoPanels(screens);
  const natural = [sum(panels.map(({ size }) => size[0])), Math.max(...panels.map(({ size }) => size[1]))];
  const isSized = screens.some(({ destination }) => nestedViewports(destination).some(isInPixels));
  const [width, height] = size ?? (isSized ? natural.map((side) => Math.max(1, Math.round(side))) : DEFAULT_SIZE);
  let left = 0;
  const placed = panels.flatMap((panel) => {
    const [across, down] = [(panel.size[0] * width) / natural[0], (panel.size[1] * height) / natural[1]];
    left += across;
    return placeScreens(panel, left - across, across, down);
  });
  const tooLarge = placed.find(({ rect }) => Math.max(rect.width, rect.height) > SIDE_PIXELS_MAX)?.rect;
  if (tooLarge) {
    const limit = `a destination channel may have at most ${SIDE_PIXELS_MAX} pixels a side`;
    throw new ConfigError(`The size ${tooLarge.width}x${tooLarge.height} is too large: ${limit}.`);
  }
  return { width, height, screens: placed.filter(({ rect }) => rect.width > 0 && rect.height > 0) };
}

function groupIntoPanels(screens: Screen[]): Panel[] {
  return [...groupBy(screens, ({ destination }) => destination.shows.canvas).values()]
    .flatMap((onCanvas) => [...groupBy(onCanvas, ({ isSecond }) => isSecond).values()])
    .flatMap((together) => {
      const bySegment = groupBy(together, ({ destination }) => destination.shows.segment);
      const areas = [...bySegment.keys()].map(({ viewport }) => viewportToUnitRect(viewport));
      const overlap = areas.some((area, index) => areas.slice(0, index).some((other) => overlapsMuch(area, other)));
      return overlap ? [...bySegment.values()] : [together];
    })
    .map(createPanel);
}

/** Thirds written as .333 and .334 may overlap slightly, and are still meant as neighbours. */
const overlapsMuch = (a: UnitRect, b: UnitRect): boolean =>
  intersectUnitRects(a, b)?.every((side) => intervalLength(side) > 0.002) ?? false;

function createPanel(screens: Screen[]): Panel {
  const areas = screens.map(areaOnCanvas);
  const [x, y] = [0, 1].map((axis): Pair => [
    Math.min(...areas.map((area) => area[axis][0])),
    Math.max(...areas.map((area) => area[axis][1])),
  ]);
  const [width, height] = [x, y].map((side, axis) => {
    const perCanvas = screens.map(
      ({ destination }) => channelSize(destination)[axis] / destination.shows.segment.viewport[2 + axis],
    );
    return Math.max(...perCanvas) * intervalLength(side);
  });
  return { screens, bounds: [x, y], size: [width, height] };
}

/** The panel's left edge and its size are not yet rounded to pixels. */
function placeScreens({ screens, bounds }: Panel, offset: number, across: number, down: number): PlacedScreen[] {
  const snap = createEdgeSnapper();
  const rectOf = (area: UnitRect): Rect => {
    const [[left, right], [bottom, top]] = snapUnitRect(area, snap).map((side, axis) =>
      side.map((edge) => (edge - snap(bounds[axis][0])) / (snap(bounds[axis][1]) - snap(bounds[axis][0]))),
    );
    const [x, y] = [Math.round(offset + left * across), Math.round((1 - top) * down)];
    return {
      x,
      y,
      width: Math.round(offset + right * across) - x,
      height: Math.round((1 - bottom) * down) - y,
    };
  };
  return screens.map((screen) => ({
    ...screen,
    rect: rectOf(areaOnCanvas(screen)),
    canvasRect: rectOf(viewportToUnitRect(FULL_VIEWPORT)),
    segmentRect: rectOf(viewportToUnitRect(screen.destination.shows.segment.viewport)),
    viewRect: rectOf(viewportToUnitRect(screen.destination.shows.view.viewport)),
  }));
}
