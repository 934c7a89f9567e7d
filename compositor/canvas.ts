// Joins the tiles that workers deliver into one picture.
import { sum } from '../common/collections.ts';
import { areaOf } from '../common/geometry.ts';
import type { FramePlan, PresentTask } from '../common/plan.ts';
import { paint } from './blend.ts';
import { allocateFresh } from './buffer-pool.ts';
import { asWords } from './planes.ts';
import type { FinalTile } from './tile.ts';

/** It need not be cleared where one plan's tiles fill it, since they write each of their pixels. */
function allocatePixels({ width, height, pictures, tasks }: FramePlan): Uint8Array {
  const presented = sum(tasks.map((task) => (task.kind === 'present' ? areaOf(task.rect) : 0)));
  const isFilled = pictures.length === 1 && presented === width * height;
  return isFilled ? new Uint8Array(allocateFresh(width * height * 4)) : new Uint8Array(width * height * 4);
}

/** It takes its size from the first plan. Several plans may each draw a part of it. */
export class Canvas {
  #pixels: Uint8Array | undefined;

  /** 8-bit RGBA with straight alpha, from the top row. */
  pixelsFor(plan: FramePlan): Uint8Array {
    return (this.#pixels ??= allocatePixels(plan));
  }

  /** Workers send only the pixels that show something, so the background is filled in here. */
  paste(plan: FramePlan, { rect, at, picture, background }: PresentTask, tile: FinalTile): void {
    const { x, y } = plan.pictures[picture].rect;
    const canvasOnTileGrid = { x: rect.x - x - at[0], y: rect.y - y - at[1], width: plan.width, height: plan.height };
    paint(tile, background, asWords(this.pixelsFor(plan)), canvasOnTileGrid);
  }
}
