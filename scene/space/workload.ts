// Where one kind of content lies, arranged to answer questions about a thousand boxes a frame.
import { centreOf, nowhere, radiusOf, uniteBoxes, vec3Of, type Axis, type Box } from '../../common/geometry.ts';
import type { Load } from './loads.ts';
import { compactGroups } from '../pages/median-split.ts';

const GROUP_LOADS = 64;
/** Work is never thinner than this share of its load's radius, so that the work below a plane has no jumps. */
const THICKNESS = 1e-3;
/** Of the coordinates' size: more than rounding to 32 bits can move a position. */
const TOLERANCE = 1e-6;
const BISECTIONS = 40;

interface Item {
  /** Where its work is, evenly spread. A box that does not meet this draws none of it. */
  seat: Box;
  bounds: Box;
  /** Whether a box that draws it draws all of it. */
  isWhole: boolean;
  work: number;
}

/** The part of an item's work that is inside some box. */
export interface Portion extends Box {
  work: number;
}

const meets = (a: Box, b: Box): boolean =>
  a.min[0] <= b.max[0] &&
  a.min[1] <= b.max[1] &&
  a.min[2] <= b.max[2] &&
  a.max[0] >= b.min[0] &&
  a.max[1] >= b.min[1] &&
  a.max[2] >= b.min[2];

/** Grows `target` to hold the part of `box` that is inside `within`. */
export function include(target: Box, box: Box, within: Box = box): void {
  for (let axis = 0; axis < 3; axis++) {
    target.min[axis] = Math.min(target.min[axis], Math.max(box.min[axis], within.min[axis]));
    target.max[axis] = Math.max(target.max[axis], Math.min(box.max[axis], within.max[axis]));
  }
}

function itemOf({ bounds, centres, work }: Load, isWhole: boolean): Item {
  const size = Math.max(...bounds.min.map(Math.abs), ...bounds.max.map(Math.abs), 1e-30);
  const radius = radiusOf(bounds);
  const margin = Math.max(THICKNESS * radius, TOLERANCE * Math.min(size, radius > 0 ? radius / THICKNESS : size));
  const widen = ({ min, max }: Box): Box => ({
    min: vec3Of((axis) => min[axis] - margin),
    max: vec3Of((axis) => max[axis] + margin),
  });
  return { seat: widen((isWhole && centres) || bounds), bounds: widen(bounds), isWhole, work };
}

export class Workload {
  readonly work: number;
  readonly #groups: { seat: Box; items: Item[] }[];

  /** `isWhole` is for content that is dealt out by its centres, rather than clipped. */
  constructor(loads: Load[], isWhole: boolean) {
    const items = loads.map((load) => itemOf(load, isWhole));
    this.work = items.reduce((sum, { work }) => sum + work, 0);
    const centres = Float32Array.from(items.flatMap(({ seat }) => [...centreOf(seat), 0]));
    this.#groups = compactGroups(centres, GROUP_LOADS).map((group) => {
      const members = Array.from(group, (index) => items[index]);
      return { seat: members.map(({ seat }) => seat).reduce(uniteBoxes), items: members };
    });
  }

  extent(box: Box): Box {
    const extent = nowhere();
    for (const { bounds, isWhole } of this.#meeting(box)) include(extent, bounds, isWhole ? bounds : box);
    return extent;
  }

  portions(box: Box): Portion[] {
    const portions: Portion[] = [];
    for (const { seat, work } of this.#meeting(box)) {
      const portion = { ...nowhere(), work };
      include(portion, seat, box);
      for (let axis = 0; axis < 3; axis++) {
        portion.work *= (portion.max[axis] - portion.min[axis]) / (seat.max[axis] - seat.min[axis]);
      }
      if (portion.work > 0) portions.push(portion);
    }
    return portions;
  }

  #meeting(box: Box): Item[] {
    const found: Item[] = [];
    for (const { seat, items } of this.#groups) {
      if (!meets(seat, box)) continue;
      for (const item of items) if (meets(item.seat, box)) found.push(item);
    }
    return found;
  }
}

/** The plane with a fraction of the work below it, by bisection. Portions that are settled drop out on the way. */
export function planeThrough(portions: Portion[], around: Box, axis: Axis, fraction: number): number {
  let [low, high] = [around.min[axis], around.max[axis]];
  if (fraction <= 0) return low;
  if (fraction >= 1) return high;
  let wanted = fraction * portions.reduce((sum, { work }) => sum + work, 0);
  const open = [...portions];
  for (let round = 0; round < BISECTIONS; round++) {
    const middle = (low + high) / 2;
    let [below, kept] = [0, 0];
    for (const portion of open) {
      const from = portion.min[axis];
      const to = portion.max[axis];
      if (to <= low) wanted -= portion.work;
      else if (from < high) {
        open[kept++] = portion;
        if (middle > from) below += portion.work * Math.min(1, (middle - from) / (to - from));
      }
    }
    open.length = kept;
    if (below < wanted) low = middle;
    else high = middle;
  }
  return high;
}
