// Where a plane's outline and handles lie in the picture, and how dragging them moves it. It runs in the page.
import { mat4n } from 'wgpu-matrix';
import { add, AXES, centreOf, cross, dot, length, radiusOf, scale, subtract } from '../common/geometry.ts';
import { transformPoint, unit, vec3Of, type Box, type Matrix, type Vec3 } from '../common/geometry.ts';
import { project, unproject, type PlacedView } from '../common/view.ts';
import type { Plane } from '../library/replica.ts';

/** The length of the normal's arrow, in radii of the bounds. */
const ARROW = 0.4;
/** An arrow that is shorter than this, in heights of the display, points at the eye. */
const END_ON = 0.05;

export interface PlaneSpace {
  /** What the plane goes through, in the plane's coordinates. */
  bounds: Box;
  /** From those coordinates to the world. */
  matrix: Matrix;
}

/** A place or a drag, in pixels of the joined picture. */
export type Pixels = [number, number];

/** The corners of the polygon in which a plane cuts a box, in order around it. */
export function cutBox({ normal, offset }: Plane, { min, max }: Box): Vec3[] {
  const corners = AXES.flatMap((axis) =>
    [0, 1, 2, 3].flatMap((edge) => {
      const start = vec3Of((k) => (k !== axis && edge & (k === (axis + 1) % 3 ? 1 : 2) ? max : min)[k]);
      const crossing = min[axis] + (offset - dot(normal, start)) / normal[axis];
      return crossing >= min[axis] && crossing <= max[axis] ? [start.with(axis, crossing) as Vec3] : [];
    }),
  );
  const centre = scale(corners.reduce(add, [0, 0, 0]), 1 / corners.length);
  const angleOf = (corner: Vec3): number => {
    const [first, spoke] = [subtract(corners[0], centre), subtract(corner, centre)];
    return Math.atan2(dot(cross(first, spoke), unit(normal)), dot(first, spoke));
  };
  return corners.toSorted((a, b) => angleOf(a) - angleOf(b));
}

/** The display that shows a point, or else one that has it ahead. */
function chooseView(views: PlacedView[], point: Vec3): PlacedView | undefined {
  const shows = (view: PlacedView): boolean =>
    project(view, point)?.every((place, axis) => place >= 0 && place <= [view.width, view.height][axis]) ?? false;
  return views.find(shows) ?? views.find((view) => project(view, point));
}

/** Undefined if the plane's middle is behind the eye. */
export function measurePlane(plane: Plane, { bounds, matrix }: PlaneSpace, views: PlacedView[]) {
  const [normal, arrowLength] = [unit(plane.normal), ARROW * (radiusOf(bounds) || 1)];
  const offset = plane.offset / length(plane.normal);
  const centre = add(centreOf(bounds), scale(normal, offset - dot(normal, centreOf(bounds))));
  const tip = add(centre, scale(normal, arrowLength));
  const view = chooseView(views, transformPoint(matrix, centre));
  if (!view) return undefined;
  const toPicture = (point: Vec3): Pixels | undefined => {
    const place = project(view, transformPoint(matrix, point));
    return place && [view.rect.x + place[0], view.rect.y + place[1]];
  };
  const [from, to] = [toPicture(centre), toPicture(tip)];
  if (!from || !to) return undefined;

  const arrow = [to[0] - from[0], to[1] - from[1]];
  const isEndOn = Math.hypot(...arrow) < END_ON * view.height;
  // Dragging down slides a plane that faces the eye.
  const [alongX, alongY] = isEndOn ? [0, (ARROW * view.height) / 2] : arrow;
  const slide = ([x, y]: Pixels): Plane => ({
    normal,
    offset: offset + (arrowLength * (x * alongX + y * alongY)) / (alongX ** 2 + alongY ** 2),
  });
  const tilt = ([x, y]: Pixels): Plane => {
    const depth = dot(subtract(transformPoint(matrix, tip), view.eye), view.forward);
    const moved = unproject(view, to[0] - view.rect.x + x, to[1] - view.rect.y + y, depth);
    const tilted = unit(subtract(transformPoint(mat4n.inverse(matrix), moved), centre));
    return { normal: tilted, offset: dot(tilted, centre) };
  };
  const outline = cutBox(plane, bounds).map(toPicture);
  return {
    outline: outline.every((corner) => corner !== undefined) ? outline : [],
    slider: { at: from, move: slide },
    // End on, one handle would cover the other.
    tilter: { at: isEndOn ? [from[0] + END_ON * view.height, from[1]] : to, move: tilt },
  };
}
