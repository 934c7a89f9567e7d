// What this browser looks at. Every change is sent at once; the server draws whichever is newest.
import { batch, computed, effect, signal } from '@preact/signals';
import { radiusOf, type Box, type Vec3 } from '../../../common/geometry.ts';
import type { Camera } from '../../../common/view.ts';
import { cameraOnPath, countStepFrames, stepAtFrame, stepCountOf, type ViewName } from '../../../library/replica.ts';
import { atUsualAngle, keepOutside, moveForward, setbackOf } from '../../navigation.ts';
import type { Viewpoint } from '../../protocol.ts';
import { wallSize } from './cluster.ts';
import { call, connection, send } from './connection.ts';
import { notifyError } from './notices.ts';
import { graph, settings } from './scene.ts';
import { loadView, storeView } from './stored-view.ts';

/** Views are throttled, since input devices can report faster than the server's rate limit. */
const SEND_INTERVAL_MS = 8;
const ANIMATION_MS = 300;
const EDIT_PAUSE_MS = 200;
const EMPTY_SCENE_POLL_MS = 500;

const stored = loadView();

export const camera = signal(stored.camera);
/** The viewport's size, in device pixels. */
export const size = signal<[number, number]>();
export const keyframes = computed(() => settings.value.keyframes ?? []);
export const lastFrame = computed(() =>
  Math.max(countStepFrames(graph.value) - 1, Math.ceil(keyframes.value.at(-1)?.frame ?? 0)),
);
/** The frame at which the time slider stands. Until it is moved, the scene's own step shows. */
export const chosenTime = signal(stored.time);
export const time = computed(() => {
  const { step = 0, framesPerStep = 1 } = settings.value;
  return Math.min(chosenTime.value ?? Math.ceil(step * framesPerStep), lastFrame.value);
});
/** Its pixels to one CSS pixel. */
export const pixelRatio = signal(1);
export const step = computed(() => {
  const own = chosenTime.value === undefined ? settings.value.step : undefined;
  return Math.min(own ?? stepAtFrame(graph.value, time.value), stepCountOf(graph.value) - 1);
});
export const tint = signal(false);
export const clusterShown = signal(false);
/** The axis that the camera orbits. */
export const sceneUp = signal<Vec3>(stored.sceneUp ?? [0, 1, 0]);
export const bounds = signal<Box>({ min: [-1, -1, -1], max: [1, 1, 1] });
export const sceneRadius = computed(() => radiusOf(bounds.value) || 1);

export const viewpoint = computed<Viewpoint | undefined>(
  () =>
    camera.value &&
    size.value && {
      camera: camera.value,
      size: size.value,
      pixelRatio: pixelRatio.value,
      step: step.value,
      tint: tint.value,
    },
);

/** The serial of the view that was sent last. */
export const newestSerial = signal(0);

let animationRequest = 0;

/**
 * A config's walls ignore the camera's angle, so there an orthographic view stays outside the scene by moving back with
 * its target. This is how far it has. Gestures still turn about the old target.
 */
const setback = signal(stored.setback ?? 0);

export function moveCamera(change: (from: Camera) => Camera): void {
  cancelAnimationFrame(animationRequest);
  const from = camera.peek();
  if (from) camera.value = change(from);
  setback.value = 0;
}

/** Moves the camera for a gesture, and keeps an orthographic one from cutting the scene open. */
export function steerCamera(change: (from: Camera) => Camera): void {
  const from = camera.peek();
  if (!from) return;
  const to = change(moveForward(from, setback.peek()));
  const distance = wallSize.peek() ? setbackOf(to, bounds.peek()) : 0;
  moveCamera(() => (wallSize.peek() ? moveForward(to, -distance) : keepOutside(to, bounds.peek())));
  setback.value = distance;
}

export function animateCameraTo(to: Camera): void {
  const from = camera.peek();
  if (!from || matchMedia('(prefers-reduced-motion)').matches) return steerCamera(() => to);
  const path = [moveForward(from, setback.peek()), to].map((end, frame) => ({ ...end, frame }));
  const startMs = performance.now();
  const advance = (): void => {
    const share = Math.min((performance.now() - startMs) / ANIMATION_MS, 1);
    steerCamera(() => cameraOnPath(path, 1 - (1 - share) ** 3));
    if (share < 1) animationRequest = requestAnimationFrame(advance);
  };
  advance();
}

/** Frames the scene from a side or, without one, goes back to the scene's own camera. */
export async function fitScene(side?: ViewName, up = sceneUp.peek()): Promise<void> {
  const [from, path] = [camera.peek(), keyframes.peek()];
  const { fov, orthographic } = (from?.orthographic ? atUsualAngle(from) : from) ?? {};
  // A scene that has only a camera path takes its up axis from that.
  const home = path.length > 0 && !settings.peek().camera?.up ? { up: from ? up : path[0].up } : undefined;
  try {
    const { result } = await call('fitScene', {
      size: size.peek() ?? [1, 1],
      side,
      camera: side ? { up, fov, orthographic } : home,
    });
    cancelAnimationFrame(animationRequest);
    batch(() => {
      camera.value = !from && path.length > 0 ? cameraOnPath(path, time.peek()) : result.camera;
      setback.value = 0;
      sceneUp.value = result.sceneUp;
      if (result.bounds) bounds.value = result.bounds;
    });
    if (!result.bounds) void fitWhenFilled(camera.peek());
  } catch (error) {
    notifyError(error);
  }
}

/** A scene is empty before a stream's first step or a program's first node. It is framed then, unless the user has moved. */
async function fitWhenFilled(unmoved: Camera | undefined): Promise<void> {
  while (camera.peek() === unmoved) {
    const reply = await call('bounds', {}).catch(() => undefined);
    if (reply?.result && camera.peek() === unmoved) return fitScene();
    await new Promise((resolve) => setTimeout(resolve, EMPTY_SCENE_POLL_MS));
  }
}

const isReady = computed(() => connection.value === 'open' && size.value !== undefined);
effect(() => {
  // The scene may bring a time bar, which makes the picture smaller. That has been measured two frames later.
  if (isReady.value && !camera.peek()) requestAnimationFrame(() => requestAnimationFrame(() => void fitScene()));
});

// The scene's bounds change as anyone moves, shows or hides its nodes. They are measured once the edits pause.
const nodes = computed(() => graph.value.nodes);
effect(() => {
  if (!isReady.value || nodes.value.size === 1) return undefined;
  const timer = setTimeout(async () => {
    // If the files cannot be read, the frame fails too and says why.
    const reply = await call('bounds', {}).catch(() => undefined);
    bounds.value = reply?.result ?? bounds.peek();
  }, EDIT_PAUSE_MS);
  return () => clearTimeout(timer);
});

effect(() => {
  storeView({ camera: camera.value, setback: setback.value, sceneUp: sceneUp.value, time: chosenTime.value });
});

let sentMs = -Infinity;
effect(() => {
  if (connection.value !== 'open' || !viewpoint.value) return undefined;
  const serial = newestSerial.peek() + 1;
  const request = {
    type: 'view',
    serial,
    viewpoint: viewpoint.value,
    frame: time.value,
    timeline: clusterShown.value,
  } as const;
  newestSerial.value = serial;
  const sendView = (): void => {
    sentMs = performance.now();
    send(request);
  };
  const waitMs = sentMs + SEND_INTERVAL_MS - performance.now();
  if (waitMs <= 0) return sendView();
  const timer = setTimeout(sendView, waitMs);
  return () => clearTimeout(timer);
});
