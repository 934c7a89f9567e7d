// Decoders of compressed DICOM pixels. Each gives one frame's pixels as little-endian bytes, or throws.
import type { PixelLayout } from './slices.ts';

export type PixelDecoder = (encoded: Buffer, layout: PixelLayout) => Promise<Uint8Array>;

const RLE_HEADER_BYTES = 64;
/** A run of two bytes expands to at most 128. */
const RLE_RATIO_MAX = 64;
/** Emscripten turns the object of options into its module, so each needs a new one. */
const quiet = () => ({ print() {}, printErr() {} });

/** Each byte of a pixel, the most significant first, has a segment of its own in the PackBits encoding. */
const decodeRle: PixelDecoder = async (encoded, { rows, columns, bitsAllocated }) => {
  const [pixels, size] = [rows * columns, bitsAllocated / 8];
  if (encoded.readUInt32LE(0) !== size || pixels * size > encoded.length * RLE_RATIO_MAX) throw new RangeError();
  const bytes = new Uint8Array(pixels * size);
  for (let segment = 0; segment < size; segment++) {
    let at = Math.max(encoded.readUInt32LE(4 + 4 * segment), RLE_HEADER_BYTES);
    for (let to = size - 1 - segment; to < bytes.length;) {
      const code = encoded.readInt8(at++);
      if (code === -128) continue;
      for (let left = Math.abs(code) + 1; left > 0; left--, to += size)
        bytes[to] = encoded.readUInt8(code < 0 ? at : at++);
      if (code < 0) at++;
    }
  }
  return bytes;
};

/** Checks a JPEG or JPEG-LS stream before a decoder sets memory aside for it: its size, and that it has an end. */
function checkJpeg(encoded: Buffer, { rows, columns }: PixelLayout): void {
  const isFrameHeader = (marker: number) => [0xffc0, 0xffc1, 0xffc3, 0xfff7].includes(marker);
  let at = 2;
  while (!isFrameHeader(encoded.readUInt16BE(at))) at += 2 + encoded.readUInt16BE(at + 2);
  const isRightSize = encoded.readUInt16BE(at + 5) === rows && encoded.readUInt16BE(at + 7) === columns;
  if (!isRightSize || encoded[at + 9] !== 1 || !encoded.includes('\xff\xd9', at, 'latin1')) throw new RangeError();
}

function checkJpeg2000(encoded: Buffer, { rows, columns }: PixelLayout): void {
  const at = encoded.indexOf('\xff\x4f\xff\x51', 0, 'latin1');
  const [right, bottom, left, top] = [8, 12, 16, 20].map((offset) => encoded.readUInt32BE(at + offset));
  const isRightSize = right - left === columns && bottom - top === rows && encoded.readUInt16BE(at + 40) === 1;
  if (at < 0 || !isRightSize || !encoded.includes('\xff\xd9', at, 'latin1')) throw new RangeError();
}

function runDecoder(decoder: CornerstoneDecoder, encoded: Buffer): Uint8Array {
  decoder.getEncodedBuffer(encoded.length).set(encoded);
  decoder.decode();
  const bytes = new Uint8Array(decoder.getDecodedBuffer());
  decoder.delete();
  return bytes;
}

async function loadJpegLs(): Promise<PixelDecoder> {
  const charLs = await (await import('@cornerstonejs/codec-charls/decodewasmjs')).default(quiet());
  return async (encoded, layout) => {
    checkJpeg(encoded, layout);
    return runDecoder(new charLs.JpegLSDecoder(), encoded);
  };
}

async function loadJpeg2000(): Promise<PixelDecoder> {
  const openJpeg = await (await import('@cornerstonejs/codec-openjpeg/decodewasmjs')).default(quiet());
  return async (encoded, layout) => {
    checkJpeg2000(encoded, layout);
    return runDecoder(new openJpeg.J2KDecoder(), encoded);
  };
}

async function loadLosslessJpeg(): Promise<PixelDecoder> {
  const { Decoder } = await import('jpeg-lossless-decoder-js');
  return async (encoded, layout) => {
    checkJpeg(encoded, layout);
    return new Uint8Array(new Decoder().decompress(new Uint8Array(encoded).buffer, 0, encoded.length));
  };
}

async function loadBaselineJpeg(): Promise<PixelDecoder> {
  const { default: sharp } = await import('sharp');
  return async (encoded, layout) => {
    checkJpeg(encoded, layout);
    return sharp(encoded, { ignoreIcc: true }).toColourspace('b-w').raw().toBuffer();
  };
}

/** By transfer syntax. A library is loaded only when a file needs it. */
export const CODECS = new Map<string, () => Promise<PixelDecoder>>([
  ['1.2.840.10008.1.2.5', async () => decodeRle],
  ['1.2.840.10008.1.2.4.50', loadBaselineJpeg],
  ['1.2.840.10008.1.2.4.57', loadLosslessJpeg],
  ['1.2.840.10008.1.2.4.70', loadLosslessJpeg],
  ['1.2.840.10008.1.2.4.80', loadJpegLs],
  ['1.2.840.10008.1.2.4.81', loadJpegLs],
  ['1.2.840.10008.1.2.4.90', loadJpeg2000],
  ['1.2.840.10008.1.2.4.91', loadJpeg2000],
]);
