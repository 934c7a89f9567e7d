// Pictures too large for a GPU's buffers, or for a worker's memory, are drawn a piece at a time.
import pMap from 'p-map';
import type { Rect } from '../common/geometry.ts';
import type { FrameRequest } from '../common/plan.ts';
import type { Coordinator, DrawnFrame } from '../coordinator/contract.ts';
import { createCanvas, pasteTiles } from '../image/canvas.ts';

const PIECE_PIXELS = 2048 * 2048;
/** A worker holds the tile of every sample until it has them all. */
const PIECE_SAMPLES = 4 * PIECE_PIXELS;
/** One piece is joined while the next is drawn. */
const PIECES_IN_FLIGHT = 2;

export const defaultRegionPixels = (samples: number): number =>
  Math.min(PIECE_PIXELS, Math.floor(PIECE_SAMPLES / samples));

/** Nearly square pieces of nearly equal size. */
export function splitIntoRegions([width, height]: [number, number], pixelsMax: number): Rect[] {
  const columns =
    width * height <= pixelsMax ? 1 : Math.ceil(width / Math.max(Math.sqrt(pixelsMax), pixelsMax / height));
  const rows = Math.ceil(height / Math.max(Math.floor(pixelsMax / Math.ceil(width / columns)), 1));
  const edge = (size: number, index: number, count: number) => Math.round((size * index) / count);
  return Array.from({ length: rows * columns }, (_, index) => {
    const [column, row] = [index % columns, Math.floor(index / columns)];
    const [x, y] = [edge(width, column, columns), edge(height, row, rows)];
    return { x, y, width: edge(width, column + 1, columns) - x, height: edge(height, row + 1, rows) - y };
  });
}

/** `onProgress` may throw, to stop the work. */
export async function drawInRegions(
  coordinator: Coordinator,
  request: FrameRequest,
  pieces: readonly Rect[],
  onProgress: (fraction: number) => void,
): Promise<{ drawn: DrawnFrame[]; canvas?: Uint8Array }> {
  let canvas: Uint8Array | undefined;
  let doneCount = 0;
  const draw = async (scissor: Rect): Promise<DrawnFrame> => {
    const piece = await coordinator.draw({ ...request, scissor });
    canvas = pasteTiles(canvas ?? createCanvas(piece), piece);
    onProgress(++doneCount / pieces.length);
    return { ...piece, pieces: [] };
  };
  const drawn = await pMap(pieces, draw, { concurrency: PIECES_IN_FLIGHT });
  return { drawn, canvas };
}
