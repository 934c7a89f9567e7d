// Where legends and annotations go in a picture. It needs no font, so framing can ask for it cheaply.
import { groupBy, sum } from '../../common/collections.ts';
import { dot, type Rect, type Rgba, type Vec3 } from '../../common/geometry.ts';
import type { Annotation, LegendSettings } from '../../scene/graph/figure.ts';
import { DEFAULT_BACKGROUND, type LoadedScene } from '../../scene/graph/index.ts';
import { listLegends, type Legend } from '../../scene/graph/legends.ts';

export type Side = NonNullable<LegendSettings['place']>;

export interface FigureLayout {
  picture: Rect;
  /** The size of lettering, in pixels. */
  em: number;
  /** The colour of lettering, and the one behind it. */
  ink: Vec3;
  paper: Vec3;
  legendSettings: LegendSettings;
  legends: { legend: Legend; rect: Rect; upright: boolean }[];
  /** Texts and scale bars. `align` is 0 at the left of the rectangle and 1 at its right. */
  notes: { annotation: Annotation; rect: Rect; align: number }[];
  axes?: Annotation;
  /** The share of the picture on each side that framing leaves free. */
  margins: Record<Side, number>;
}

export interface FigureOptions {
  size: readonly number[];
  background?: Rgba;
  pixelRatio?: number;
}

const EMS_PER_SHORT_SIDE = 38;
const EM_PIXELS_MIN = 9;
const MARGIN_SHARE_MAX = 1 / 3;
/** In ems. */
export const LINE_HEIGHT = 1.35;
const PADDING = 0.9;
const AXIS_LABELS = { across: 5.5, down: 3.5 };
const UPRIGHT_LEGEND = { thickness: 9, lengthMin: 8, lengthMax: 28 };
const LEVEL_LEGEND = { thickness: 5.5, lengthMin: 14, lengthMax: 34 };

/** The legends share a strip along one side. Those that find no room in it are left out. */
function placeLegends(legends: Legend[], side: Side, { width, height }: Rect, em: number) {
  const upright = side === 'left' || side === 'right';
  const ems = upright ? UPRIGHT_LEGEND : LEVEL_LEGEND;
  const [along, across, thickness] = [upright ? height : width, upright ? width : height, ems.thickness * em];
  const shown = legends.slice(0, thickness > across * MARGIN_SHARE_MAX ? 0 : along / (ems.lengthMin * em));
  const length = Math.min(along / shown.length, ems.lengthMax * em);
  const inset = side === 'left' || side === 'top' ? 0 : across - thickness;
  const placed = shown.map((legend, index) => {
    const start = along / 2 + (index - shown.length / 2) * length;
    const rect = upright
      ? { x: inset, y: start, width: thickness, height: length }
      : { x: start, y: inset, width: length, height: thickness };
    return { legend, rect, upright };
  });
  return { placed, thickness: shown.length > 0 ? thickness : 0 };
}

/** Stacks the notes of each place, inside the margins, and widens those by what the notes take. */
function placeNotes(annotations: Annotation[], { width, height }: Rect, margins: Record<Side, number>, em: number) {
  const placeOf = ({ place, scaleBar }: Annotation) => place ?? (scaleBar ? 'bottom-left' : 'top-left');
  const heightOf = ({ text, size = 1 }: Annotation) => (text?.split('\n').length ?? 1.6) * LINE_HEIGHT * size * em;
  const [{ left, right, top, bottom }, padding] = [margins, PADDING * em];
  return [...groupBy(annotations, placeOf)].flatMap(([place, stack]) => {
    const total = padding + sum(stack.map(heightOf));
    const side = place.startsWith('top') ? 'top' : 'bottom';
    margins[side] = Math.max(margins[side], (side === 'top' ? top : bottom) + total);
    const align = place.endsWith('left') ? 0 : place.endsWith('right') ? 1 : 0.5;
    let y = side === 'top' ? top + padding : height - bottom - total;
    return stack.map((annotation) => {
      const rect = { x: left + padding, y, width: width - left - right - 2 * padding, height: heightOf(annotation) };
      y += rect.height;
      return { annotation, rect, align };
    });
  });
}

/** A transparent picture is taken to be bound for a white page. */
function chooseColors([red, green, blue, alpha]: Rgba): Pick<FigureLayout, 'ink' | 'paper'> {
  const paper = [red, green, blue].map((level) => level * alpha + 1 - alpha) as Vec3;
  return { paper, ink: dot(paper, [0.2126, 0.7152, 0.0722]) > 0.46 ? [0.08, 0.08, 0.08] : [0.95, 0.95, 0.95] };
}

/** Undefined if there is nothing to draw over the picture. */
export function layOutFigure(scene: LoadedScene, options: FigureOptions): FigureLayout | undefined {
  const { legend = true, annotations = [], background = DEFAULT_BACKGROUND } = scene.graph.settings;
  const legends = legend ? listLegends(scene) : [];
  if (legends.length === 0 && annotations.length === 0) return undefined;

  const [width, height] = options.size;
  const picture = { x: 0, y: 0, width, height };
  const em = Math.max(Math.min(width, height) / EMS_PER_SHORT_SIDE, EM_PIXELS_MIN * (options.pixelRatio ?? 1));
  const legendSettings = typeof legend === 'object' ? legend : {};
  const side = legendSettings.place ?? (width >= height ? 'right' : 'bottom');
  const { placed, thickness } = placeLegends(legends, side, picture, em);
  const pixels = { left: 0, right: 0, top: 0, bottom: 0, [side]: thickness };
  const notes = placeNotes(
    annotations.filter(({ axes }) => !axes),
    picture,
    pixels,
    em,
  );
  const axes = annotations.find((annotation) => annotation.axes);
  const axisEm = axes ? em * (axes.size ?? 1) : 0;
  const across = (margin: number) => Math.min((margin + AXIS_LABELS.across * axisEm) / width, MARGIN_SHARE_MAX);
  const down = (margin: number) => Math.min((margin + AXIS_LABELS.down * axisEm) / height, MARGIN_SHARE_MAX);
  const margins = {
    left: across(pixels.left),
    right: across(pixels.right),
    top: down(pixels.top),
    bottom: down(pixels.bottom),
  };
  const colors = chooseColors(options.background ?? background);
  return { picture, em, ...colors, legendSettings, legends: placed, notes, axes, margins };
}
