// Prepares texture images for a sink, which takes what sharp can decode, with any alpha in the same image.
import type { Sharp } from 'sharp';
import { InputError, messageOf } from '../../common/errors.ts';
import { readWholeFile } from './side-files.ts';

const TGA_OR_BMP = /\.(tga|bmp)$/i;
/** 16,384 pixels square, which is just over sharp's own limit. */
const PIXELS_MAX = 1 << 28;
const SHARP_OPTIONS = { limitInputPixels: PIXELS_MAX };

interface Pixels {
  data: Uint8Array;
  width: number;
  height: number;
}

async function decodeTga(bytes: Buffer): Promise<Pixels> {
  if (bytes.readUInt16LE(12) * bytes.readUInt16LE(14) > PIXELS_MAX) throw new Error('it has too many pixels');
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
  if (!TGA_OR_BMP.test(path)) return sharp(bytes, SHARP_OPTIONS);
  const { data, width, height } = await (/bmp$/i.test(path) ? decodeBmp : decodeTga)(bytes);
  const hasAlpha = data.some((value, at) => at % 4 === 3 && value > 0);
  if (!hasAlpha) for (let at = 3; at < data.length; at += 4) data[at] = 255;
  return sharp(data, { ...SHARP_OPTIONS, raw: { width, height, channels: 4 } });
}

async function withImage<T>(path: string, use: (image: Sharp) => Promise<T>): Promise<T> {
  const bytes = readWholeFile(path);
  try {
    return await use(await openImage(path, bytes));
  } catch (error) {
    throw new InputError(`${path}: the image cannot be decoded: ${messageOf(error).split('\n')[0]}`);
  }
}

const encodePng = (image: Sharp): Promise<Buffer> => image.png({ compressionLevel: 0 }).toBuffer();

export const readImage = async (path: string): Promise<Uint8Array> =>
  TGA_OR_BMP.test(path) ? withImage(path, encodePng) : readWholeFile(path);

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
  return encodePng((await import('sharp')).default(data, { ...SHARP_OPTIONS, raw: { width, height, channels: 4 } }));
}

/** The same pixel values with no ICC profile. An image that cannot be decoded is left for the sink to refuse. */
export async function removeColorProfile(bytes: Uint8Array): Promise<Uint8Array> {
  const { default: sharp } = await import('sharp');
  try {
    const image = sharp(bytes, { ...SHARP_OPTIONS, ignoreIcc: true });
    return (await image.metadata()).hasProfile ? await encodePng(image) : bytes;
  } catch {
    return bytes;
  }
}
