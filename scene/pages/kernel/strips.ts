// Greedy stripification: grows each meshlet as triangle strips that spiral around its centre, until their lanes are full.
import { LANE_SLOTS, MESHLET_SLOTS } from '../../page-constants';
import { Corner, List, NONE } from './arrays';
import { Patch } from './growth';
import { SLOT_COMPLETES, SLOT_KEEPS, Slots } from './slots';
import { sortCompactly, soup } from './soup';
import { mesh } from './topology';

/** A strip is given up when its next triangle costs this many times the patch's variance, once it has enough members. */
const COST_VARIANCES_MAX: f32 = 4.5;
const SETTLED_MEMBERS = 60;
/** Favours a new strip that starts from a vertex which the thread still holds, and so takes one slot less. */
const HELD_DISCOUNT: f32 = 0.5;
/** A patch that runs out of triangles before it has this many slots shares a meshlet with other small ones. */
const SMALL_PATCH_SLOTS = MESHLET_SLOTS / 2;
const SMALL_PATCH_GROUP = 4;

let representatives = changetype<List<i32>>(0);
/** The three corners that the lane's GPU thread holds at this point; see `page-format.ts`. */
let a = 0;
let b = 0;
let c = 0;

class Strip {
  /** A corner of a triangle that the thread holds already, or NONE. */
  @inline
  static heldCorner(triangle: i32): i32 {
    const own = changetype<List<v128>>(representatives)[triangle];
    const isOld = v128.or(
      i32x4.eq(own, i32x4.splat(representatives[a])),
      i32x4.eq(own, i32x4.splat(representatives[b])),
    );
    const held = i32x4.bitmask(v128.or(isOld, i32x4.eq(own, i32x4.splat(representatives[c])))) & 7;
    return held == 0 || Slots.laneRoom() == LANE_SLOTS ? NONE : 4 * triangle + ctz(held);
  }

  /** The cost of going on across the edge opposite a corner, or infinity if that is closed. */
  @inline
  static exitCost(corner: i32): f32 {
    return Patch.isOpen(corner) ? Patch.cost(mesh.opposite[corner] >> 2) : Infinity;
  }
}

/** Returns false if the slots reach `end` first. */
function startStrip(triangle: i32, end: i32): bool {
  let first = Strip.heldCorner(triangle);
  if (Slots.laneRoom() < (first == NONE ? 3 : 2)) Slots.pad(LANE_SLOTS);
  if (Slots.length >= end) return false;
  let flagsB = 0;
  let flagsC = SLOT_COMPLETES;
  if (first == NONE || Slots.laneRoom() == LANE_SLOTS) {
    first = 4 * triangle + (Patch.isOpen(4 * triangle + 2) ? (Patch.isOpen(4 * triangle) ? 2 : 1) : 0);
    Slots.push(first, 0);
  } else if (representatives[first] != representatives[c]) {
    if (representatives[first] == representatives[a]) flagsB = SLOT_KEEPS;
    flagsC |= SLOT_KEEPS;
  }
  // A strip cannot leave by the edge from a to b, so a closed edge is put there.
  const isTurned = Patch.isOpen(Corner.previous(first)) && !Patch.isOpen(Corner.next(first));
  a = first;
  b = isTurned ? Corner.previous(first) : Corner.next(first);
  c = isTurned ? Corner.next(first) : Corner.previous(first);
  Slots.push(b, flagsB);
  Slots.push(c, flagsC);
  Patch.take(triangle);
  return true;
}

function extendStrip(): void {
  while (Slots.laneRoom() < LANE_SLOTS) {
    const straight = Strip.exitCost(a);
    const turning = Strip.exitCost(b);
    const cost = min(straight, turning);
    if (!(cost < Infinity) || (Patch.members > SETTLED_MEMBERS && cost > COST_VARIANCES_MAX * Patch.variance)) return;
    const keeps = turning < straight;
    const corner = mesh.opposite[select(b, a, keeps)];
    const isNextC = representatives[Corner.next(corner)] == representatives[c];
    const newA = select(Corner.previous(corner), Corner.next(corner), isNextC);
    const newB = select(Corner.next(corner), Corner.previous(corner), isNextC);
    // At a crease or a seam the two triangles need vertices of their own.
    if (representatives[newA] != representatives[select(a, b, keeps)] || representatives[newB] != representatives[c])
      return;
    a = newA;
    b = newB;
    c = corner;
    Slots.push(corner, SLOT_COMPLETES | select(SLOT_KEEPS, 0, keeps));
    Patch.take(corner >> 2);
  }
}

function bestOfBorder(): i32 {
  let best = NONE;
  let least: f32 = Infinity;
  let kept = 0;
  for (let at = 0; at < Patch.borderLength; at++) {
    const triangle = Patch.border[at];
    if (!Patch.isFree(triangle)) continue;
    Patch.border[kept++] = triangle;
    const cost = Patch.cost(triangle) * (Strip.heldCorner(triangle) == NONE ? 1 : HELD_DISCOUNT);
    if (best == NONE || cost < least) {
      best = triangle;
      least = cost;
    }
  }
  Patch.borderLength = kept;
  return best;
}

/** Adds strips until the slots reach `end`, or no free triangle touches the patch. */
function grow(seed: i32, end: i32): void {
  Patch.start(seed);
  for (let triangle = seed; triangle != NONE && startStrip(triangle, end); triangle = bestOfBorder()) extendStrip();
}

/** The triangles of small patches, one patch after another. */
class SmallPatches {
  triangles: List<i32> = List.of<i32>(soup.count);
  starts: List<i32> = List.filled<i32>(soup.count + 1, 0);
  centres: List<v128> = List.of<v128>(soup.count);
  count: i32 = 0;

  /** Takes the newest patch out of the slots. */
  add(firstSlot: i32): void {
    let end = this.starts[this.count];
    for (let at = firstSlot; at < Slots.length; at++) {
      if (Slots.values[at] & SLOT_COMPLETES) this.triangles[end++] = Slots.values[at] >> 4;
    }
    this.centres[this.count] = Patch.centres[this.triangles[end - 1]];
    this.starts[++this.count] = end;
    Slots.length = firstSlot;
  }

  pack(): void {
    const order = List.of<i32>(this.count);
    sortCompactly(this.centres, this.count, SMALL_PATCH_GROUP, order);
    for (let at = 0; at < this.count; at++) {
      const start = this.starts[order[at]];
      for (let next = start; next < this.starts[order[at] + 1]; next++) Patch.giveBack(this.triangles[next]);
      grow(this.triangles[start], i32.MAX_VALUE);
    }
  }
}

export function packTriangles(cornerRepresentatives: List<i32>): void {
  representatives = cornerRepresentatives;
  a = b = c = 0;
  Slots.start(7);
  Patch.prepare();
  const smallPatches = new SmallPatches();
  // The borders of finished meshlets. Starting at the oldest leaves few gaps behind the advancing front.
  const front = List.of<i32>(2 * soup.count + 1);
  for (let first = 0, head = 0, tail = 0; first < soup.count;) {
    const seed = head < tail ? front[head++] : first++;
    if (!Patch.isFree(seed)) continue;
    const start = Slots.length;
    grow(seed, start + MESHLET_SLOTS);
    for (let at = 0; at < Patch.borderLength; at++) front[tail++] = Patch.border[at];
    if (Slots.length - start >= SMALL_PATCH_SLOTS) Slots.pad(MESHLET_SLOTS);
    else smallPatches.add(start);
  }
  smallPatches.pack();
}
