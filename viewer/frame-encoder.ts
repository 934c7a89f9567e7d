// Draws a browser's view, and encodes the frame for sending.
import sharp from 'sharp';
import type { Frame, Raster, RenderOptions } from '../library/index.ts';
import type { ViewerContext } from './calls.ts';
import { SLOW_FRAME_MS } from './frame-stream.ts';
import type { FrameMessage, FrameOrigin, TimelineLane, ViewRequest } from './protocol.ts';

/** Optimised Huffman tables would take twice as long, for a tenth fewer bytes. */
const PREVIEW_JPEG = { quality: 80, optimiseCoding: false };
const EXACT_PNG = { compressionLevel: 2 };
const SLOW_FRAME_SUBIMAGES = 16;

export interface RenderedView {
  frame: Frame;
  view: ViewRequest;
  origin: FrameOrigin;
  /** Whether it has full detail and the view's full size. */
  exact: boolean;
}

export const hasFullDetail = ({ quality, plan }: Frame): boolean =>
  quality.errorPixels === 0 && quality.resolution === 1 && !plan.resampled;

export const describeOrigin = ({ cluster, revision }: ViewerContext, { serial, frame }: ViewRequest): FrameOrigin => ({
  serial,
  frame,
  sceneVersion: cluster.scene.graph.version,
  clusterRevision: revision,
});

async function renderView(context: ViewerContext, view: ViewRequest, options: RenderOptions): Promise<RenderedView> {
  const origin = describeOrigin(context, view);
  const frame = await context.cluster.render({ ...view.viewpoint, ...options });
  return { frame, view, origin, exact: hasFullDetail(frame) && !options.size };
}

/** A quick frame for a moving view. It has one pixel for each CSS pixel, and `--fps` may lower its detail. */
export function renderPreview(context: ViewerContext, view: ViewRequest, signal: AbortSignal): Promise<RenderedView> {
  const { size, pixelRatio = 1 } = view.viewpoint;
  const [width, height] = size.map((side) => Math.ceil(side / pixelRatio));
  return renderView(context, view, {
    moving: true,
    signal,
    ...(pixelRatio > 1 && { size: [width, height], pixelRatio: 1 }),
  });
}

/** A draw cannot be cancelled once it has started. So a frame that may be slow is drawn in subimages, to stop between them. */
export function chooseExactOptions(preview: Frame, [width, height]: [number, number]): RenderOptions {
  const expectedMs = ((preview.endMs - preview.startMs) * width * height) / (preview.width * preview.height);
  const isQuick = hasFullDetail(preview) && expectedMs <= SLOW_FRAME_MS;
  return {
    fullResolution: true,
    piecePixels: isQuick ? undefined : Math.ceil((width * height) / SLOW_FRAME_SUBIMAGES),
  };
}

export const renderExact = (context: ViewerContext, { frame, view }: RenderedView, signal: AbortSignal) =>
  renderView(context, view, { ...chooseExactOptions(frame, view.viewpoint.size), signal });

export function encodePixels({ pixels, width, height }: Raster, lossless: boolean): Promise<Buffer> {
  const image = sharp(pixels, { raw: { width, height, channels: 4 } });
  return (lossless ? image.png(EXACT_PNG) : image.jpeg(PREVIEW_JPEG)).toBuffer();
}

/** A timeline lane for each channel that draws. A worker's compositing for other channels is shown in its first lane. */
function buildTimelineLanes(frame: Frame): TimelineLane[] {
  const { timeline } = frame;
  const lanes = new Map<string, TimelineLane>();
  const draws = timeline.filter(({ phase }) => phase === 'draw');
  const firstChannels = new Map(draws.toReversed().map(({ worker, channel }) => [worker, channel]));
  const drawing = new Set(draws.map(({ worker, channel }) => `${worker} ${channel}`));
  for (const { worker, channel: taskChannel, phase, startMs, endMs } of timeline) {
    const channel = drawing.has(`${worker} ${taskChannel}`) ? taskChannel : (firstChannels.get(worker) ?? taskChannel);
    const key = `${worker} ${channel}`;
    const lane = lanes.get(key) ?? { worker, channel, spans: [] };
    lane.spans.push({ phase, startMs: startMs - frame.startMs, endMs: endMs - frame.startMs });
    lanes.set(key, lane);
  }
  return [...lanes.values()].sort((a, b) => a.worker - b.worker || a.channel.localeCompare(b.channel));
}

export async function encodeFrame(
  { frame, view, origin }: RenderedView,
  lossless: boolean,
): Promise<[FrameMessage, Buffer]> {
  const picture = await encodePixels(frame, lossless);
  const message: FrameMessage = {
    type: 'frame',
    ...origin,
    exact: lossless,
    height: frame.height,
    views: frame.views,
    drawMs: frame.endMs - frame.startMs,
    tileBytes: frame.bytes,
    lanes: view.timeline ? buildTimelineLanes(frame) : [],
  };
  return [message, picture];
}
