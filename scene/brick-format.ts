/**
 * The layout of a brick. Brick b on an axis has the cells between samples b × BRICK_CELLS and (b + 1) × BRICK_CELLS.
 *
 * It opens with two floats for each of its blocks of BLOCK_CELLS³ cells, x fastest: the least and the greatest finite
 * stored value at the corners of the block's cells, or Infinity and -Infinity if there is none. Rays skip the blocks
 * that a transfer function leaves clear. Then come BRICK_SIDE³ samples, x fastest: the brick's own, and an apron of one
 * more on every side, so that gradients need no other brick. Past the volume's edge they repeat the edge. NaN is empty
 * space.
 */
export const BRICK_CELLS = 32;
export const BRICK_SIDE = BRICK_CELLS + 3;
export const BLOCK_CELLS = 8;
export const BRICK_BLOCKS = (BRICK_CELLS / BLOCK_CELLS) ** 3;
export const BRICK_HEADER_BYTES = BRICK_BLOCKS * 8;

export const countBricksAlong = (samples: number): number => Math.ceil(Math.max(samples - 1, 1) / BRICK_CELLS);

export const SAMPLE_ARRAYS = { uint8: Uint8Array, int16: Int16Array, uint16: Uint16Array, float32: Float32Array };
export type SampleType = keyof typeof SAMPLE_ARRAYS;
