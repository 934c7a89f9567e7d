// A browser's view, drawn and packed for the wire.
import sharp from 'sharp';
import type { Cluster, Frame, RenderOptions } from '../library/index.ts';
import type { FrameMessage, TimelineLane, ViewRequest } from './protocol.ts';

/** Optimised Huffman tables would take twice as long, for a tenth fewer bytes. */
const PREVIEW_JPEG = { quality: 80, optimiseCoding: false };
const RESTING_PNG = { compressionLevel: 2 };
const SLOW_FRAME_PIECES = 16;

export interface RenderedView {
  frame: Frame;
  view: ViewRequest;
  sceneVersion: number;
  /** Whether it has full detail and the view's full size. */
  exact: boolean;
}

const hasFullDetail = ({ quality }: Frame): boolean => quality.errorPixels === 0 && quality.resolution === 1;

async function shoot(cluster: Cluster, view: ViewRequest, options: RenderOptions): Promise<RenderedView> {
  const sceneVersion = cluster.scene.graph.version;
  const frame = await cluster.render({ ...view.viewpoint, ...options });
  return { frame, view, sceneVersion, exact: hasFullDetail(frame) && !options.size };
}

/** A dense screen gets one pixel for each of the page's, and `--fps` may lower the detail. */
export function renderPreview(cluster: Cluster, view: ViewRequest, signal: AbortSignal): Promise<RenderedView> {
  const [width, height] = view.viewpoint.size.map((side) => Math.ceil(side / view.density));
  return shoot(cluster, view, { moving: true, signal, ...(view.density > 1 && { size: [width, height] }) });
}

/** Workers finish what they have begun, so a frame that is known to be slow is drawn in pieces, and can be given up. */
export function renderExact(
  cluster: Cluster,
  { frame, view }: RenderedView,
  signal: AbortSignal,
): Promise<RenderedView> {
  const [width, height] = view.viewpoint.size;
  const piecePixels = hasFullDetail(frame) ? undefined : Math.ceil((width * height) / SLOW_FRAME_PIECES);
  return shoot(cluster, view, { piecePixels, signal });
}

/** A lane for each channel that draws. What a worker assembles for other channels goes into its first lane. */
function lanesOf(frame: Frame): TimelineLane[] {
  const { timeline } = frame;
  const lanes = new Map<string, TimelineLane>();
  const draws = timeline.filter(({ phase }) => phase === 'draw');
  const ownChannels = new Map(draws.toReversed().map(({ worker, channel }) => [worker, channel]));
  const drawing = new Set(draws.map(({ worker, channel }) => `${worker} ${channel}`));
  for (const { worker, channel: named, phase, startMs, endMs } of timeline) {
    const channel = drawing.has(`${worker} ${named}`) ? named : (ownChannels.get(worker) ?? named);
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
  const picture = await (lossless ? image.png(RESTING_PNG) : image.jpeg(PREVIEW_JPEG)).toBuffer();
  const news: FrameMessage = {
    type: 'frame',
    serial: view.serial,
    sceneVersion,
    exact: lossless,
    drawMs: frame.endMs - frame.startMs,
    tileBytes: frame.bytes,
    lanes: view.timeline ? lanesOf(frame) : [],
  };
  return [news, picture];
}
