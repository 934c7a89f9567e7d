// Meshlets before they are written out: which corner each slot holds, lane after lane.
import { COMPLETES, FLAG_SHIFT, KEEP_OLDEST, LANE_SLOTS, MESHLET_SLOTS } from '../../page-constants';
import { List, NONE } from './arrays';
import { findCentres, sortCompactly, soup } from './soup';

/** A slot is four times its corner, plus the page format's flags in the two low bits. */
export const SLOT_KEEPS = KEEP_OLDEST >>> FLAG_SHIFT;
export const SLOT_COMPLETES = COMPLETES >>> FLAG_SHIFT;

export class Slots {
  static values: List<i32> = changetype<List<i32>>(0);
  static length: i32 = 0;

  static start(perPrimitiveMax: i32): void {
    Slots.values = List.of<i32>(perPrimitiveMax * soup.count + 2 * MESHLET_SLOTS);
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

  /** Fills up a lane or a meshlet by repeating the last vertex, which leaves the bounds as they are. */
  static pad(multiple: i32): void {
    while (Slots.length & (multiple - 1)) Slots.push(Slots.values[Slots.length - 1] >> 2, 0);
  }
}

function compactOrder(): List<i32> {
  const order = List.of<i32>(soup.count);
  sortCompactly(findCentres(), soup.count, MESHLET_SLOTS, order);
  return order;
}

export function packPoints(): void {
  const order = compactOrder();
  Slots.start(1);
  for (let at = 0; at < soup.count; at++) Slots.push(4 * order[at], SLOT_COMPLETES);
}

/** Within a group, lines keep the file's order, in which each mostly starts where the last one ended. */
export function packLines(representatives: List<i32>): void {
  const order = compactOrder();
  Slots.start(3);
  for (let at = 0, end = NONE; at < soup.count; at++) {
    const first = 4 * order[at];
    if (representatives[first] != end || Slots.laneRoom() == LANE_SLOTS) {
      if (Slots.laneRoom() < 2) Slots.pad(LANE_SLOTS);
      Slots.push(first, 0);
    }
    Slots.push(first + 1, SLOT_COMPLETES);
    end = representatives[first + 1];
  }
}
