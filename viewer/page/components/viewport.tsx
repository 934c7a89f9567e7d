import { useComputed } from '@preact/signals';
import { CircleAlert, House, LoaderCircle } from 'lucide-preact';
import { useEffect, useRef } from 'preact/hooks';
import { VIEW_SIDE_PIXELS_MAX } from '../../limits.ts';
import { attachGestures } from '../gestures.ts';
import { events } from '../state/cluster.ts';
import { canvas, shownFrame, upToDate } from '../state/frames.ts';
import { connection } from '../state/connection.ts';
import { frameScene, size } from '../state/view.ts';
import { AxesGizmo } from './axes-gizmo.tsx';
import { Button } from './controls.tsx';
import { Notices } from './notices.tsx';
import { PickCard } from './pick-card.tsx';

const STATUS_TEXTS = {
  connecting: 'Connecting…',
  open: 'Drawing the first picture…',
  lost: 'The connection was lost. Trying again…',
  expired: 'The server was started again. Open the new address that it printed.',
};

function measure(element: HTMLElement): void {
  const { width, height } = element.getBoundingClientRect();
  const density = Math.min(devicePixelRatio, VIEW_SIDE_PIXELS_MAX / Math.max(width, height));
  const [pixelWidth, pixelHeight] = [width, height].map((side) => Math.max(1, Math.round(side * density)));
  if (size.peek()?.join() !== [pixelWidth, pixelHeight].join()) size.value = [pixelWidth, pixelHeight];
}

function StatusOverlay() {
  if (connection.value === 'open' && shownFrame.value) return null;
  const failure = connection.value === 'open' ? events.value.find(({ kind }) => kind === 'failure') : undefined;
  return (
    <div class="status-overlay" role="status">
      {failure || connection.value === 'expired' ? <CircleAlert /> : <LoaderCircle />}
      {failure?.message ?? STATUS_TEXTS[connection.value]}
    </div>
  );
}

function Quality() {
  const exact = useComputed(() => upToDate.value && shownFrame.value?.exact).value;
  return (
    <span class={exact ? 'quality exact' : 'quality'} title="A picture is exact once the view rests">
      {exact ? 'Exact' : 'Preview'}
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
  return (
    <div class="viewport">
      <canvas
        ref={ref}
        tabIndex={0}
        aria-label="The scene. Arrows turn it, Shift and arrows pan, plus and minus zoom, R resets, Enter picks."
      />
      <div class="tools">
        <Button bare label="Reset the view" icon={House} onClick={() => frameScene()} />
        <Quality />
      </div>
      <AxesGizmo />
      <PickCard />
      <StatusOverlay />
      <Notices />
    </div>
  );
}
