// Handles in the picture for the planes whose controls are open: one slides the plane, and one tilts it.
import { signal } from '@preact/signals';
import { useRef } from 'preact/hooks';
import { mat4n } from 'wgpu-matrix';
import { add, centreOf, cross, dot, length, radiusOf, scale, subtract } from '../../../common/geometry.ts';
import { transformPoint, unit, type Box, type Matrix, type Vec3 } from '../../../common/geometry.ts';
import type { Camera } from '../../../common/view.ts';
import type { Plane } from '../../../library/replica.ts';
import { forwardAxis, project, rightAxis } from '../../navigation.ts';
import { wallSize } from '../state/cluster.ts';
import { camera } from '../state/view.ts';

/** The half side of the outline and the length of the normal, in radii of the bounds. */
const OUTLINE = 0.6;
const ARROW = 0.4;
/** An arrow that is shorter on screen, in heights of the picture, points at the eye. Then dragging down slides the plane. */
const END_ON = 0.03;

export interface HandledPlane {
  plane: Plane;
  bounds: Box;
  /** From the plane's coordinates to the world. */
  matrix: Matrix;
  onChange: (plane: Plane) => void;
}

/** By what the plane is, such as "slice". */
export const handledPlanes = signal<Record<string, HandledPlane | undefined>>({});

/** A drag in heights of the picture, with y down. */
type Drag = [number, number];

function measurePlane({ plane, bounds, matrix }: HandledPlane, view: Camera) {
  const [normal, radius] = [unit(plane.normal), radiusOf(bounds) || 1];
  const distance = plane.offset / length(plane.normal) - dot(normal, centreOf(bounds));
  const centre = add(centreOf(bounds), scale(normal, distance));
  const tip = add(centre, scale(normal, ARROW * radius));
  const across = scale(unit(cross(normal, Math.abs(normal[1]) < 0.9 ? [0, 1, 0] : [1, 0, 0])), OUTLINE * radius);
  const diagonals = [add(across, cross(normal, across)), subtract(across, cross(normal, across))];
  const corners = [1, -1].flatMap((sign) => diagonals.map((diagonal) => add(centre, scale(diagonal, sign))));
  const toScreen = (point: Vec3) => project(view, transformPoint(matrix, point));
  const [from, to] = [toScreen(centre), toScreen(tip)];
  if (!from || !to) return undefined;

  const slide = ([x, y]: Drag): Plane => {
    const arrow = [to[0] - from[0], to[1] - from[1]];
    const shown = Math.hypot(...arrow);
    const arrows = shown > END_ON ? (x * arrow[0] + y * arrow[1]) / shown ** 2 : (2 * y) / ARROW;
    return { normal, offset: dot(normal, centre) + arrows * ARROW * radius };
  };
  const tilt = ([x, y]: Drag): Plane => {
    const [right, worldTip] = [rightAxis(view), transformPoint(matrix, tip)];
    const heightsPerUnit = (project(view, add(worldTip, right))?.[0] ?? NaN) - to[0];
    const shift = scale(add(scale(right, x), scale(cross(forwardAxis(view), right), y)), 1 / heightsPerUnit);
    const tilted = unit(subtract(transformPoint(mat4n.inverse(matrix), add(worldTip, shift)), centre));
    return { normal: tilted, offset: dot(tilted, centre) };
  };
  const outline = corners.map(toScreen);
  return { from, to, outline: outline.includes(undefined) ? '' : outline.join(' '), slide, tilt };
}

function Handles({ name, handled, view }: { name: string; handled: HandledPlane; view: Camera }) {
  const drag = useRef<{ start: PointerEvent; move: (by: Drag) => Plane }>(undefined);
  const shape = measurePlane(handled, view);
  if (!shape) return null;
  const { from, to, outline, slide, tilt } = shape;
  const handle = (label: string, [cx, cy]: Drag, r: number, move: (by: Drag) => Plane) => (
    <circle
      {...{ cx, cy, r }}
      aria-label={label}
      onPointerDown={(start) => {
        start.currentTarget.setPointerCapture(start.pointerId);
        drag.current = { start, move };
      }}
      onPointerMove={({ x, y, pointerId, currentTarget }) => {
        if (!drag.current || !currentTarget.hasPointerCapture(pointerId)) return;
        const { start, move: moveFromStart } = drag.current;
        const height = currentTarget.ownerSVGElement?.getBoundingClientRect().height ?? 1;
        handled.onChange(moveFromStart([(x - start.x) / height, (y - start.y) / height]));
      }}
    >
      <title>{label}</title>
    </circle>
  );
  return (
    <g>
      <polygon points={outline} />
      <line x1={from[0]} y1={from[1]} x2={to[0]} y2={to[1]} />
      {handle(`Slide the ${name}`, from, 0.018, slide)}
      {handle(`Tilt the ${name}`, to, 0.009, tilt)}
    </g>
  );
}

/** A config's walls have frusta of their own, which the page does not know, so there it shows no handles. */
export function PlaneHandles() {
  const planes = Object.entries(handledPlanes.value);
  const view = planes.some(([, handled]) => handled) && !wallSize.value && camera.value;
  if (!view) return null;
  return (
    <svg class="handles" viewBox="-0.001 -0.5 0.002 1">
      {planes.map(([name, handled]) => handled && <Handles key={name} {...{ name, handled, view }} />)}
    </svg>
  );
}
