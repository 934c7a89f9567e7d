// The file formats that pictures are written in.
import { extname } from 'node:path';
import { InputError } from '../common/errors.ts';
import type { Raster } from './raster.ts';
import { createXmp } from './label.ts';

/** `sideMax` is the most pixels a side that the format can hold, and `options` are those of sharp's encoder. */
const PICTURE_FORMATS = {
  png: { extensions: ['.png'], sideMax: Infinity, options: { compressionLevel: 3 } },
  jpeg: {
    extensions: ['.jpg', '.jpeg'],
    sideMax: 65500,
    options: { quality: 92, chromaSubsampling: '4:4:4', optimiseCoding: false },
  },
  webp: { extensions: ['.webp'], sideMax: 16383, options: { lossless: true, effort: 1 } },
  tiff: { extensions: ['.tif', '.tiff'], sideMax: Infinity, options: { compression: 'deflate' } },
} as const;

export type PictureFormat = keyof typeof PICTURE_FORMATS;

/** The format that a file's name asks for: PNG if it has no extension. It throws if that cannot hold the picture. */
export function choosePictureFormat(path: string, size: readonly number[] = []): PictureFormat {
  const extension = extname(path).toLowerCase() || '.png';
  const formats = Object.entries(PICTURE_FORMATS);
  const [name, format] = formats.find(([, { extensions }]) => extensions.some((known) => known === extension)) ?? [];
  if (!format) {
    const known = formats.flatMap(([, { extensions }]) => extensions).join(' ');
    throw new InputError(`${path}: this format is not written. These are: ${known}, and for films .mp4 .webm`);
  }
  if (Math.max(...size) > format.sideMax)
    throw new InputError(`${path}: this format holds at most ${format.sideMax} pixels a side; use PNG`);
  return name as PictureFormat;
}

interface Encoding {
  /** Leaves out the alpha channel. */
  opaque: boolean;
  label?: string;
}

export async function encodePicture(
  { pixels, width, height }: Raster,
  format: PictureFormat,
  { opaque, label }: Encoding,
): Promise<Buffer> {
  const { default: sharp } = await import('sharp');
  const image = sharp(pixels, { raw: { width, height, channels: 4 }, limitInputPixels: false });
  if (opaque) image.removeAlpha();
  return image.withXmp(createXmp(label)).toFormat(format, PICTURE_FORMATS[format].options).toBuffer();
}
