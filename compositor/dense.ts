// Tiles from whole images and back, for programs that draw their own pixels. Rows run from the top, with no padding.
import { areaOf, type Rect } from '../common/geometry.ts';
import { clamp } from '../common/math.ts';
import { scatter } from './blend.ts';
import { crop } from './crop.ts';
import { COMPONENT_MAX, asWords } from './planes.ts';
import type { FlatTile, LayeredTile, OpaqueTile } from './tile.ts';
import { checkLength, checkRect } from './wire.ts';

export interface ColorImage {
  rect: Rect;
  /** Four numbers a pixel: premultiplied red, green, blue and alpha, up to 255, 65535 or 1 as the type suggests. */
  color: Uint8Array | Uint8ClampedArray | Uint16Array | Float32Array;
}

export interface SurfaceImage extends ColorImage {
  /** One number a pixel. A pixel is covered if its depth is above 0 and below `far`. */
  depth: Float32Array;
  /** Default: infinity. For a depth buffer of OpenGL's, give 1. */
  far?: number;
  /** Of two surfaces at one depth, that with the lower place is in front. One for all, or one a pixel. Default: 0. */
  place?: number | Uint32Array;
}

/** Alpha is ignored. */
export function opaqueTile(image: SurfaceImage): OpaqueTile {
  const { pixels, ...surfaces } = packSurfaces(image, () => true);
  const color = new Uint8ClampedArray(pixels.length * 4).fill(255);
  const scale = 255 / componentMax(image);
  pixels.forEach((pixel, i) => {
    for (let component = 0; component < 3; component++)
      color[i * 4 + component] = image.color[pixel * 4 + component] * scale;
  });
  return { kind: 'opaque', ...surfaces, color: asWords(color) };
}

export function flatTile(image: ColorImage): FlatTile {
  const { runs, pixels } = findRuns(image, (pixel) => shows(image, pixel));
  return { kind: 'flat', rect: image.rect, runs, color: packColors16(image, pixels) };
}

/** One layer a pixel. Stack several with `mergeLayered`, in any order. */
export function layeredTile(image: SurfaceImage): LayeredTile {
  const { pixels, ...surfaces } = packSurfaces(image, (pixel) => shows(image, pixel));
  const counts = new Uint32Array(pixels.length).fill(1);
  return { kind: 'layered', ...surfaces, counts, color: packColors16(image, pixels) };
}

/** The depth of every pixel in `rect`, with infinity where the tile has none. */
export function toDepths(tile: OpaqueTile, rect: Rect = tile.rect): Float32Array {
  const { runs, depth } = crop(tile, rect);
  const image = new Float32Array(areaOf(rect)).fill(Infinity);
  scatter(runs, asWords(depth), asWords(image), rect);
  return image;
}

/** The place of every pixel in `rect`, with 2^32 - 1 where the tile has none. */
export function toPlaces(tile: OpaqueTile, rect: Rect = tile.rect): Uint32Array {
  const { runs, place } = crop(tile, rect);
  const image = new Uint32Array(areaOf(rect)).fill(2 ** 32 - 1);
  scatter(runs, place, image, rect);
  return image;
}

const componentMax = ({ color }: ColorImage): number =>
  color instanceof Float32Array ? 1 : 256 ** color.BYTES_PER_ELEMENT - 1;

/** A premultiplied pixel may have colour but no alpha: it adds light, and hides nothing. */
const shows = ({ color }: ColorImage, pixel: number): boolean =>
  color[pixel * 4 + 3] > 0 || color[pixel * 4] > 0 || color[pixel * 4 + 1] > 0 || color[pixel * 4 + 2] > 0;

function packSurfaces(image: SurfaceImage, keeps: (pixel: number) => boolean) {
  const { rect, depth, far = Infinity, place = 0 } = image;
  checkLength('depth', depth, areaOf(rect));
  if (typeof place !== 'number') checkLength('place', place, areaOf(rect));
  const { runs, pixels } = findRuns(image, (pixel) => depth[pixel] > 0 && depth[pixel] < far && keeps(pixel));
  const depths = new Float32Array(pixels.length);
  pixels.forEach((pixel, i) => (depths[i] = depth[pixel]));
  return {
    rect,
    runs,
    pixels,
    depth: depths,
    place: pixels.map((pixel) => (typeof place === 'number' ? place : place[pixel])),
  };
}

function findRuns({ rect, color }: ColorImage, covers: (pixel: number) => boolean) {
  checkRect(rect);
  checkLength('color', color, areaOf(rect) * 4);
  const pixels = new Uint32Array(areaOf(rect));
  const runs: number[] = [];
  let count = 0;
  for (let row = 0, pixel = 0; row < rect.height; row++) {
    for (let column = 0; column < rect.width; column++, pixel++) {
      if (!covers(pixel)) continue;
      if (column > 0 && count > 0 && pixels[count - 1] === pixel - 1) runs[runs.length - 1]++;
      else runs.push(rect.y + row, rect.x + column, 1);
      pixels[count++] = pixel;
    }
  }
  return { runs: Uint32Array.from(runs), pixels: pixels.subarray(0, count) };
}

function packColors16(image: ColorImage, pixels: Uint32Array): Uint16Array {
  const color = new Uint16Array(pixels.length * 4);
  const scale = COMPONENT_MAX / componentMax(image);
  for (let i = 0; i < color.length; i++) {
    color[i] = clamp(image.color[pixels[i >> 2] * 4 + (i & 3)] * scale, 0, COMPONENT_MAX) + 0.5;
  }
  return color;
}
