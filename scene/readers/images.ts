// Texture files as a sink takes them: in a format that sharp decodes, with any alpha in the same image.
import type { Sharp } from 'sharp';
import { InputError, messageOf } from '../../common/errors.ts';
import { readWholeFile } from './side-files.ts';

const OLD_FORMATS = /\.(tga|bmp)$/i;
const TGA_PIXELS_MAX = 1 << 28;

/** Older exporters favour TGA and BMP, which sharp does not read. */
async function openImage(path: string, bytes: Buffer): Promise<Sharp> {
  const { default: sharp } = await import('sharp');
  const fromPixels = ({ data, width, height }: { data: Uint8Array; width: number; height: number }) =>
    sharp(data, { raw: { width, height, channels: 4 } });
  if (!OLD_FORMATS.test(path)) return sharp(bytes);
  if (/bmp$/i.test(path)) {
    // The decoder leaves alpha at zero in files that have none.
    const image = (await import('bmp-ts')).decode(bytes, { toRGBA: true });
    for (let at = 3; at < image.data.length; at += 4) image.data[at] = 255;
    return fromPixels(image);
  }
  if (bytes.readUInt16LE(12) * bytes.readUInt16LE(14) > TGA_PIXELS_MAX) throw new Error('it has too many pixels');
  const { decodeTga } = await import('@lunapaint/tga-codec');
  return fromPixels((await decodeTga(new Uint8Array(bytes), { detectAmbiguousAlphaChannel: true })).image);
}

async function withImage<T>(path: string, use: (image: Sharp) => Promise<T>): Promise<T> {
  const bytes = readWholeFile(path);
  try {
    return await use(await openImage(path, bytes));
  } catch (error) {
    throw new InputError(`${path}: the image cannot be decoded: ${messageOf(error).split('\n')[0]}`);
  }
}

const asPng = (image: Sharp): Promise<Buffer> => image.png({ compressionLevel: 0 }).toBuffer();

export const readImage = async (path: string): Promise<Uint8Array> =>
  OLD_FORMATS.test(path) ? withImage(path, asPng) : readWholeFile(path);

/** The colours of one image, or white, with the alpha of another, or its brightness if it has no alpha. */
export async function readMaskedImage(path: string | undefined, maskPath: string): Promise<Uint8Array> {
  const { data, info } = await withImage(path ?? maskPath, (image) =>
    image.toColourspace('srgb').ensureAlpha().raw().toBuffer({ resolveWithObject: true }),
  );
  const { width, height } = info;
  const mask = await withImage(maskPath, (image) =>
    image.resize(width, height, { fit: 'fill' }).toColourspace('srgb').ensureAlpha().raw().toBuffer(),
  );
  const channel = mask.some((value, at) => at % 4 === 3 && value < 255) ? 3 : 1;
  if (path === undefined) data.fill(255);
  for (let at = 0; at < data.length; at += 4) data[at + 3] = mask[at + channel];
  return asPng((await import('sharp')).default(data, { raw: { width, height, channels: 4 } }));
}
