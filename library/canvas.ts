// Joins the pieces of a frame into one picture of RGBA with straight alpha.
import type { DrawnFrame } from '../coordinator/contract.ts';
import type { Overlay } from './legend.ts';

export const blankCanvas = ({ plan }: DrawnFrame): Uint8Array => new Uint8Array(plan.width * plan.height * 4);

export function paste(canvas: Uint8Array, { plan, pieces }: DrawnFrame): Uint8Array {
  for (const { task, pixels } of pieces) {
    const picture = plan.pictures[task.picture].rect;
    const corner = (picture.y + task.at[1]) * plan.width + picture.x + task.at[0];
    const rowBytes = task.rect.width * 4;
    for (let row = 0; row < task.rect.height; row++) {
      canvas.set(pixels.subarray(row * rowBytes, (row + 1) * rowBytes), (corner + row * plan.width) * 4);
    }
  }
  return canvas;
}

/** A piece that is the whole picture is not copied. */
export function joined(drawn: DrawnFrame): Uint8Array {
  const { plan, pieces } = drawn;
  const whole = pieces.length === 1 && pieces[0].pixels.length === plan.width * plan.height * 4;
  return whole ? pieces[0].pixels : paste(blankCanvas(drawn), drawn);
}

export function overlay(canvas: Uint8Array, canvasWidth: number, { rect, pixels }: Overlay): void {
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
