// Of two coplanar surfaces the earlier must be in front, but rounding gives them slightly different depths. So each
// is moved back by a few units in the last place of its depth, and by more the later it is in the scene. That keeps
// the order a plain comparison of keys: with a tolerance, merging tiles would depend on the order of the merges.
import type { RenderList } from '../scene/render-list.ts';

/** The greatest bias. It is at most 1/16,000 of a depth. */
const BIAS_MAX = 512;
const ITEM_STEP_MAX = 128;

/** The bias from one item to the next. An item's own primitives share the first half of it. */
export const biasStep = ({ surfaces, custom }: RenderList): number =>
  Math.min(ITEM_STEP_MAX, BIAS_MAX / (surfaces.length + custom.length));

/** The bias of the item that starts at a place. */
export function biasAt(list: RenderList, place: number): number {
  const isEarlier = (item: { place: number }): boolean => item.place < place;
  return Math.floor(biasStep(list) * (list.surfaces.filter(isEarlier).length + list.custom.filter(isEarlier).length));
}
