import { InputError, messageOf } from '../../common/errors.ts';
import type { Texture, Wrap } from '../asset.ts';
import type { Spool } from './scratch.ts';
import type { BuildContext } from './context.ts';

/** Larger images are scaled down to this. */
const SIDE_MAX = 8192;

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

async function decode({ image }: SpooledTexture): Promise<Image> {
  const { default: sharp } = await import('sharp');
  const { data, info } = await sharp(image.read(0, new Uint8Array(image.bytes)), { failOn: 'error' })
    .resize(SIDE_MAX, SIDE_MAX, { fit: 'inside', withoutEnlargement: true })
    .toColourspace('srgb')
    .ensureAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { pixels: data, width: info.width, height: info.height };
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

/** Writes an image's mipmaps. */
export async function buildTexture(
  spooled: SpooledTexture,
  context: BuildContext,
): Promise<[Texture, hasAlpha: boolean]> {
  const full = await decode(spooled).catch((error: unknown) => {
    const reason = messageOf(error).split('\n')[0];
    throw new InputError(`${spooled.name}: the texture cannot be decoded (${reason}); save it as PNG or JPEG`);
  });
  const levels = [context.write(full.pixels)];
  for (let image = full; image.width * image.height > 1;) levels.push(context.write((image = halve(image)).pixels));
  return [{ width: full.width, height: full.height, wrap: spooled.wrap, levels }, hasAlpha(full.pixels)];
}
