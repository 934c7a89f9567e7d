import type { DrawTask } from '../common/plan.ts';
import type { Vec3 } from '../common/geometry.ts';
import type { OpaqueTile, Tile } from '../compositor/tile.ts';
import type { RenderList } from '../scene/render-list.ts';

export interface DrawJob {
  task: DrawTask;
  stage: RenderList;
  /** The error in picture pixels that a level of detail may have; 0 is exact. */
  errorPixels: number;
  /** A colour to mix into all that is drawn. */
  tint?: Vec3;
}

export interface Drawn {
  tile: Tile;
  /** How much of the call, at its end, went on reading back and packing. */
  readbackMs: number;
}

/** Draws on one GPU. Calls must not overlap. A tile's arrays have buffers of their own, which may be transferred. */
export interface Renderer {
  /** `occluder` is the task's inputs merged into one tile. */
  draw(job: DrawJob, occluder?: OpaqueTile): Promise<Drawn>;
  /**
   * Starts a transparent draw whose inputs have not arrived, by collecting its fragments. A later `draw` of the very
   * same job object carries on from there, provided that only opaque draws came between; otherwise it starts over.
   */
  collect(job: DrawJob): Promise<void>;
  /** Compiles the shaders that nearly every scene needs, for a worker that has nothing else to do yet. */
  warmUp(): Promise<void>;
  /** The most triangles held at once, and what has been read into the GPU so far. */
  readonly usage: { trianglesMax: number; pagesRead: number; bricksRead: number };
}
