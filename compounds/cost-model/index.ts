// The cost model: how much work a render list is, and where to cut space so that each side gets its share.
import { LRUCache } from 'lru-cache';
import { AXES, emptyBox, radiusOf, subtract, uniteBoxes, type Axis, type Box } from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import type { Content, CostModel } from '../../common/plan.ts';
import type { RenderList } from '../../scene/render-list.ts';
import { WorkBvh } from './work-bvh.ts';
import { costModelKey, listWorkItems, volumeBounds, type WorkItem } from './work-items.ts';

/**
 * A plane at right angles to the camera's `up` contains the direction of view all through an orbit, so a surface and
 * what hides it stay on one worker. Space is therefore cut into such slabs until they are this much wider than thick.
 */
const SLAB_ASPECT_MAX = 7;
/** Hysteresis: a box keeps the axis that a similar box was cut on, while its score is this fraction of the best. */
const AXIS_HYSTERESIS = 0.7;
const AXIS_CHOICES_KEPT = 256;
/**
 * Each plane is moved by this fraction of the content's radius. An even cut often falls exactly on a flat sheet, in a
 * symmetric model above all, and drivers that round differently would then disagree about which box holds it.
 */
const PLANE_OFFSET = 1.7e-3;

class RenderListCostModel implements CostModel {
  readonly bounds: Box;
  readonly hasVolumes: boolean;
  readonly overhang: number;
  readonly #items: WorkItem[];
  readonly #upAxis: Axis;
  readonly #bvhs: Partial<Record<Content, WorkBvh>> = {};
  /** The close calls between two axes. Deciding one anew would move half of the box's pages to another worker. */
  readonly #axisChoices: { content: Content; bounds: Box; axis: Axis }[] = [];

  constructor(list: RenderList, upAxis: Axis) {
    this.#items = listWorkItems(list);
    this.#upAxis = upAxis;
    const boxes = [...this.#items.map(({ bounds }) => bounds), ...list.volumes.map(volumeBounds)];
    this.bounds = boxes.reduce(uniteBoxes, emptyBox());
    this.hasVolumes = list.volumes.length > 0;
    this.overhang = list.surfaces.reduce(
      (most, { part, size }) => (part.primitive === 'triangles' ? most : Math.max(most, size / 2 + 1)),
      0,
    );
  }

  cost(content: Content): number {
    return this.#bvh(content).work;
  }

  extent(box: Box, content: Content): Box {
    return this.#bvh(content).extent(box);
  }

  cut(box: Box, content: Content, fraction: number): { axis: Axis; at: number } {
    const inBox = this.#bvh(content).workInBox(box);
    const { work, bounds } = inBox;
    const axis = work > 0 ? this.#chooseAxis(bounds, content) : this.#upAxis;
    const at = work > 0 ? inBox.findPlane(axis, fraction) + PLANE_OFFSET * radiusOf(bounds) : 0;
    return { axis, at: clamp(at, box.min[axis], box.max[axis]) };
  }

  /** The longest side of the work's bounds, with the side along `up` favoured. */
  #chooseAxis(bounds: Box, content: Content): Axis {
    const sides = subtract(bounds.max, bounds.min);
    const scores = sides.map((side, axis) => (axis === this.#upAxis ? side * SLAB_ASPECT_MAX : side));
    const best = AXES.reduce((most, axis) => (scores[axis] > scores[most] ? axis : most));
    const isGoodEnough = (axis: Axis): boolean => scores[axis] >= AXIS_HYSTERESIS * scores[best];
    if (!AXES.some((axis) => axis !== best && isGoodEnough(axis))) return best;
    const isSimilar = ({ min, max }: Box): boolean =>
      AXES.every((k) => Math.abs(min[k] - bounds.min[k]) + Math.abs(max[k] - bounds.max[k]) <= sides[k] / 2);
    const choices = this.#axisChoices;
    const earlier = choices.find(
      (each) => each.content === content && isGoodEnough(each.axis) && isSimilar(each.bounds),
    );
    if (earlier) return earlier.axis;
    if (choices.push({ content, bounds, axis: best }) > AXIS_CHOICES_KEPT) choices.shift();
    return best;
  }

  #bvh(content: Content): WorkBvh {
    const belongs = ({ transparent }: WorkItem): boolean => content === 'all' || transparent === (content !== 'opaque');
    return (this.#bvhs[content] ??= new WorkBvh(this.#items.filter(belongs), content === 'opaque'));
  }
}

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
