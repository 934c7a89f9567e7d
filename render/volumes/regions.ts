// Cuts space into cells that one pass can march: few enough bricks for the atlas, and few enough steps for a thread.
import { groupBy } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import {
  AXES,
  centreOf,
  infiniteBox,
  intersectBoxes,
  length,
  emptyBox,
  splitBox,
  subtract,
  uniteBoxes,
  type Box,
  type Vec3,
} from '../../common/geometry.ts';
import type { View } from '../../common/view.ts';
import type { BrickCandidate, PlacedVolume } from './select.ts';

export const VOLUMES_MAX = 16;
/** Mesa 22.3 silently ends a thread's loops after 65,535 turns in all, and sorting the surfaces needs some too. */
const TURNS_MAX = 40000;

export interface MarchRegion {
  box: Box;
  bricks: BrickCandidate[];
}

/** The cells fill all of space, and are in an order that is front to back for every ray of the view. */
export function splitIntoRegions(
  bricks: BrickCandidate[],
  view: View,
  bricksMax: number,
  box = infiniteBox(),
): MarchRegion[] {
  const grids = groupByVolume(bricks);
  if (bricks.length <= bricksMax && grids.size <= VOLUMES_MAX && turnsFor(grids) <= TURNS_MAX) return [{ box, bricks }];
  const filled = intersectBoxes(box, bricks.map(({ placed }) => placed.bounds).reduce(uniteBoxes));
  const size = subtract(filled.max, filled.min);
  const finest = Math.min(...[...grids.values()].map(([{ placed }]) => length(sizeOf(placed.bounds))));
  if (length(size) < finest) {
    if (grids.size <= VOLUMES_MAX) return [{ box, bricks }];
    throw new InputError(`${grids.size} volumes overlap in one place, and at most ${VOLUMES_MAX} can.`);
  }
  const axis = AXES[size.indexOf(Math.max(...size))];
  const at = centreOf(filled)[axis];
  const [lower, upper] = splitBox(box, axis, at);
  const halves = [
    splitIntoRegions(
      bricks.filter(({ placed }) => placed.bounds.min[axis] <= at),
      view,
      bricksMax,
      lower,
    ),
    splitIntoRegions(
      bricks.filter(({ placed }) => placed.bounds.max[axis] >= at),
      view,
      bricksMax,
      upper,
    ),
  ];
  const lowerFirst = view.orthographic ? view.forward[axis] >= 0 : view.eye[axis] < at;
  return (lowerFirst ? halves : halves.reverse()).flat();
}

export const groupByVolume = (bricks: BrickCandidate[]): Map<PlacedVolume, BrickCandidate[]> =>
  groupBy(bricks, ({ placed }) => placed.grid);

const sizeOf = ({ min, max }: Box): Vec3 => subtract(max, min);

/** Each step of any volume is a turn for every volume. */
function turnsFor(grids: Map<PlacedVolume, BrickCandidate[]>): number {
  const spans = [...grids.values()].map((bricks) =>
    bricks.map(({ placed }) => placed.reach).reduce(uniteBoxes, emptyBox()),
  );
  return spans.reduce((steps, span) => steps + length(sizeOf(span)), 0) * (grids.size + 1);
}
