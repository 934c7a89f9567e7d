import type { Vec3 } from '../common/geometry.ts';

/**
 * A share of a data set that can be read without the others, on any host: a file of a `.pvtu`, a block or a rank.
 * The files alone decide the pieces, never the cluster, so the picture does not depend on who reads them.
 */
export interface Piece {
  /** The absolute path of every large file that reading it opens. A worker must see the same ones. */
  files: string[];
  /** How much of those files it takes, if not all. */
  bytes?: number;
  /** Plain JSON for the format's own use: which piece this is, and what the data set's header says about it. */
  select?: unknown;
  /** Whether it may have solid cells that touch those of another piece or grid. */
  solid?: boolean;
  /** Set if it is a box of the samples of one volume, and is read as a volume of its own. */
  isSubvolume?: boolean;
  /** The size of a volume whose reader can seek to any `ReadOptions.slices`. */
  dims?: Vec3;
}
