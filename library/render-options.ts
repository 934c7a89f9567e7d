// What a program may ask of one frame, and of a film.
import type { Matrix } from '../common/geometry.ts';
import type { Camera } from '../common/view.ts';
import type { ViewOptions } from './view.ts';

export interface RenderOptions extends ViewOptions {
  /** On a cluster launched with `fps`, lets this frame give up detail to be on time. */
  moving?: boolean;
  /** Leaves out the config's DFR equalizers, which would lower the resolution. */
  fullResolution?: boolean;
  /** Where a tracker has the observer's head: a 4 × 4 matrix, by columns, in the space of the config's walls. */
  head?: Matrix;
  /** Gives each worker's share a colour of its own. */
  tint?: boolean;
  /** Keeps the tile of every draw, in the frame's `tiles`. */
  keepTiles?: boolean;
  /** Runs one task at a time in the whole cluster, to time each as if its worker had a device to itself. */
  alone?: boolean;
  /** Draws on only the first so many workers, to measure scaling. */
  workers?: number;
  /** A picture with more pixels is drawn in pieces. Default: 2²³, or less with over two samples. */
  piecePixels?: number;
  signal?: AbortSignal;
}

export interface FilmOptions extends Omit<RenderOptions, 'frame' | 'moving' | 'camera'> {
  /** Default: as many as the scene's sequences and camera path have, or 1. */
  count?: number;
  camera?: Partial<Camera> | ((index: number) => Partial<Camera>);
  /** Leaves out the frames for which it is true. */
  skip?: (index: number) => boolean;
}
