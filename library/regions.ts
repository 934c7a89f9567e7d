// A picture that is too large for a GPU's buffers, or for a worker's memory, is drawn one region at a time.
// The manual calls these regions pieces.
import pMap from 'p-map';
import type { Rect } from '../common/geometry.ts';
import { keepHeapHeadroom } from '../common/heap-headroom.ts';
import { clamp } from '../common/math.ts';
import type { DrawnFrame } from '../coordinator/contract.ts';
import { createCanvas, pasteTiles } from '../image/canvas.ts';

/** A 3840x2160 picture is one region. */
const REGION_PIXELS_MAX = 2 ** 23;
/** A worker holds the tile of every sample until it has them all. */
const REGION_SAMPLES_MAX = 2 ** 24;
/** One region is pasted while the next is drawn. */
const REGIONS_IN_FLIGHT = 2;

export const defaultRegionPixels = (samples: number): number =>
  Math.min(REGION_PIXELS_MAX, Math.floor(REGION_SAMPLES_MAX / samples));

/** Nearly square regions of nearly equal size. */
export function splitIntoRegions([width, height]: [number, number], pixelsMax: number): Rect[] {
  const columns =
    width * height <= pixelsMax ? 1 : Math.ceil(width / Math.max(Math.sqrt(pixelsMax), pixelsMax / height));
  const rows = Math.ceil(height / clamp(Math.floor(pixelsMax / Math.ceil(width / columns)), 1, height));
  const edge = (size: number, index: number, count: number) => Math.round((size * index) / count);
  return Array.from({ length: rows * columns }, (_, index) => {
    const [column, row] = [index % columns, Math.floor(index / columns)];
    const [x, y] = [edge(width, column, columns), edge(height, row, rows)];
    return { x, y, width: edge(width, column + 1, columns) - x, height: edge(height, row + 1, rows) - y };
  });
}

/**
 * Draws each region and pastes it onto one canvas. A lone region is drawn with no scissor, and reports no progress.
 * `onProgress` may throw, to stop the work.
 */
export async function drawPicture(
  drawRegion: (scissor?: Rect) => Promise<DrawnFrame>,
  regions: readonly Rect[],
  onProgress: (fraction: number) => void,
): Promise<{ drawn: DrawnFrame[]; canvas: Uint8Array }> {
  keepHeapHeadroom();
  const isSplit = regions.length > 1;
  let canvas: Uint8Array | undefined;
  let doneCount = 0;
  const drawAndPaste = async (region: Rect): Promise<DrawnFrame> => {
    const frame = await drawRegion(isSplit ? region : undefined);
    canvas = pasteTiles(canvas ?? createCanvas(frame), frame);
    frame.releasePresented();
    if (isSplit) onProgress(++doneCount / regions.length);
    return frame;
  };
  const drawn = await pMap(regions, drawAndPaste, { concurrency: REGIONS_IN_FLIGHT });
  return { drawn, canvas: canvas ?? createCanvas(drawn[0]) };
}
