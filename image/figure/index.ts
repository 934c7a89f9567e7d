// Draws what `layout.ts` has placed. It needs a font and an SVG renderer, so it is loaded only for pictures that have any.
import { dot, isEmptyBox, subtract, type Box, type Rect, type Vec3 } from '../../common/geometry.ts';
import { project, type View } from '../../common/view.ts';
import type { Overlay } from '../raster.ts';
import { drawAxes } from './axes.ts';
import type { FigureLayout } from './layout.ts';
import { drawLegends } from './legend.ts';
import { drawNotes, type Moment } from './notes.ts';

/** What axes and scale bars go by. */
export interface Perspective {
  /** Its window spans the whole picture. */
  view: View;
  target: Vec3;
  bounds?: Box;
}

function measurePixel({ view: { eye, forward, window, orthographic }, target }: Perspective, { width }: Rect): number {
  return Math.max((orthographic ? 1 : dot(subtract(target, eye), forward)) * ((window.right - window.left) / width), 0);
}

/** The legends of the last picture, which a film's next frame has too. */
let last: { key: string; first?: object; overlays: Promise<Overlay[][]> } | undefined;

export async function drawFigure(layout: FigureLayout, moment: Moment, perspective?: Perspective): Promise<Overlay[]> {
  const { picture, legends, axes } = layout;
  const key = JSON.stringify({ ...layout, legends: legends.length });
  const first = legends.at(0)?.legend;
  if (last?.key !== key || last.first !== first)
    last = { key, first, overlays: Promise.all(drawLegends(layout).map((drawing) => drawing.rasterise())) };
  const bounds = perspective?.bounds;
  const drawings = [
    ...(axes && bounds && !isEmptyBox(bounds)
      ? drawAxes(layout, axes, bounds, (point) => project(perspective.view, point))
      : []),
    ...drawNotes(layout, moment, perspective && measurePixel(perspective, picture)),
  ];
  return (await Promise.all([Promise.all(drawings.map((drawing) => drawing.rasterise())), last.overlays])).flat(2);
}
