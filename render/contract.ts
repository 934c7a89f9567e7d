import type { DrawTask } from '../common/plan.ts';
import type { Vec3 } from '../common/geometry.ts';
import type { Allocate } from '../compositor/buffer-pool.ts';
import type { OpaqueTile, Tile } from '../compositor/tile.ts';
import type { RenderList } from '../scene/render-list.ts';

export interface DrawJob {
  task: DrawTask;
  renderList: RenderList;
  /** The error in picture pixels that a level of detail may have; 0 is exact. */
  errorPixels: number;
  /** A colour to mix into all that is drawn. */
  tint?: Vec3;
  /** Set for a view from a light: nothing is shaded, and both faces of every triangle count. */
  depthOnly?: boolean;
  /** Pooled memory for the tile's planes. */
  allocate?: Allocate;
  /** To be called once the next call may start, while this draw's tile is still being read back. */
  onSubmitted?: () => void;
}

export interface Drawn {
  tile: Tile;
  /** How much of the call, at its end, went on reading back and packing. */
  readbackMs: number;
  /** How long the GPU itself worked, if the adapter has timestamp queries. */
  gpuMs?: number;
}

/**
 * Draws on one GPU. A call starts only after the one before has finished or has called `onSubmitted`. The buffers of a
 * tile, and those of its occluder, are transferred to another thread once `draw` has resolved.
 */
export interface Renderer {
  /** `occluder` is the task's inputs merged into one tile. */
  draw(job: DrawJob, occluder?: OpaqueTile): Promise<Drawn>;
  /**
   * Starts a transparent draw whose inputs have not arrived, by collecting its fragments. A later `draw` of the very
   * same job object carries on from there, provided that only opaque draws came between; otherwise it starts over.
   */
  collect(job: DrawJob): Promise<void>;
  /**
   * Compiles the shaders that nearly every scene needs, for a worker that has nothing else to do yet. Two workers that
   * take them in opposite orders each find half in the driver's cache.
   */
  warmUp(isReversed: boolean): Promise<void>;
  /** The most triangles held at once, and what has been read into the GPU so far. */
  readonly usage: { trianglesMax: number; pagesRead: number; bricksRead: number };
}
