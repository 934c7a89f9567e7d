// Joins the pieces of a frame into one picture of RGBA with straight alpha.
import { scatter, backgroundPixel } from '../compositor/blend.ts';
import { asWords } from '../compositor/planes.ts';
import type { DrawnFrame } from '../coordinator/contract.ts';
import type { Overlay } from './legend.ts';

export const createCanvas = ({ plan }: DrawnFrame): Uint8Array => new Uint8Array(plan.width * plan.height * 4);

/** Workers send only the pixels that show something, so the background is filled in here. */
export function pasteTiles(canvas: Uint8Array, { plan, pieces }: DrawnFrame): Uint8Array {
  const words = asWords(canvas);
  for (const { task, patch } of pieces) {
    const { rect, at } = task;
    const picture = plan.pictures[task.picture].rect;
    const [left, top] = [picture.x + at[0], picture.y + at[1]];
    const background = backgroundPixel(task.background);
    for (let row = top; row < top + rect.height; row++) {
      words.fill(background, row * plan.width + left, row * plan.width + left + rect.width);
    }
    scatter(patch.runs, patch.color, words, {
      x: rect.x - left,
      y: rect.y - top,
      width: plan.width,
      height: plan.height,
    });
  }
  return canvas;
}

export const joinTiles = (drawn: DrawnFrame): Uint8Array => pasteTiles(createCanvas(drawn), drawn);

export function blendOverlay(canvas: Uint8Array, canvasWidth: number, { rect, pixels }: Overlay): void {
  for (let from = 0; from < pixels.length; from += 4) {
    const [column, row] = [(from / 4) % rect.width, Math.floor(from / 4 / rect.width)];
    const to = ((rect.y + row) * canvasWidth + rect.x + column) * 4;
    const front = pixels[from + 3];
    const back = canvas[to + 3] * (1 - front / 255);
    for (let k = 0; k < 3; k++)
      canvas[to + k] = Math.round((pixels[from + k] * front + canvas[to + k] * back) / (front + back));
    canvas[to + 3] = Math.round(front + back);
  }
}
