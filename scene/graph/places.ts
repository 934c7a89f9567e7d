// A place is a 32-bit primitive ID, counted through the whole scene in its order. It breaks ties in depth, and tells
// what a pick has hit.
import { InputError } from '../../common/errors.ts';
import { lastAtOrBelow } from '../../common/math.ts';
import { countInstances } from '../asset.ts';
import type { CustomItem, RenderList, SurfaceItem } from '../render-list.ts';
import type { NodeId } from './nodes.ts';
import { partPath } from './part-tree.ts';

type PlacedItem = SurfaceItem | CustomItem;

/** The greatest 32-bit number is left free, to stand for no surface. */
const PLACE_COUNT = 2 ** 32 - 1;

const placesPerInstance = ({ part }: SurfaceItem, shift: number): number => Math.ceil(part.count / 2 ** shift);

export const countPlaces = (item: PlacedItem, shift: number): number =>
  'part' in item ? countInstances(item) * placesPerInstance(item, shift) : 1;

/** The least shift at which all items fit into the places. With a shift, 2^shift primitives in a row share one. */
export function choosePlaceShift(items: readonly PlacedItem[]): number {
  for (let shift = 0; shift < 32; shift++) {
    if (items.reduce((sum, item) => sum + countPlaces(item, shift), 0) <= PLACE_COUNT) return shift;
  }
  throw new InputError(`A scene may show at most ${PLACE_COUNT} instances.`);
}

export interface PickedPrimitive {
  node: NodeId;
  /** The triangle, line or point, counted through all that its file shows. Absent for a custom renderer or `edges`. */
  primitive?: number;
  /** The named part that it belongs to, if any. */
  part?: string;
  /** The names from the top of the file's tree down to that part, joined by slashes. It can be a key of `parts`. */
  partPath?: string;
}

const hasPlace = (item: PlacedItem, place: number, shift: number): boolean =>
  place >= item.place && place < item.place + countPlaces(item, shift);

/** `primitive` counts within the item's part. */
export interface SurfaceHit {
  item: SurfaceItem;
  instance: number;
  primitive: number;
}

export function findSurfaceAt({ surfaces, placeShift }: RenderList, place: number): SurfaceHit | undefined {
  const item = surfaces.find((one) => hasPlace(one, place, placeShift));
  if (!item) return undefined;
  const [offset, stride] = [place - item.place, placesPerInstance(item, placeShift)];
  return { item, instance: Math.floor(offset / stride), primitive: (offset % stride) * 2 ** placeShift };
}

/** Finds what has a place. */
export function locatePlace(list: RenderList, place: number): PickedPrimitive | undefined {
  const hit = findSurfaceAt(list, place);
  if (!hit) {
    const custom = list.custom.find((item) => hasPlace(item, place, list.placeShift));
    return custom && { node: custom.node };
  }
  const { item } = hit;
  const { placements, parts, namedParts = [] } = item.asset;
  const earlier = placements.slice(0, item.placement);
  const first = earlier.reduce((sum, placement) => sum + countInstances(placement) * parts[placement.part].count, 0);
  const inItem = hit.instance * item.part.count + hit.primitive;
  const primitive = item.part.isEdges ? undefined : first + inItem;
  const { namedPart: own, members } = placements[item.placement];
  // The edges of a batch do not say which of its members they run along.
  const run = members && !item.part.isEdges ? lastAtOrBelow(members.firsts, inItem) : -1;
  const namedPart = members ? members.namedParts[run] : own;
  if (namedPart === undefined) return { node: item.node, primitive };
  return { node: item.node, primitive, part: namedParts[namedPart].name, partPath: partPath(namedParts, namedPart) };
}
