// Runs the tasks of a plan that need no GPU. `inputs` are the tiles of a task's inputs, in turn, cropped or not.
import type { AnaglyphTask, AverageTask, BlendTask, DrawTask, MergeTask, PickHit } from '../common/plan.ts';
import type { PresentTask, ProbeTask, ResizeTask, SpreadTask, Task } from '../common/plan.ts';
import { unproject } from '../common/view.ts';
import { anaglyph } from './anaglyph.ts';
import { average, blend, toFinalTile } from './blend.ts';
import { allocateFresh, type Allocate } from './buffer-pool.ts';
import { crop } from './crop.ts';
import { mergeLayered, requireDepth } from './layers.ts';
import { mergeOpaque } from './merge.ts';
import { selectPlanes } from './planes.ts';
import { resize, spread } from './resample.ts';
import type { FinalTile, OpaqueTile, Tile } from './tile.ts';

export type CompositeTask = MergeTask | BlendTask | SpreadTask | ResizeTask | AverageTask | AnaglyphTask;

/** The result may share memory with an input. */
export function composite(task: CompositeTask, inputs: readonly Tile[], allocate = allocateFresh): Tile {
  const tiles = cropInputs(task, inputs, allocate);
  switch (task.kind) {
    case 'merge':
      return tiles.every((tile) => tile.kind === 'opaque')
        ? mergeOpaque(tiles, task.rect, allocate, task.planes)
        : mergeLayered(tiles.map(requireDepth), task.rect, allocate);
    case 'blend':
      return blend(tiles, task.rect, allocate);
    case 'spread':
      return spread(tiles[0], task.offset, task.stride, task.rect, allocate);
    case 'resize':
      return resize(tiles[0], task.from, task.to, task.rect, allocate);
    case 'average':
      return average(tiles, task.weights, task.rect, allocate);
    case 'anaglyph':
      return anaglyph(tiles, task.masks, task.background, task.rect, allocate);
  }
}

export const present = (task: PresentTask, inputs: readonly Tile[], allocate = allocateFresh): FinalTile =>
  toFinalTile(cropInputs(task, inputs, allocate), task.rect, task.background, allocate);

/** The opaque depth that hides a draw's fragments, if the draw has inputs. */
export function mergeOccluder(task: DrawTask, inputs: readonly Tile[], allocate: Allocate): OpaqueTile | undefined {
  const depths = inputs.map((tile) => selectPlanes(tile, 'depth'));
  const tiles = cropInputs(task, depths, allocate);
  if (!tiles.every((tile) => tile.kind === 'opaque'))
    throw new Error('Only opaque tiles can hide the fragments of a draw.');
  return tiles.length > 0 ? mergeOpaque(tiles, task.rect, allocate, 'depth') : undefined;
}

export function probe(task: ProbeTask, inputs: readonly Tile[]): PickHit | undefined {
  const [nearest] = cropInputs(task, inputs, allocateFresh)
    .map((tile) => crop(requireDepth(tile), task.rect))
    .filter(({ runs }) => runs.length > 0)
    .toSorted((a, b) => a.depth[0] - b.depth[0] || a.place[0] - b.place[0]);
  if (!nearest) return undefined;
  const [row, column] = nearest.runs;
  return { place: nearest.place[0], point: unproject(task.view, column + 0.5, row + 0.5, nearest.depth[0]) };
}

const cropInputs = (task: Task, inputs: readonly Tile[], allocate: Allocate): Tile[] =>
  inputs.map((tile, index) => crop(tile, task.inputs[index].rect, allocate));
