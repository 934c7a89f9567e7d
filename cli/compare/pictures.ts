// The small pictures of the report, and the check against one worker's picture.
import sharp, { type Sharp } from 'sharp';
import { toPicture } from '../../compositor/index.ts';
import type { Frame } from '../../library/index.ts';
import type { StrategyRun, Thumbnail } from './results.ts';

const WIDTHS = { picture: 720, thumbnail: 300 };
const TILES_SHOWN_MAX = 32;
/** Tiles are rounded, so pixels may differ by this many levels of 255. A few may differ more, where surfaces cross. */
const TOLERANCE_LEVELS = { surfaces: 2, volumes: 5 };
const WRONG_SHARE_MAX = 1 / 5000;

const fromPixels = (pixels: Uint8Array, width: number, height: number): Sharp =>
  sharp(pixels, { raw: { width, height, channels: 4 }, limitInputPixels: false });

async function toDataUrl(image: Sharp, width: number): Promise<string> {
  const bytes = await image.resize(width, width, { fit: 'inside', withoutEnlargement: true }).webp().toBuffer();
  return `data:image/webp;base64,${bytes.toString('base64')}`;
}

export const encodePreview = ({ pixels, width, height }: Frame): Promise<string> =>
  toDataUrl(fromPixels(pixels, width, height), WIDTHS.picture);

/** The tile of each draw, at its place in the view. */
export async function encodeTileThumbnails({ plan, tiles }: Frame): Promise<Thumbnail[]> {
  const thumbnails: Thumbnail[] = [];
  for (const task of plan.tasks) {
    const tile = tiles.get(task.id);
    if (task.kind !== 'draw' || !tile || thumbnails.length === TILES_SHOWN_MAX) continue;
    const { width, height } = task.view;
    const image = fromPixels(toPicture([tile], { x: 0, y: 0, width, height }), width, height);
    thumbnails.push({ label: `${task.channel}: ${task.content}`, image: await toDataUrl(image, WIDTHS.thumbnail) });
  }
  return thumbnails;
}

/** Counts the wrong pixels. Its thumbnail shows the reference in pale grey, with a red mark for even one wrong pixel. */
export async function compareWithReference(
  { pixels, width, height }: Pick<Frame, 'pixels' | 'width' | 'height'>,
  reference: Uint8Array,
  hasVolumes: boolean,
): Promise<Pick<StrategyRun, 'wrongPixels' | 'exact' | 'difference'>> {
  const levels = hasVolumes ? TOLERANCE_LEVELS.volumes : TOLERANCE_LEVELS.surfaces;
  const step = Math.ceil(Math.max(width, height) / WIDTHS.thumbnail);
  const [columns, rows] = [Math.ceil(width / step), Math.ceil(height / step)];
  const marks = new Uint8Array(columns * rows * 4).fill(255);
  let wrongPixels = 0;
  for (let pixel = 0; pixel < width * height; pixel++) {
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    const mark = (Math.floor(y / step) * columns + Math.floor(x / step)) * 4;
    if (x % step === 0 && y % step === 0) marks.fill(244 - (reference[pixel * 4 + 1] >> 2), mark, mark + 3);
    if (levelsApart(pixels, reference, pixel * 4) <= levels) continue;
    marks.set([225, 0, 30], mark);
    wrongPixels++;
  }
  const png = await fromPixels(marks, columns, rows).png({ palette: true }).toBuffer();
  const difference = `data:image/png;base64,${png.toString('base64')}`;
  return { wrongPixels, exact: wrongPixels <= width * height * WRONG_SHARE_MAX, difference };
}

/** Compares premultiplied colours, since the colour of a nearly transparent pixel is mostly rounding error. */
function levelsApart(a: Uint8Array, b: Uint8Array, at: number): number {
  let most = Math.abs(a[at + 3] - b[at + 3]);
  for (let i = at; i < at + 3; i++) most = Math.max(most, Math.abs(a[i] * a[at + 3] - b[i] * b[at + 3]) / 255);
  return most;
}
