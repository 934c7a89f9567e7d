// Decodes the frames from the server, and paints them.
import { batch, computed, signal } from '@preact/signals';
import type { FrameFailure, FrameMessage } from '../../protocol.ts';
import { cluster } from './cluster.ts';
import { listen, send } from './connection.ts';
import { notifyError } from './notices.ts';
import { graph } from './scene.ts';
import { newestSerial } from './view.ts';

/** How far back the frame rate looks. */
const RATE_WINDOW_MS = 2000;

export const canvas = signal<HTMLCanvasElement | null>(null);
export const shownFrame = signal<FrameMessage & { pictureBytes: number }>();
/** The rate of previews while the view last moved. */
export const framesPerSecond = signal<number>();
/** Set if the last frame could not be drawn. */
export const failure = signal<FrameFailure>();
/** The last frame, or the failure that shows in its place. */
export const lastOutcome = computed(() => failure.value ?? shownFrame.value);
export const upToDate = computed(() => {
  const { serial, sceneVersion, clusterRevision } = lastOutcome.value ?? {};
  return (
    serial === newestSerial.value && sceneVersion === graph.value.version && clusterRevision === cluster.value?.revision
  );
});

let arrivalsMs: number[] = [];
/** Pictures are decoded concurrently, but must be painted in order. */
let painting = Promise.resolve();

function countFrame({ drawMs }: FrameMessage): void {
  const nowMs = performance.now();
  arrivalsMs = [...arrivalsMs.filter((atMs) => nowMs - atMs < RATE_WINDOW_MS), nowMs];
  framesPerSecond.value = 1000 / (arrivalsMs.length > 1 ? (nowMs - arrivalsMs[0]) / (arrivalsMs.length - 1) : drawMs);
}

function paint(bitmap: ImageBitmap): void {
  const target = canvas.peek();
  if (!target) return;
  if (target.width !== bitmap.width) target.width = bitmap.width;
  if (target.height !== bitmap.height) target.height = bitmap.height;
  target.getContext('bitmaprenderer')?.transferFromImageBitmap(bitmap);
}

listen((message, picture) => {
  if (message.type === 'frameFailed') painting = painting.then(() => void (failure.value = message));
  if (message.type !== 'frame' || !picture) return;
  const decoding = createImageBitmap(picture, { colorSpaceConversion: 'none' });
  painting = painting
    .then(async () => {
      paint(await decoding);
      batch(() => {
        shownFrame.value = { ...message, pictureBytes: picture.size };
        failure.value = undefined;
      });
      if (message.exact) arrivalsMs = [];
      else countFrame(message);
    })
    .catch(notifyError)
    // A hidden tab gets no animation frames, so the cluster stops drawing for it.
    .finally(() => requestAnimationFrame(() => send({ type: 'shown' })));
});
