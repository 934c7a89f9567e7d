// A place numbers a primitive in scene order. It settles ties in depth, and tells what a pick has hit.
import type { CustomItem, RenderList, SurfaceItem } from '../render-list.ts';
import type { NodeId } from './nodes.ts';

type Item = SurfaceItem | CustomItem;

/** The greatest 32-bit number is left free, to stand for no surface. */
const PLACE_COUNT = 2 ** 32 - 1;

export const countPlaces = (item: Item, shift: number): number =>
  'part' in item ? Math.ceil(item.part.count / 2 ** shift) : 1;

/** The least shift at which all items fit into the places. */
export function choosePlaceShift(items: readonly Item[]): number {
  let shift = 0;
  while (items.reduce((sum, item) => sum + countPlaces(item, shift), 0) > PLACE_COUNT) shift++;
  return shift;
}

export interface PickedPrimitive {
  node: NodeId;
  /** The triangle, line or point, counted through the node's parts in order. Absent for a custom renderer. */
  primitive?: number;
}

/** The way back from a place to what has it. */
export function locatePlace(stage: RenderList, place: number): PickedPrimitive | undefined {
  const holds = (item: Item) => place >= item.place && place < item.place + countPlaces(item, stage.placeShift);
  const hit = stage.surfaces.find(holds);
  if (!hit) {
    const custom = stage.custom.find(holds);
    return custom && { node: custom.node };
  }
  const earlier = stage.surfaces.filter((item) => item.node === hit.node && item.place < hit.place);
  const first = earlier.reduce((sum, item) => sum + item.part.count, 0);
  return { node: hit.node, primitive: first + (place - hit.place) * 2 ** stage.placeShift };
}
