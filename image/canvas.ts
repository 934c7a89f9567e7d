// Joins the tiles that workers deliver into one picture: a canvas of 8-bit RGBA with straight alpha, from the top row.
import { sum } from '../common/collections.ts';
import { areaOf, type Rect } from '../common/geometry.ts';
import type { FramePlan, PresentTask } from '../common/plan.ts';
import { paint } from '../compositor/blend.ts';
import { allocateFresh } from '../compositor/buffer-pool.ts';
import { asWords } from '../compositor/planes.ts';
import type { FinalTile } from '../compositor/tile.ts';

/** 8-bit RGBA with straight alpha, from the top row. */
export interface Raster {
  pixels: Uint8Array;
  width: number;
  height: number;
}

/** A small picture to blend over a frame: RGBA with straight alpha. */
export interface Overlay {
  rect: Rect;
  pixels: Uint8Array;
}

/** The finished pixels of a frame, as one tile for each `present` task of its plan. */
interface DeliveredTiles {
  plan: FramePlan;
  presented: readonly { task: PresentTask; tile: FinalTile }[];
}

/** The canvas need not be cleared where the tiles fill it, since they write each of its pixels. */
export function createCanvas({ plan: { width, height, pictures }, presented }: DeliveredTiles): Uint8Array {
  const isFilled = pictures.length === 1 && sum(presented.map(({ task }) => areaOf(task.rect))) === width * height;
  return isFilled ? new Uint8Array(allocateFresh(width * height * 4)) : new Uint8Array(width * height * 4);
}

/** Workers send only the pixels that show something, so the background is filled in here. */
export function pasteTiles(canvas: Uint8Array, { plan, presented }: DeliveredTiles): Uint8Array {
  const pixels = asWords(canvas);
  for (const { task, tile } of presented) {
    const { rect, at } = task;
    const picture = plan.pictures[task.picture].rect;
    const [left, top] = [picture.x + at[0], picture.y + at[1]];
    const canvasOnTileGrid = { x: rect.x - left, y: rect.y - top, width: plan.width, height: plan.height };
    paint(tile, task.background, pixels, canvasOnTileGrid);
  }
  return canvas;
}

export function cropRaster(raster: Raster, { x, y, width, height }: Rect): Raster {
  const [source, pixels] = [raster.pixels, new Uint8Array(width * height * 4)];
  for (let row = 0; row < height; row++) {
    const start = ((y + row) * raster.width + x) * 4;
    pixels.set(source.subarray(start, start + width * 4), row * width * 4);
  }
  return { pixels, width, height };
}

/** Puts an overlay, such as a legend, on the canvas with the "over" operator. */
export function blendOverlay(canvas: Uint8Array, canvasWidth: number, { rect, pixels }: Overlay): void {
  for (let from = 0; from < pixels.length; from += 4) {
    if (pixels[from + 3] === 0) continue;
    const [column, row] = [(from / 4) % rect.width, Math.floor(from / 4 / rect.width)];
    const to = ((rect.y + row) * canvasWidth + rect.x + column) * 4;
    const frontWeight = pixels[from + 3];
    const backWeight = canvas[to + 3] * (1 - frontWeight / 255);
    const alpha = frontWeight + backWeight;
    for (let k = 0; k < 3; k++)
      canvas[to + k] = Math.round((pixels[from + k] * frontWeight + canvas[to + k] * backWeight) / alpha);
    canvas[to + 3] = Math.round(alpha);
  }
}
