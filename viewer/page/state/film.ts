// The time slider and playback. Sequences and the camera path share one count of frames, as they do in `render`.
import { batch, effect, signal } from '@preact/signals';
import { cameraOnPath } from '../../../library/replica.ts';
import { failure, upToDate } from './frames.ts';
import { pointerDown } from './pointer.ts';
import { connection, send } from './connection.ts';
import { chosenTime, keyframes, lastFrame, moveCamera, time } from './view.ts';

const FRAME_MS_MIN = 1000 / 30;

export const playing = signal(false);
export const followsPath = signal(true);

let lastSeekMs = 0;

export function seek(frame: number): void {
  lastSeekMs = performance.now();
  batch(() => {
    chosenTime.value = frame;
    if (followsPath.peek() && keyframes.peek().length > 0) moveCamera(() => cameraOnPath(keyframes.peek(), frame));
  });
}

// When the film gets shorter, the slider does not return to its old place once the film grows again.
effect(() => {
  if (connection.value === 'open' && (chosenTime.value ?? 0) > lastFrame.value) chosenTime.value = lastFrame.value;
});

// Playback pauses at a frame that cannot be drawn, so that the cause can be read. It can go on from there.
effect(() => {
  if (failure.value) playing.value = false;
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
