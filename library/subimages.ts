// A picture that is too large for a GPU's buffers, or for a worker's memory, is drawn one subimage at a time.
// The manual calls these subimages pieces.
import pMap from 'p-map';
import type { Rect } from '../common/geometry.ts';
import { keepHeapHeadroom } from '../common/heap-headroom.ts';
import { clamp } from '../common/math.ts';
import { Canvas } from '../compositor/canvas.ts';
import type { DrawnFrame } from '../coordinator/contract.ts';

/** A 3840x2160 picture is one subimage. */
const SUBIMAGE_PIXELS_MAX = 2 ** 23;
/** A worker holds the tile of every sample until it has them all. */
const SUBIMAGE_SAMPLES_MAX = 2 ** 24;
/** One subimage is pasted while the next is drawn. */
const SUBIMAGES_IN_FLIGHT = 2;

export const defaultSubimagePixels = (samples: number): number =>
  Math.min(SUBIMAGE_PIXELS_MAX, Math.floor(SUBIMAGE_SAMPLES_MAX / samples));

/** Nearly square subimages of nearly equal size. */
export function splitIntoSubimages([width, height]: [number, number], pixelsMax: number): Rect[] {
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
 * Draws each subimage onto one canvas. A lone subimage is drawn with no scissor, and reports no progress.
 * `onProgress` may throw, to stop the work.
 */
export async function drawPicture(
  drawSubimage: (canvas: Canvas, scissor?: Rect) => Promise<DrawnFrame>,
  subimages: readonly Rect[],
  onProgress: (fraction: number) => void,
): Promise<{ drawn: DrawnFrame[]; canvas: Uint8Array }> {
  keepHeapHeadroom();
  const isSplit = subimages.length > 1;
  const canvas = new Canvas();
  let doneCount = 0;
  const draw = async (subimage: Rect): Promise<DrawnFrame> => {
    const frame = await drawSubimage(canvas, isSplit ? subimage : undefined);
    if (isSplit) onProgress(++doneCount / subimages.length);
    return frame;
  };
  const drawn = await pMap(subimages, draw, { concurrency: SUBIMAGES_IN_FLIGHT });
  return { drawn, canvas: canvas.pixelsFor(drawn[0].plan) };
}
