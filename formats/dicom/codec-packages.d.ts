// These packages come without types.

/** The interface that the WebAssembly builds of CharLS and OpenJPEG share. */
interface CornerstoneDecoder {
  getEncodedBuffer(bytes: number): Uint8Array;
  decode(): void;
  getDecodedBuffer(): Uint8Array;
  delete(): void;
}

declare module '@cornerstonejs/codec-charls/decodewasmjs' {
  export default function load(options: object): Promise<{ JpegLSDecoder: new () => CornerstoneDecoder }>;
}

declare module '@cornerstonejs/codec-openjpeg/decodewasmjs' {
  export default function load(options: object): Promise<{ J2KDecoder: new () => CornerstoneDecoder }>;
}

declare module 'jpeg-lossless-decoder-js' {
  export class Decoder {
    decompress(buffer: ArrayBuffer, offset: number, length: number): ArrayBuffer;
  }
}
