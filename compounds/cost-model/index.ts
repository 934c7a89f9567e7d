// What the planner may ask about a stage: how much work it is, and where to cut it.
import { AXES, emptyBox, subtract, uniteBoxes, type Axis, type Box } from '../../common/geometry.ts';
import type { Content, CostModel } from '../../common/plan.ts';
import { costModelKey, listWorkItems, volumeBounds, type WorkItem } from './work-items.ts';
import type { RenderList } from '../../scene/render-list.ts';
import { WorkBvh } from './work-bvh.ts';

/**
 * A plane across the camera's `up` holds the direction of view all through an orbit, so what hides a surface stays
 * on the same worker. Slabs are therefore cut that way until they are this many times wider than thick.
 */
const SLAB_ASPECT_MAX = 7;
/** A box keeps the axis that one much like it was cut on, while that has this share of the best one's claim. */
const LOYALTY = 0.7;
const CHOICES_KEPT = 256;
const SPACES_KEPT = 4;

class StageSpace implements CostModel {
  readonly bounds: Box;
  readonly hasVolumes: boolean;
  readonly overhang: number;
  readonly #loads: WorkItem[];
  readonly #upAxis: Axis;
  readonly #workloads: Partial<Record<Content, WorkBvh>> = {};
  /** Close calls between axes. To change one's mind would move half the pages of the box. */
  readonly #choices: { content: Content; around: Box; axis: Axis }[] = [];

  constructor(stage: RenderList, upAxis: Axis) {
    this.#loads = listWorkItems(stage);
    this.#upAxis = upAxis;
    const boxes = [...this.#loads.map(({ bounds }) => bounds), ...stage.volumes.map(volumeBounds)];
    this.bounds = boxes.reduce(uniteBoxes, emptyBox());
    this.hasVolumes = stage.volumes.length > 0;
    this.overhang = stage.surfaces.reduce(
      (most, { part, size }) => (part.primitive === 'triangles' ? most : Math.max(most, size / 2 + 1)),
      0,
    );
  }

  cost(content: Content): number {
    return this.#workload(content).work;
  }

  extent(box: Box, content: Content): Box {
    return this.#workload(content).extent(box);
  }

  cut(box: Box, content: Content, fraction: number): { axis: Axis; at: number } {
    const portions = this.#workload(content).workInBox(box);
    if (portions.work === 0) {
      const axis = this.#upAxis;
      return { axis, at: Math.max(box.min[axis], Math.min(box.max[axis], 0)) };
    }
    const axis = this.#axisFor(portions.around, content);
    return { axis, at: portions.planeAt(axis, fraction) };
  }

  #axisFor(around: Box, content: Content): Axis {
    const sides = subtract(around.max, around.min);
    const claims = sides.map((side, axis) => (axis === this.#upAxis ? side * SLAB_ASPECT_MAX : side));
    const [best, ...others] = AXES.toSorted((a, b) => claims[b] - claims[a]);
    const isFair = (axis: Axis): boolean => claims[axis] >= LOYALTY * claims[best];
    if (!others.some(isFair)) return best;
    const isLike = ({ min, max }: Box): boolean =>
      AXES.every((k) => Math.abs(min[k] - around.min[k]) + Math.abs(max[k] - around.max[k]) <= sides[k] / 2);
    const earlier = this.#choices.find((each) => each.content === content && isFair(each.axis) && isLike(each.around));
    if (earlier) return earlier.axis;
    if (this.#choices.push({ content, around, axis: best }) > CHOICES_KEPT) this.#choices.shift();
    return best;
  }

  #workload(content: Content): WorkBvh {
    const belongs = ({ transparent }: WorkItem): boolean => content === 'all' || transparent === (content !== 'opaque');
    return (this.#workloads[content] ??= new WorkBvh(this.#loads.filter(belongs), content === 'opaque'));
  }
}

/** Most recently used first. Stages differ from frame to frame by their camera, and far less often in what counts. */
let recent: { facts: unknown[]; space: CostModel }[] = [];

export function costModelFor(stage: RenderList): CostModel {
  const up = stage.camera.up.map(Math.abs);
  const upAxis = AXES.reduce((best, axis) => (up[axis] > up[best] ? axis : best));
  const facts = costModelKey(stage);
  facts.push(upAxis);
  const isSame = (other: unknown[]): boolean =>
    other.length === facts.length && other.every((fact, at) => fact === facts[at]);
  const found = recent.find((each) => isSame(each.facts)) ?? { facts, space: new StageSpace(stage, upAxis) };
  recent = [found, ...recent.filter((each) => each !== found)].slice(0, SPACES_KEPT);
  return found.space;
}
