// Pictures in memory, and what is cut from them or laid over them.
import type { Rect } from '../common/geometry.ts';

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
