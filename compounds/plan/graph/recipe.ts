// A recipe says how a tile is made from others. The symbolic run makes recipes freely, and the task graph takes
// those that a picture needs. A recipe is never changed once made.
import type { Rect } from '../../../common/geometry.ts';
import type { Pair } from '../../config/model.ts';
import type { ActiveCompound } from '../active-compounds.ts';
import type { DrawSpec } from '../draw-specs.ts';
import type { KdNode } from '../kd-tree.ts';

/** The part of a task that is the same in every frame. `common/plan.ts` describes each kind. */
export type TileOperation =
  /** Without a node of the k-d tree, it draws in all of space. */
  | { kind: 'draw'; spec: DrawSpec; kdNode?: KdNode }
  | { kind: 'merge' }
  | { kind: 'blend' }
  | { kind: 'spread'; offset: Pair; stride: Pair }
  | { kind: 'resize'; from: Rect; to: Rect }
  | { kind: 'average'; weights: number[] }
  | { kind: 'anaglyph'; masks: number[] }
  | { kind: 'present'; picture: number };

/** Who makes a tile, and the most pixels that it can have. */
export interface TaskPlacement {
  worker: number;
  channel: string;
  rect: Rect;
  /** The compound that it is made for, if that is a single one. */
  compound?: ActiveCompound;
}

export interface TileRecipe extends TaskPlacement {
  operation: TileOperation;
  inputs: RecipeInput[];
}

export interface RecipeInput {
  from: TileRecipe;
  rect: Rect;
  /** For a blend: the part of space that the tile shows. Each frame sorts the inputs by it; those with none go behind. */
  kdNode?: KdNode;
}

export function createRecipe(operation: TileOperation, placement: TaskPlacement, inputs: RecipeInput[]): TileRecipe {
  const { worker, channel, rect, compound } = placement;
  return { operation, worker, channel, rect, compound, inputs };
}

/** Unique among a frame's channels. It tells people, and a worker's renderer, which draws belong together. */
export function channelName({ node: { channel }, pass: { screen, eye } }: ActiveCompound, screenCount: number): string {
  const source = screenCount > 1 ? `${channel?.name} for ${screen.name}` : `${channel?.name}`;
  const name = channel === screen.destination ? screen.name : source;
  return screen.eyes.length > 1 ? `${name} (${eye})` : name;
}
