// Mouse, touch and keys on the viewport.
import { orbit, pan, zoom } from '../navigation.ts';
import { picked, pickAt, type PicturePosition } from './state/picking.ts';
import { stepHistory } from './state/scene.ts';
import { fitScene, steerCamera, sceneRadius, sceneUp } from './state/view.ts';

/** A press that moves no further than this is a click, not a drag. */
const CLICK_PIXELS = 4;
const DOUBLE_CLICK = { ms: 400, pixels: 24 };
const ZOOM_PER_WHEEL_PIXEL = 0.0015;
const WHEEL_LINE_PIXELS = 30;
/** How far an arrow key drags, as a fraction of the viewport's height. */
const KEY_STEP = 0.04;

interface Point {
  x: number;
  y: number;
}

const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);

// Drags are in heights of the viewport, with y down. One height is half a turn.
const turnBy = (x: number, y: number) =>
  steerCamera((camera) => orbit(camera, sceneUp.peek(), -x * Math.PI, y * Math.PI));
const panBy = (x: number, y: number) => steerCamera((camera) => pan(camera, x, -y));
const zoomBy = (factor: number) => steerCamera((camera) => zoom(camera, factor, sceneRadius.peek()));

const ARROWS: Partial<Record<string, [number, number]>> = {
  ArrowLeft: [-KEY_STEP, 0],
  ArrowRight: [KEY_STEP, 0],
  ArrowUp: [0, -KEY_STEP],
  ArrowDown: [0, KEY_STEP],
};

const KEYS: Partial<Record<string, () => unknown>> = {
  '+': () => zoomBy(0.9),
  '=': () => zoomBy(0.9),
  '-': () => zoomBy(1 / 0.9),
  r: () => fitScene(),
  Home: () => fitScene(),
  Enter: () => pickAt([0.5, 0.5], false),
  c: () => pickAt([0.5, 0.5], true),
  Escape: () => (picked.value = undefined),
};

function onKey(event: KeyboardEvent): void {
  const [arrow, action] = [ARROWS[event.key], KEYS[event.key]];
  if (event.ctrlKey || event.metaKey || event.altKey || !(arrow ?? action)) return;
  event.preventDefault();
  if (arrow) (event.shiftKey ? panBy : turnBy)(...arrow);
  else action?.();
}

/** Undo and redo work anywhere on the page, except in text that is being typed, which has its own. */
export function onHistoryKey(event: KeyboardEvent): void {
  const key = event.key.toLowerCase();
  const isTyping = event.target instanceof HTMLElement && event.target.matches('[data-typing], [type=search]');
  if (!(event.ctrlKey || event.metaKey) || isTyping || (key !== 'z' && key !== 'y')) return;
  event.preventDefault();
  stepHistory(key === 'y' || event.shiftKey ? 'redo' : 'undo');
}

function onWheel(event: WheelEvent): void {
  event.preventDefault();
  const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS);
  // A pinch on a trackpad comes as small turns of the wheel with Ctrl held.
  zoomBy(Math.exp(pixels * ZOOM_PER_WHEEL_PIXEL * (event.ctrlKey ? 5 : 1)));
}

export function attachGestures(element: HTMLElement): void {
  const pointers = new Map<number, Point>();
  /** Where the only pointer went down, until it has become a drag. */
  let press: Point | undefined;
  let lastClick = { x: 0, y: 0, timeStamp: -Infinity };

  const click = ({ x, y, timeStamp }: PointerEvent): void => {
    const { left, top, width, height } = element.getBoundingClientRect();
    const place: PicturePosition = [(x - left) / width, (y - top) / height];
    const double =
      timeStamp - lastClick.timeStamp < DOUBLE_CLICK.ms && distance(lastClick, { x, y }) < DOUBLE_CLICK.pixels;
    lastClick = { x, y, timeStamp: double ? -Infinity : timeStamp };
    void pickAt(place, double);
  };

  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    press = pointers.size === 1 && event.button === 0 ? event : undefined;
  };

  element.onpointermove = (event) => {
    const before = pointers.get(event.pointerId);
    if (!before || (press && distance(press, event) <= CLICK_PIXELS)) return;
    press = undefined;
    const other = [...pointers.values()].find((pointer) => pointer !== before);
    pointers.set(event.pointerId, event);
    const [x, y] = [event.x - before.x, event.y - before.y].map((pixels) => pixels / element.clientHeight);
    if (other) {
      panBy(x / 2, y / 2);
      zoomBy(Math.max(distance(before, other), 1) / Math.max(distance(event, other), 1));
    } else if (event.shiftKey || event.buttons > 1) panBy(x, y);
    else turnBy(x, y);
  };

  element.onpointerup = element.onpointercancel = (event) => {
    if (press && event.type === 'pointerup') click(event);
    press = undefined;
    pointers.delete(event.pointerId);
  };

  element.oncontextmenu = (event) => event.preventDefault();
  element.onkeydown = onKey;
  element.addEventListener('wheel', onWheel, { passive: false });
}
