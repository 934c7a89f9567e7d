/**
 * The layout of a brick. Brick b on an axis has the cells between samples b × BRICK_CELLS and (b + 1) × BRICK_CELLS.
 *
 * It opens with two floats for each of its blocks, x fastest: the least and the greatest finite sample at the corners
 * of the block's cells, or Infinity and -Infinity if there is none. Then come BRICK_SIDE³ samples, x fastest, from
 * one before its first to one past its last, so that gradients need no neighbour. Past the volume's edge they repeat
 * the edge. NaN is kept, and is empty space.
 */
export const BRICK_CELLS = 32;
export const BRICK_SIDE = BRICK_CELLS + 3;
export const BLOCK_CELLS = 8;
export const BRICK_BLOCKS = (BRICK_CELLS / BLOCK_CELLS) ** 3;
export const BRICK_HEADER_BYTES = BRICK_BLOCKS * 8;

export const countBricksAlong = (samples: number): number => Math.ceil(Math.max(samples - 1, 1) / BRICK_CELLS);
