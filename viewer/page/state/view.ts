// What this browser looks at. Every change is sent at once; the server draws whichever is newest.
import { batch, computed, effect, signal } from '@preact/signals';
import { radiusOf, type Box, type Vec3 } from '../../../common/geometry.ts';
import type { Camera } from '../../../common/view.ts';
import { cameraOnPath, type ViewName } from '../../../library/replica.ts';
import type { Viewpoint } from '../../protocol.ts';
import { call, connection, send } from './connection.ts';
import { notifyError } from './notices.ts';

/** Views are throttled, since input devices can report faster than the server's rate limit. */
const SEND_INTERVAL_MS = 8;
const ANIMATION_MS = 300;

export const camera = signal<Camera>();
/** The viewport's size, in device pixels. */
export const size = signal<[number, number]>();
export const step = signal(0);
export const tint = signal(false);
export const clusterShown = signal(false);
/** The axis that the camera orbits. */
export const sceneUp = signal<Vec3>([0, 1, 0]);
export const bounds = signal<Box>({ min: [-1, -1, -1], max: [1, 1, 1] });
export const sceneRadius = computed(() => radiusOf(bounds.value) || 1);

export const viewpoint = computed<Viewpoint | undefined>(
  () => camera.value && size.value && { camera: camera.value, size: size.value, step: step.value, tint: tint.value },
);

/** The serial of the view that was sent last. */
export const newestSerial = signal(0);

let animationRequest = 0;

export function moveCamera(change: (from: Camera) => Camera): void {
  cancelAnimationFrame(animationRequest);
  const from = camera.peek();
  if (from) camera.value = change(from);
}

export function animateCameraTo(to: Camera): void {
  const from = camera.peek();
  if (!from || matchMedia('(prefers-reduced-motion)').matches) return moveCamera(() => to);
  const path = [from, to].map((end, frame) => ({ ...end, frame }));
  const startMs = performance.now();
  const advance = (): void => {
    const share = Math.min((performance.now() - startMs) / ANIMATION_MS, 1);
    moveCamera(() => cameraOnPath(path, 1 - (1 - share) ** 3));
    if (share < 1) animationRequest = requestAnimationFrame(advance);
  };
  advance();
}

/** Frames the scene from a side or, without one, goes back to the scene's own camera. */
export async function frameScene(side?: ViewName, up = sceneUp.peek()): Promise<void> {
  const sides = size.peek() ?? [1, 1];
  const { fov, orthographic } = camera.peek() ?? {};
  try {
    const { result } = await call('frameScene', { size: sides, side, camera: side && { up, fov, orthographic } });
    cancelAnimationFrame(animationRequest);
    batch(() => {
      camera.value = result.camera;
      sceneUp.value = side ? up : result.camera.up;
      if (result.bounds) bounds.value = result.bounds;
    });
  } catch (error) {
    notifyError(error);
  }
}

/** The scene's bounds change as its nodes are moved and hidden. */
export function refreshBounds(): void {
  call('frameScene', { size: [1, 1] }).then(
    ({ result }) => (bounds.value = result.bounds ?? bounds.peek()),
    notifyError,
  );
}

const needsCamera = computed(() => connection.value === 'open' && size.value && !camera.value);
effect(() => {
  if (needsCamera.value) void frameScene();
});

let sentMs = -Infinity;
effect(() => {
  if (connection.value !== 'open' || !viewpoint.value) return undefined;
  const serial = newestSerial.peek() + 1;
  const [density, timeline] = [Math.max(devicePixelRatio, 1), clusterShown.value];
  const request = { type: 'view', serial, viewpoint: viewpoint.value, density, timeline } as const;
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
