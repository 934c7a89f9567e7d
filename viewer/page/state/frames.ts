// Decodes the frames from the server, and paints them.
import { computed, signal } from '@preact/signals';
import type { FrameMessage } from '../../protocol.ts';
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
export const upToDate = computed(
  () => shownFrame.value?.serial === newestSerial.value && shownFrame.value.sceneVersion === graph.value.version,
);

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
  if (message.type !== 'frame' || !picture) return;
  const decoding = createImageBitmap(picture, { colorSpaceConversion: 'none' });
  painting = painting
    .then(async () => {
      paint(await decoding);
      shownFrame.value = { ...message, pictureBytes: picture.size };
      if (message.exact) arrivalsMs = [];
      else countFrame(message);
    })
    .catch(notifyError)
    // A hidden tab gets no animation frames, so the cluster stops drawing for it.
    .finally(() => requestAnimationFrame(() => send({ type: 'shown' })));
});
