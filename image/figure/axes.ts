// Draws labelled axes along the box around the scene. They take edges on the box's outline, which nothing can hide.
import {
  areaOf,
  AXES,
  intersectRects,
  vec3Of,
  type Axis,
  type Box,
  type Rect,
  type Vec3,
} from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import type { Annotation } from '../../scene/graph/figure.ts';
import { Drawing, type Point } from './drawing.ts';
import type { FigureLayout } from './layout.ts';
import { withUnits } from './legend.ts';
import { measureText } from './lettering.ts';
import { listTicks } from './ticks.ts';

/** From the world to the picture. Undefined behind the eye. */
export type WorldToPicture = (point: Vec3) => Point | undefined;

interface Edge {
  /** Its corner at the low end. */
  start: Vec3;
  ends: [Point, Point];
  length: number;
  /** In the picture: a unit vector across the edge, away from the box. */
  outward: Point;
}

/** In ems. An edge that is seen nearly end on has no room for ticks. */
const EDGE_LENGTH_MIN = 3;

const step = ([x, y]: Point, [dx, dy]: Point, distance: number): Point => [x + dx * distance, y + dy * distance];

/** Of the edges along an axis that are on the outline, the one that most faces the bottom and the left. */
function chooseEdge(axis: Axis, corners: Vec3[], points: Point[]): Edge | undefined {
  const edges = corners.flatMap((start, index): Edge[] => {
    if (index & (1 << axis)) return [];
    const ends: Edge['ends'] = [points[index], points[index | (1 << axis)]];
    const [dx, dy] = step(ends[1], ends[0], -1);
    const length = Math.hypot(dx, dy);
    return [1, -1].map((sign) => ({ start, ends, length, outward: [(sign * dy) / length, (-sign * dx) / length] }));
  });
  const isOnOutline = ({ ends: [[x0, y0]], outward }: Edge): boolean =>
    points.every(([x, y]) => (x - x0) * outward[0] + (y - y0) * outward[1] < 0.5);
  const score = ({ outward: [x, y] }: Edge): number => y - 0.5 * x;
  return edges.filter(isOnOutline).sort((a, b) => score(b) - score(a))[0];
}

/** Writes a text just beyond a point, unless it would run into one of `taken`. Gives how far out it reaches. */
function writeBeside(
  drawing: Drawing,
  text: string,
  point: Point,
  outward: Point,
  taken: Rect[],
  turned = false,
): number {
  const sides = [(measureText(text) + 0.3) * drawing.em, 1.1 * drawing.em];
  const [width, height] = turned ? sides.reverse() : sides;
  const reach = (Math.abs(outward[0]) * width + Math.abs(outward[1]) * height) / 2;
  const [x, y] = step(point, outward, reach);
  const rect = { x: x - width / 2, y: y - height / 2, width, height };
  if (taken.every((other) => areaOf(intersectRects(rect, other)) === 0)) {
    drawing.text(text, [x, y], { align: 0.5, turned });
    taken.push(rect);
  }
  return 2 * reach;
}

/** There are none while a corner of the box is behind the eye. */
export function drawAxes(
  layout: FigureLayout,
  annotation: Annotation,
  { min, max }: Box,
  project: WorldToPicture,
): Drawing[] {
  const corners = Array.from({ length: 8 }, (_, bits) => vec3Of((axis) => (bits & (1 << axis) ? max : min)[axis]));
  const points = corners.map(project).filter((point) => point !== undefined);
  if (points.length < corners.length) return [];
  const names = Array.isArray(annotation.axes) ? annotation.axes : ['x', 'y', 'z'];
  const taken: Rect[] = [];
  return AXES.flatMap((axis) => {
    const [drawing, edge] = [new Drawing(layout, annotation), chooseEdge(axis, corners, points)];
    const { em } = drawing;
    if (!edge || edge.length < EDGE_LENGTH_MIN * em) return [];
    const { start, ends, length, outward } = edge;
    drawing.line(...ends);
    const ticks = listTicks({ range: [min[axis], max[axis]] }, clamp(Math.round(length / (5 * em)), 2, 6));
    const reaches = ticks.map(({ value, label }) => {
      const point = project(start.with(axis, value) as Vec3)!;
      drawing.line(point, step(point, outward, 0.4 * em));
      return writeBeside(drawing, label, step(point, outward, 0.55 * em), outward, taken);
    });
    const middle: Point = [(ends[0][0] + ends[1][0]) / 2, (ends[0][1] + ends[1][1]) / 2];
    const beyondLabels = step(middle, outward, 0.75 * em + Math.max(...reaches));
    const title = withUnits(names[axis], annotation.units);
    writeBeside(drawing, title, beyondLabels, outward, [], Math.abs(outward[0]) > 0.8 && title.length > 2);
    return [drawing];
  });
}
