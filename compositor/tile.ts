// The pixel layout, in memory and on the wire. A tile is a run-length encoded sparse image: it holds only its covered
// pixels, and is never changed once made.
import type { Rect } from '../common/geometry.ts';

interface Coverage {
  rect: Rect;
  /**
   * Three numbers a run of covered pixels: row, first column and length, on the grid that `rect` lies in.
   * Runs are sorted by row and then column, do not overlap and stay in `rect`. The planes hold their pixels in turn.
   */
  runs: Uint32Array;
}

/** The nearest opaque surface of each pixel. Surfaces are ordered by (depth, place, colour), the least in front. */
export interface OpaqueTile extends Coverage {
  kind: 'opaque';
  /** One word a pixel, with bytes red, green, blue and 255. Empty in a tile that was cut down to its depth. */
  color: Uint32Array;
  /** Positive distance along the view's forward axis. It and `place` are empty in a tile cut down to its colours. */
  depth: Float32Array;
  /** The surface's number in scene order, which breaks ties in depth. */
  place: Uint32Array;
}

/** Everything in one convex part of space, already blended. */
export interface FlatTile extends Coverage {
  kind: 'flat';
  /** Four numbers a pixel: premultiplied red, green, blue and alpha, from 0 to 65535. */
  color: Uint16Array;
}

/** Any number of surfaces a pixel, front to back in the order of an opaque tile. */
export interface LayeredTile extends Coverage {
  kind: 'layered';
  /** How many layers each covered pixel has; at least 1. */
  counts: Uint32Array;
  /** Four numbers a layer, as in a flat tile. */
  color: Uint16Array;
  depth: Float32Array;
  place: Uint32Array;
}

/** Finished pixels, wherever a tile had something to show. The rest of its rectangle is background. */
export interface FinalTile extends Coverage {
  /** One word a pixel, with bytes red, green, blue and straight alpha. */
  color: Uint32Array;
}

export type Tile = OpaqueTile | FlatTile | LayeredTile;
