// The layout of a texture in the cache. Each mipmap level is cut into square tiles, in reading order, so that a GPU
// needs to hold only those that show. A tile is RGBA8 with straight alpha, top row (v = 0) first, padded to a multiple
// of 16 bytes. The tiles at a level's right and bottom edges are smaller.
export const TEXTURE_TILE_SIDE = 128;

/** Each level has half the side of the one before, rounded down, until it is 1x1. */
export const levelSize = ({ width, height }: { width: number; height: number }, level: number): [number, number] => [
  Math.max(1, width >> level),
  Math.max(1, height >> level),
];
