import { createCanvas, pasteTiles } from '../../image/canvas.ts';

/** The picture of a frame that the coordinator has delivered. */
export const joinTiles = (drawn) => pasteTiles(createCanvas(drawn), drawn);
