// Clusters before they are written out: which corner each slot holds, lane after lane.
import { CLUSTER_SLOTS, LANE_SLOTS } from '../page-format.ts';
import { compactGroups } from './median-split.ts';
import { floatsOf, type Soup } from './soup.ts';
import type { Workspace } from './workspace.ts';

/** A slot is four times its corner plus these, which shifted by 30 are the flags of the page format. */
export const SLOT_KEEPS = 1;
export const SLOT_COMPLETES = 2;

export class Slots {
  readonly values: Int32Array;
  length = 0;

  constructor(values: Int32Array) {
    this.values = values;
  }

  get laneRoom(): number {
    return LANE_SLOTS - (this.length % LANE_SLOTS);
  }

  push(corner: number, flags: number): void {
    this.values[this.length++] = (corner << 2) | flags;
  }

  /** Fills up to a multiple of `slots` with the last vertex, which widens no bounds. */
  pad(slots: number): void {
    while (this.length % slots !== 0) this.push(this.values[this.length - 1] >> 2, 0);
  }

  finish(): Int32Array {
    this.pad(CLUSTER_SLOTS);
    return this.values.subarray(0, this.length);
  }
}

export function centresOf({ rows, ids, layout: { corners, stride } }: Soup, workspace: Workspace): Float32Array {
  const floats = floatsOf(rows);
  const centres = workspace.floats(3 * ids.length);
  for (let centre = 0, at = 0; centre < centres.length; centre += 3) {
    let x = 0;
    let y = 0;
    let z = 0;
    for (let corner = 0; corner < corners; corner++, at += stride) {
      x += floats[at];
      y += floats[at + 1];
      z += floats[at + 2];
    }
    centres[centre] = x / corners;
    centres[centre + 1] = y / corners;
    centres[centre + 2] = z / corners;
  }
  return centres;
}

export function clusterPoints(soup: Soup, workspace: Workspace): Int32Array {
  const slots = new Slots(workspace.ints(soup.ids.length + CLUSTER_SLOTS));
  for (const group of compactGroups(centresOf(soup, workspace), CLUSTER_SLOTS)) {
    for (const point of group) slots.push(point, SLOT_COMPLETES);
  }
  return slots.finish();
}

/** Within a group, lines keep the file's order, in which each mostly starts where the last one ended. */
export function clusterLines(soup: Soup, twins: Int32Array, workspace: Workspace): Int32Array {
  const slots = new Slots(workspace.ints(3 * soup.ids.length + CLUSTER_SLOTS));
  let end = -1;
  for (const group of compactGroups(centresOf(soup, workspace), CLUSTER_SLOTS)) {
    for (const line of group.sort()) {
      if (twins[2 * line] !== end || slots.laneRoom === LANE_SLOTS) {
        if (slots.laneRoom < 2) slots.pad(LANE_SLOTS);
        slots.push(2 * line, 0);
      }
      slots.push(2 * line + 1, SLOT_COMPLETES);
      end = twins[2 * line + 1];
    }
  }
  return slots.finish();
}
