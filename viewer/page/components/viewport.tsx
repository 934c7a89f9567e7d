import { useComputed } from '@preact/signals';
import { CircleAlert, House, LoaderCircle } from 'lucide-preact';
import { useEffect, useRef } from 'preact/hooks';
import { clamp } from '../../../common/math.ts';
import { PIXEL_RATIO_MAX, VIEW_SIDE_PIXELS_MAX } from '../../limits.ts';
import { fitInside } from '../format.ts';
import { attachGestures } from '../gestures.ts';
import { wallSize } from '../state/cluster.ts';
import { canvas, failure, shownFrame, upToDate } from '../state/frames.ts';
import { connection, lastWords } from '../state/connection.ts';
import { unconfirmed } from '../state/scene.ts';
import { fitScene, pixelRatio, size } from '../state/view.ts';
import { AxesGizmo } from './axes-gizmo.tsx';
import { Button } from './controls.tsx';
import { Notices } from './notices.tsx';
import { PickCard, PickMarker } from './pick-card.tsx';
import { PlaneHandles } from './plane-handles.tsx';

const STATUS_TEXTS = {
  connecting: 'Connecting…',
  open: 'Drawing the first picture…',
  silent: 'The server does not answer. Waiting for it…',
  lost: 'The connection was lost, or the server has ended. Trying again…',
  expired: 'The server was started again. Open the new address that it printed.',
};

function measure(element: HTMLElement): void {
  const { width, height } = element.getBoundingClientRect();
  const density = Math.min(devicePixelRatio, VIEW_SIDE_PIXELS_MAX / Math.max(width, height));
  const pixels = fitInside([width * density || 1, height * density || 1]);
  pixelRatio.value = clamp(density, 1, PIXEL_RATIO_MAX);
  if (size.peek()?.join() !== pixels.join()) size.value = pixels;
}

function StatusOverlay() {
  const state = connection.value;
  if (state === 'open' && shownFrame.value && !failure.value) return null;
  const problem = state === 'ended' ? lastWords.value : state === 'open' ? failure.value?.message : undefined;
  return (
    <div class={state === 'open' ? 'status-overlay covering' : 'status-overlay'} role="status">
      {problem || state === 'expired' ? <CircleAlert /> : <LoaderCircle />}
      {problem ?? (state !== 'ended' && STATUS_TEXTS[state])}
    </div>
  );
}

function describeQuality(): string {
  if (connection.value !== 'open') return 'Offline';
  if (unconfirmed.value) return 'Sending';
  if (failure.value) return 'Failed';
  return upToDate.value && shownFrame.value?.exact ? 'Exact' : 'Preview';
}

function Quality() {
  const label = useComputed(describeQuality).value;
  return (
    <span class={`quality ${label.toLowerCase()}`} title="A picture is exact once the view rests">
      {label}
    </span>
  );
}

export function Viewport() {
  const ref = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const element = ref.current;
    if (!element) return;
    canvas.value = element;
    attachGestures(element);
    new ResizeObserver(() => measure(element)).observe(element);
    // Moving the window to another screen may change the device pixel ratio and not the element's size.
    addEventListener('resize', () => measure(element));
    element.focus({ preventScroll: true });
  }, []);
  const shape = wallSize.value;
  return (
    <div class="viewport">
      <div class={shape ? 'stage fitted' : 'stage'} style={{ '--aspect': shape && shape[0] / shape[1] }}>
        <canvas
          ref={ref}
          tabIndex={0}
          aria-label="The scene. Arrows turn it, Shift and arrows pan, plus and minus zoom, R resets, Enter picks."
        />
        <PickMarker />
        <PlaneHandles />
      </div>
      <div class="tools">
        <Button bare label="Reset the view" icon={House} onClick={() => fitScene()} />
        <Quality />
      </div>
      <AxesGizmo />
      <PickCard />
      <StatusOverlay />
      <Notices />
    </div>
  );
}
