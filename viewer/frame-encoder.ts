// Draws a browser's view, and encodes the frame for sending.
import sharp from 'sharp';
import type { Cluster, Frame, RenderOptions } from '../library/index.ts';
import type { FrameMessage, TimelineLane, ViewRequest } from './protocol.ts';

/** Optimised Huffman tables would take twice as long, for a tenth fewer bytes. */
const PREVIEW_JPEG = { quality: 80, optimiseCoding: false };
const EXACT_PNG = { compressionLevel: 2 };
const SLOW_FRAME_REGIONS = 16;

export interface RenderedView {
  frame: Frame;
  view: ViewRequest;
  sceneVersion: number;
  /** Whether it has full detail and the view's full size. */
  exact: boolean;
}

const hasFullDetail = ({ quality }: Frame): boolean => quality.errorPixels === 0 && quality.resolution === 1;

async function renderView(cluster: Cluster, view: ViewRequest, options: RenderOptions): Promise<RenderedView> {
  const sceneVersion = cluster.scene.graph.version;
  const frame = await cluster.render({ ...view.viewpoint, ...options });
  return { frame, view, sceneVersion, exact: hasFullDetail(frame) && !options.size };
}

/** A quick frame for a moving view. It has one pixel for each CSS pixel, and `--fps` may lower its detail. */
export function renderPreview(cluster: Cluster, view: ViewRequest, signal: AbortSignal): Promise<RenderedView> {
  const [width, height] = view.viewpoint.size.map((side) => Math.ceil(side / view.density));
  return renderView(cluster, view, { moving: true, signal, ...(view.density > 1 && { size: [width, height] }) });
}

/** A draw cannot be cancelled once it has started. So a frame that will be slow is drawn in regions, to stop between them. */
export function renderExact(
  cluster: Cluster,
  { frame, view }: RenderedView,
  signal: AbortSignal,
): Promise<RenderedView> {
  const [width, height] = view.viewpoint.size;
  const piecePixels = hasFullDetail(frame) ? undefined : Math.ceil((width * height) / SLOW_FRAME_REGIONS);
  return renderView(cluster, view, { piecePixels, signal });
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
  { frame, view, sceneVersion }: RenderedView,
  lossless: boolean,
): Promise<[FrameMessage, Buffer]> {
  const image = sharp(frame.pixels, { raw: { width: frame.width, height: frame.height, channels: 4 } });
  const picture = await (lossless ? image.png(EXACT_PNG) : image.jpeg(PREVIEW_JPEG)).toBuffer();
  const message: FrameMessage = {
    type: 'frame',
    serial: view.serial,
    sceneVersion,
    exact: lossless,
    drawMs: frame.endMs - frame.startMs,
    tileBytes: frame.bytes,
    lanes: view.timeline ? buildTimelineLanes(frame) : [],
  };
  return [message, picture];
}
