// The time slider and playback. Sequences and the camera path share one count of frames, as they do in `render`.
import { batch, computed, effect, signal } from '@preact/signals';
import { cameraOnPath, countStepFrames, stepAtFrame, stepCountOf } from '../../../library/replica.ts';
import { upToDate } from './frames.ts';
import { pointerDown } from './pointer.ts';
import { connection, send } from './connection.ts';
import { graph, settings } from './scene.ts';
import { moveCamera, step } from './view.ts';

const FRAME_MS_MIN = 1000 / 30;

export const time = signal(0);
export const playing = signal(false);
export const followsPath = signal(true);
export const keyframes = computed(() => settings.value.keyframes ?? []);
export const stepCount = computed(() => stepCountOf(graph.value));
export const lastFrame = computed(() =>
  Math.max(countStepFrames(graph.value) - 1, Math.ceil(keyframes.value.at(-1)?.frame ?? 0)),
);

let lastSeekMs = 0;

export function seek(frame: number): void {
  lastSeekMs = performance.now();
  batch(() => {
    time.value = frame;
    step.value = stepAtFrame(graph.peek(), frame);
    if (followsPath.peek() && keyframes.peek().length > 0) moveCamera(() => cameraOnPath(keyframes.peek(), frame));
  });
}

// A scene that was saved at a step opens at it.
const savedStep = computed(() => settings.value.step);
effect(() => {
  if (savedStep.value === undefined) return;
  step.value = Math.min(savedStep.value, stepCount.peek() - 1);
  time.value = Math.ceil(step.peek() * (settings.peek().framesPerStep ?? 1));
});

// Playback waits for each frame to be shown, so it skips none, however slow the cluster is.
effect(() => {
  if (lastFrame.value === 0) playing.value = false;
  if (!playing.value || !upToDate.value) return undefined;
  const next = time.value < lastFrame.value ? Math.floor(time.value) + 1 : 0;
  const timer = setTimeout(() => seek(next), lastSeekMs + FRAME_MS_MIN - performance.now());
  return () => clearTimeout(timer);
});

effect(() => {
  if (connection.value === 'open') send({ type: 'hold', held: playing.value || pointerDown.value });
});
