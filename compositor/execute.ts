// Runs the tasks of a plan that need no GPU. `inputs` are the tiles of a task's inputs, in turn, cropped or not.
import type {
  AnaglyphTask,
  AverageTask,
  BlendTask,
  PickHit,
  MergeTask,
  PresentTask,
  ProbeTask,
  ResizeTask,
  SpreadTask,
  Task,
} from '../common/plan.ts';
import { unproject } from '../common/view.ts';
import { anaglyph } from './anaglyph.ts';
import { average, blend, toFinalTile } from './blend.ts';
import { crop } from './crop.ts';
import { mergeLayered, requireDepth } from './layers.ts';
import { mergeOpaque } from './merge.ts';
import { resize, spread } from './resample.ts';
import type { FinalTile, Tile } from './tile.ts';

export type CompositeTask = MergeTask | BlendTask | SpreadTask | ResizeTask | AverageTask | AnaglyphTask;

/** The result may share memory with an input. */
export function composite(task: CompositeTask, inputs: readonly Tile[]): Tile {
  const tiles = partsRead(task, inputs);
  switch (task.kind) {
    case 'merge':
      return tiles.every((tile) => tile.kind === 'opaque')
        ? mergeOpaque(tiles, task.rect)
        : mergeLayered(tiles.map(requireDepth), task.rect);
    case 'blend':
      return blend(tiles, task.rect);
    case 'spread':
      return spread(tiles[0], task.offset, task.stride, task.rect);
    case 'resize':
      return resize(tiles[0], task.from, task.to, task.rect);
    case 'average':
      return average(tiles, task.weights, task.rect);
    case 'anaglyph':
      return anaglyph(tiles, task.masks, task.background, task.rect);
  }
}

export const present = (task: PresentTask, inputs: readonly Tile[]): FinalTile =>
  toFinalTile(partsRead(task, inputs), task.rect, task.background);

export function probe(task: ProbeTask, inputs: readonly Tile[]): PickHit | undefined {
  const [nearest] = partsRead(task, inputs)
    .map((tile) => crop(requireDepth(tile), task.rect))
    .filter(({ runs }) => runs.length > 0)
    .toSorted((a, b) => a.depth[0] - b.depth[0] || a.place[0] - b.place[0]);
  if (!nearest) return undefined;
  const [row, column] = nearest.runs;
  return { place: nearest.place[0], point: unproject(task.view, column + 0.5, row + 0.5, nearest.depth[0]) };
}

const partsRead = (task: Task, inputs: readonly Tile[]): Tile[] =>
  inputs.map((tile, index) => crop(tile, task.inputs[index].rect));
