// The package has no types of its own.
declare module 'tga-js' {
  export default class TgaLoader {
    header: { width: number; height: number; pixelDepth: number };
    imageData: Uint8Array;
    load(bytes: Uint8Array): void;
    getImageData<Image extends { data: Uint8Array }>(into: Image): Image;
  }
}
