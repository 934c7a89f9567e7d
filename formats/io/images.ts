// Texture files as a sink takes them: in a format that sharp decodes, with any alpha in the same image.
import type { Sharp } from 'sharp';
import { InputError, messageOf } from '../../common/errors.ts';
import { readWholeFile } from './side-files.ts';

const OLD_FORMATS = /\.(tga|bmp)$/i;
const TGA_PIXELS_MAX = 1 << 28;

interface Pixels {
  data: Uint8Array;
  width: number;
  height: number;
}

async function decodeTga(bytes: Buffer): Promise<Pixels> {
  if (bytes.readUInt16LE(12) * bytes.readUInt16LE(14) > TGA_PIXELS_MAX) throw new Error('it has too many pixels');
  const loader = new (await import('tga-js')).default();
  loader.load(bytes);
  const { width, height, pixelDepth } = loader.header;
  if (loader.imageData.length < (width * height * pixelDepth) / 8) throw new Error('it is cut off');
  return loader.getImageData({ data: new Uint8Array(4 * width * height), width, height });
}

const decodeBmp = async (bytes: Buffer): Promise<Pixels> => (await import('bmp-ts')).decode(bytes, { toRGBA: true });

/** Older exporters favour TGA and BMP, which sharp does not read. In both, an alpha of zero throughout is no alpha. */
async function openImage(path: string, bytes: Buffer): Promise<Sharp> {
  const { default: sharp } = await import('sharp');
  if (!OLD_FORMATS.test(path)) return sharp(bytes);
  const { data, width, height } = await (/bmp$/i.test(path) ? decodeBmp : decodeTga)(bytes);
  const hasAlpha = data.some((value, at) => at % 4 === 3 && value > 0);
  if (!hasAlpha) for (let at = 3; at < data.length; at += 4) data[at] = 255;
  return sharp(data, { raw: { width, height, channels: 4 } });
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
