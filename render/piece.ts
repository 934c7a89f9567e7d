// What there is to draw in one rectangle of a task.
import {
  areaOf,
  intersectBoxes,
  intersectRects,
  isEmptyBox,
  transformBox,
  uniteBoxes,
  uniteRects,
  type Rect,
} from '../common/geometry.ts';
import { screenBounds } from '../common/view.ts';
import { drawnVolumeBox } from '../scene/volume-layout.ts';
import type { DrawJob } from './contract.ts';
import { Eye } from './eye.ts';
import { frameOf, type Frame } from './frame.ts';
import { isClipped, selectPages, type Selection } from './surfaces/select.ts';
import { selectBricks, type BrickCandidate } from './volumes/select.ts';

export interface Piece extends Selection {
  /** Its rectangle is narrowed to what the content may cover, and may have no area. */
  frame: Frame;
  bricks: BrickCandidate[];
}

export function pieceOf(job: DrawJob, rect: Rect): Piece {
  const eye = new Eye(job.task.view);
  const within = isClipped(job) ? intersectRects(rect, footprintOfBox(job)) : rect;
  const selection = selectPages(job, eye, within);
  const bricks = selectBricks(job, eye, within);
  const rects = [...selection.opaque, ...selection.transparent, ...bricks].map((candidate) => candidate.rect);
  return { ...selection, bricks, frame: frameOf(job, eye, rects.reduce(uniteRects, { ...rect, width: 0, height: 0 })) };
}

/** Pages and bricks reach out of the box, but nothing is drawn there. */
function footprintOfBox({ task: { box, view, rect }, stage }: DrawJob): Rect {
  const contents = [
    ...stage.surfaces.map(({ matrix, part }) => transformBox(matrix, part.bounds)),
    ...stage.volumes.map(({ matrix, asset }) => transformBox(matrix, drawnVolumeBox(asset))),
  ];
  const hasMarks = stage.surfaces.some(({ part }) => part.primitive !== 'triangles');
  if (hasMarks || contents.length === 0 || areaOf(rect) === 0) return rect;
  const filled = intersectBoxes(box, contents.reduce(uniteBoxes));
  // Rounding may put a fragment in a box that the content only just misses.
  return isEmptyBox(filled) ? rect : screenBounds(view, filled, 2);
}
