// The cost model: how much work a render list is, and where to cut space so that each side gets its share.
import { LRUCache } from 'lru-cache';
import { sum } from '../../common/collections.ts';
import {
  AXES,
  containsPoint,
  emptyBox,
  isEmptyBox,
  length,
  radiusOf,
  uniteBoxes,
  vec3Of,
} from '../../common/geometry.ts';
import type { Axis, Box } from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import type { Content, CostModel } from '../../common/plan.ts';
import type { RenderList } from '../../scene/render-list.ts';
import { WorkGrid, type WeightedBox } from './work-grid.ts';
import { costModelKey, listWorkItems, volumeBounds, type WorkItem } from './work-items.ts';

/**
 * A plane at right angles to the camera's `up` contains the direction of view all through an orbit, so a surface and
 * what hides it stay on one worker. Space is therefore cut into such slabs until they are this much wider than thick.
 */
const SLAB_ASPECT_MAX = 7;
/** Hysteresis: keep the previous axis while its score is this fraction of the best. A new one moves half of the pages. */
const AXIS_HYSTERESIS = 0.7;
/**
 * Each plane is moved by this fraction of the content's radius. An even cut often falls exactly on a flat sheet, in a
 * symmetric model above all, and drivers that round differently would then disagree about which box holds it. Opaque
 * pages are only tested by their centres, which needs less room.
 */
const PLANE_OFFSET: Record<Content, number> = { transparent: 1.7e-3, all: 1.7e-3, opaque: 1.3e-4 };
/** Each item is widened by this share of its radius, so that the work below a plane is continuous for flat items too. */
const THICKNESS = 1e-3;
/** The least widening, for a lone point, as a share of its distance from the origin. */
const POINT_THICKNESS = 1e-12;

/** The items of one content. The grid is made only once there is something to cut. */
interface ContentWork {
  items: WorkItem[];
  work: number;
  bounds: Box;
  grid?: WorkGrid;
}

class RenderListCostModel implements CostModel {
  readonly bounds: Box;
  readonly hasVolumes: boolean;
  readonly overhang: number;
  readonly #upAxis: Axis;
  readonly #scores = new Float64Array(3);
  readonly #contents: Record<Content, ContentWork>;

  constructor(list: RenderList, upAxis: Axis) {
    const items = listWorkItems(list);
    this.#upAxis = upAxis;
    this.#contents = {
      opaque: summarise(items.filter(({ transparent }) => !transparent)),
      transparent: summarise(items.filter(({ transparent }) => transparent)),
      all: summarise(items),
    };
    this.bounds = list.volumes.map(volumeBounds).reduce(uniteBoxes, this.#contents.all.bounds);
    this.hasVolumes = list.volumes.length > 0;
    this.overhang = list.surfaces.reduce(
      (most, { part, size }) => (part.primitive === 'triangles' ? most : Math.max(most, size / 2 + 1)),
      0,
    );
  }

  cost(content: Content): number {
    return this.#contents[content].work;
  }

  extent(box: Box, content: Content): Box {
    const { bounds } = this.#contents[content];
    // An opaque page is drawn whole, and so may reach far out of the box that holds its centre.
    const holdsAll = content === 'opaque' || (containsPoint(box, bounds.min) && containsPoint(box, bounds.max));
    if (isEmptyBox(bounds)) return bounds;
    return holdsAll ? widen(bounds, bounds) : this.#grid(content).extent(box);
  }

  cut(box: Box, content: Content, fraction: number, previousAxis?: Axis): { axis: Axis; at: number } {
    const grid = this.cost(content) > 0 ? this.#grid(content) : undefined;
    const extent = grid?.extent(box) ?? emptyBox();
    if (!grid || isEmptyBox(extent)) {
      const axis = previousAxis ?? this.#upAxis;
      return { axis, at: clamp(0, box.min[axis], box.max[axis]) };
    }
    const axis = this.#chooseAxis(extent, previousAxis);
    const at = grid.findPlane(extent, axis, fraction) + PLANE_OFFSET[content] * radiusOf(extent);
    return { axis, at: Math.min(at, box.max[axis]) };
  }

  /** The longest side of the work's extent, with the side along `up` favoured. */
  #chooseAxis({ min, max }: Box, previous?: Axis): Axis {
    const scores = this.#scores;
    let best: Axis = 0;
    for (let axis = 0; axis < 3; axis++) {
      scores[axis] = (max[axis] - min[axis]) * (axis === this.#upAxis ? SLAB_ASPECT_MAX : 1);
      if (scores[axis] > scores[best]) best = axis as Axis;
    }
    return previous !== undefined && scores[previous] >= AXIS_HYSTERESIS * scores[best] ? previous : best;
  }

  #grid(content: Content): WorkGrid {
    const ofContent = this.#contents[content];
    return (ofContent.grid ??= new WorkGrid(ofContent.items.map((item) => toWeightedBox(item, content === 'opaque'))));
  }
}

const summarise = (items: WorkItem[]): ContentWork => ({
  items,
  work: sum(items.map(({ work }) => work)),
  bounds: items.map(({ bounds }) => bounds).reduce(uniteBoxes, emptyBox()),
});

/** Widens a box by the thickness of an item with these bounds. */
function widen({ min, max }: Box, bounds: Box): Box {
  const margin = Math.max(THICKNESS * radiusOf(bounds), POINT_THICKNESS * length(bounds.max)) || POINT_THICKNESS;
  return { min: vec3Of((axis) => min[axis] - margin), max: vec3Of((axis) => max[axis] + margin) };
}

const toWeightedBox = ({ bounds, centres, work }: WorkItem, goesByCentres: boolean): WeightedBox => ({
  box: widen((goesByCentres && centres) || bounds, bounds),
  work,
});

interface KeptModel {
  model: CostModel;
  /** What it was last found for, by identity and by value. */
  lists: unknown[];
  key: unknown[];
}

const keptModels = new LRUCache<CostModel, KeptModel>({ max: 4 });

const isSameList = (a: unknown[], b: unknown[]): boolean =>
  a.length === b.length && a.every((value, index) => value === b[index]);

/**
 * A frame in which only the camera has moved has the same lists of items, and so finds its model with no work for
 * each item. An edit that moves nothing, such as a new colour, also keeps the model.
 */
export function costModelFor(list: RenderList): CostModel {
  const up = list.camera.up.map(Math.abs);
  const upAxis = AXES.reduce((best, axis) => (up[axis] > up[best] ? axis : best));
  const lists = [list.surfaces, list.volumes, list.custom, upAxis];
  const unchanged = keptModels.find((kept) => isSameList(kept.lists, lists));
  if (unchanged) return unchanged.model;
  const key = costModelKey(list).concat(upAxis);
  const model = keptModels.find((kept) => isSameList(kept.key, key))?.model ?? new RenderListCostModel(list, upAxis);
  keptModels.set(model, { model, lists, key });
  return model;
}
