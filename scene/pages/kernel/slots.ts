// Clusters before they are written out: which corner each slot holds, lane after lane.
import { List, NONE } from './arrays';
import { findCentres, sortCompactly, soup } from './soup';

// As in `page-format.ts`.
export const LANES = 4;
export const LANE_SLOTS = 32;
export const CLUSTER_SLOTS = LANES * LANE_SLOTS;

/** A slot is four times its corner plus these, which shifted by 30 are the flags of the page format. */
export const KEEPS = 1;
export const COMPLETES = 2;

export class Slots {
  static values: List<i32> = changetype<List<i32>>(0);
  static length: i32 = 0;

  static start(perPrimitiveMax: i32): void {
    Slots.values = List.of<i32>(perPrimitiveMax * soup.count + 2 * CLUSTER_SLOTS);
    Slots.length = 0;
  }

  @inline
  static laneRoom(): i32 {
    return LANE_SLOTS - (Slots.length & (LANE_SLOTS - 1));
  }

  @inline
  static push(corner: i32, flags: i32): void {
    Slots.values[Slots.length++] = (corner << 2) | flags;
  }

  /** Fills up a lane or a cluster with the last vertex, which widens no bounds. */
  static pad(multiple: i32): void {
    while (Slots.length & (multiple - 1)) Slots.push(Slots.values[Slots.length - 1] >> 2, 0);
  }
}

function compactOrder(): List<i32> {
  const order = List.of<i32>(soup.count);
  sortCompactly(findCentres(), soup.count, CLUSTER_SLOTS, order);
  return order;
}

export function clusterPoints(): void {
  const order = compactOrder();
  Slots.start(1);
  for (let at = 0; at < soup.count; at++) Slots.push(4 * order[at], COMPLETES);
}

/** Within a group, lines keep the file's order, in which each mostly starts where the last one ended. */
export function clusterLines(twins: List<i32>): void {
  const order = compactOrder();
  Slots.start(3);
  for (let at = 0, end = NONE; at < soup.count; at++) {
    const first = 4 * order[at];
    if (twins[first] != end || Slots.laneRoom() == LANE_SLOTS) {
      if (Slots.laneRoom() < 2) Slots.pad(LANE_SLOTS);
      Slots.push(first, 0);
    }
    Slots.push(first + 1, COMPLETES);
    end = twins[first + 1];
  }
}
