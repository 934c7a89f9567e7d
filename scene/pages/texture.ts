import { InputError, messageOf } from '../../common/errors.ts';
import type { BlobRef, Texture, Wrap } from '../asset.ts';
import { levelSize, TEXTURE_TILE_SIDE } from '../texture-format.ts';
import type { Spool } from './scratch.ts';
import type { BuildContext } from './context.ts';

const TEXELS_MAX = 2 ** 30;
/** A larger image is decoded in bands, so that only its first mipmap has to fit in memory. */
const BAND_TEXELS = 2 ** 26;

export interface SpooledTexture {
  name: string;
  image: Spool;
  wrap: [Wrap, Wrap];
}

interface Image {
  pixels: Uint8Array;
  width: number;
  height: number;
}

/** Yields the image from top to bottom. Every band but the last is a whole number of tiles high. */
async function* decodeInBands(encoded: Uint8Array): AsyncGenerator<Image & { fullHeight: number }> {
  const { default: sharp } = await import('sharp');
  const open = () => sharp(encoded, { failOn: 'error', limitInputPixels: TEXELS_MAX, sequentialRead: true });
  const { width, height: fullHeight } = await open().metadata();
  const bandRows = Math.ceil(BAND_TEXELS / width / TEXTURE_TILE_SIDE) * TEXTURE_TILE_SIDE;
  for (let top = 0, height; top < fullHeight; top += height) {
    // A lone last row could not be halved by itself.
    height = fullHeight - top <= bandRows + 1 ? fullHeight - top : bandRows;
    const band = open().extract({ left: 0, top, width, height });
    yield { pixels: await band.toColourspace('srgb').ensureAlpha().raw().toBuffer(), width, height, fullHeight };
  }
}

/**
 * The next mipmap, by a box filter. Colours are weighted by alpha, so that those of transparent texels do not bleed.
 * Unlike in sharp's resizing the weight is never quite 0, because an opaque material ignores alpha and shows them.
 */
function halve(image: Image): Image {
  const [width, height] = [Math.max(1, image.width >> 1), Math.max(1, image.height >> 1)];
  const [source, pixels] = [image.pixels, new Uint8Array(4 * width * height)];
  for (let y = 0, to = 0; y < height; y++) {
    const bottom = y === height - 1 ? image.height : 2 * y + 2;
    for (let x = 0; x < width; x++, to += 4) {
      const right = x === width - 1 ? image.width : 2 * x + 2;
      let [red, green, blue, weights, count] = [0, 0, 0, 0, 0];
      for (let row = 2 * y; row < bottom; row++) {
        for (let at = 4 * (row * image.width + 2 * x); at < 4 * (row * image.width + right); at += 4, count++) {
          const weight = source[at + 3] + 1;
          red += source[at] * weight;
          green += source[at + 1] * weight;
          blue += source[at + 2] * weight;
          weights += weight;
        }
      }
      pixels[to] = red / weights + 0.5;
      pixels[to + 1] = green / weights + 0.5;
      pixels[to + 2] = blue / weights + 0.5;
      pixels[to + 3] = weights / count - 0.5;
    }
  }
  return { pixels, width, height };
}

function hasAlpha(colors: Uint8Array): boolean {
  for (let at = 3; at < colors.length; at += 4) if (colors[at] !== 255) return true;
  return false;
}

function writeTiles({ pixels, width, height }: Image, context: BuildContext): BlobRef[] {
  const tiles: BlobRef[] = [];
  for (let top = 0; top < height; top += TEXTURE_TILE_SIDE) {
    for (let left = 0; left < width; left += TEXTURE_TILE_SIDE) {
      const [columns, rows] = [Math.min(width - left, TEXTURE_TILE_SIDE), Math.min(height - top, TEXTURE_TILE_SIDE)];
      const tile = new Uint8Array(16 * Math.ceil((columns * rows) / 4));
      for (let row = 0; row < rows; row++) {
        const start = 4 * ((top + row) * width + left);
        tile.set(pixels.subarray(start, start + 4 * columns), 4 * row * columns);
      }
      tiles.push(context.write(tile));
    }
  }
  return tiles;
}

/** Writes the tiles of an image's mipmaps. */
export async function buildTexture(
  { name, image, wrap }: SpooledTexture,
  context: BuildContext,
): Promise<[Texture, hasAlpha: boolean]> {
  const texture: Texture = { width: 0, height: 0, wrap, levels: [[]] };
  const bands = decodeInBands(image.read(0, new Uint8Array(image.bytes)));
  const nextBand = () =>
    bands.next().catch((error: unknown) => {
      const reason = messageOf(error).split('\n')[0];
      throw new InputError(`${name}: the texture cannot be decoded (${reason}); save it as PNG or JPEG`);
    });
  const halves: Uint8Array[] = [];
  let isSeeThrough = false;
  for (let next = await nextBand(); !next.done; next = await nextBand()) {
    const band = next.value;
    [texture.width, texture.height] = [band.width, band.fullHeight];
    texture.levels[0] = texture.levels[0].concat(writeTiles(band, context));
    isSeeThrough ||= hasAlpha(band.pixels);
    halves.push(halve(band).pixels);
  }
  const [width, height] = levelSize(texture, 1);
  let level: Image = { pixels: Buffer.concat(halves.splice(0)), width, height };
  for (let side = Math.max(texture.width, texture.height); side > 1; side >>= 1, level = halve(level)) {
    texture.levels.push(writeTiles(level, context));
  }
  return [texture, isSeeThrough];
}
