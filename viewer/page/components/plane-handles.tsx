// Handles in the picture for the planes whose controls are open: one slides the plane, and one tilts it.
import { signal } from '@preact/signals';
import { useRef } from 'preact/hooks';
import type { Plane } from '../../../library/replica.ts';
import { measurePlane, type Pixels, type PlaneSpace } from '../../plane-shape.ts';
import type { FrameMessage } from '../../protocol.ts';
import { canvas, shownFrame } from '../state/frames.ts';

export interface HandledPlane {
  plane: Plane;
  space: PlaneSpace;
  onChange: (plane: Plane) => void;
}

/** By what the plane is, such as "slice". */
export const handledPlanes = signal<Record<string, HandledPlane | undefined>>({});

function Handles({ name, handled, frame }: { name: string; handled: HandledPlane; frame: FrameMessage }) {
  const drag = useRef<{ start: PointerEvent; move: (by: Pixels) => Plane }>(undefined);
  const shape = measurePlane(handled.plane, handled.space, frame.views);
  if (!shape) return null;
  const { outline, slider, tilter } = shape;
  /** The picture's pixels to one CSS pixel. */
  const density = frame.height / (canvas.value?.clientHeight || 1);
  const toPage = (place: number[]) => place.map((pixels) => pixels / density);
  const handle = (label: string, r: number, { at, move }: typeof tilter) => (
    <circle
      r={r}
      transform={`translate(${toPage(at).join()})`}
      aria-label={label}
      onPointerDown={(start) => {
        start.currentTarget.setPointerCapture(start.pointerId);
        drag.current = { start, move: ([x, y]) => move([x * density, y * density]) };
      }}
      onPointerMove={({ x, y, pointerId, currentTarget }) => {
        if (!drag.current || !currentTarget.hasPointerCapture(pointerId)) return;
        const { start, move: moveFromStart } = drag.current;
        handled.onChange(moveFromStart([x - start.x, y - start.y]));
      }}
    >
      <title>{label}</title>
    </circle>
  );
  return (
    <g>
      <polygon points={outline.map(toPage).join(' ')} />
      <polyline points={[slider.at, tilter.at].map(toPage).join(' ')} />
      {handle(`Tilt the ${name}`, 7, tilter)}
      {handle(`Slide the ${name}`, 11, slider)}
    </g>
  );
}

/** They follow the picture on screen, which may lag behind the camera. */
export function PlaneHandles() {
  const planes = Object.entries(handledPlanes.value);
  const frame = planes.some(([, handled]) => handled) && shownFrame.value;
  if (!frame) return null;
  return (
    <svg class="handles">
      {planes.map(([name, handled]) => handled && <Handles key={name} {...{ name, handled, frame }} />)}
    </svg>
  );
}
