// Grows clusters of triangles as strips that wind around a centre, until their lanes are full.
import { CLUSTER_SLOTS, LANE_SLOTS } from '../page-format.ts';
import { compactGroups } from './median-split.ts';
import { centresOf, SLOT_COMPLETES, SLOT_KEEPS, Slots } from './slots.ts';
import type { Soup } from './soup.ts';
import { nextCorner, NONE, previousCorner, triangleOf } from './topology.ts';
import type { Workspace } from './workspace.ts';

/** The state of a triangle that is in a cluster. That of a free one is its number of free neighbours. */
const TAKEN = 255;
const T = JSON.parse(process.env.TUNE ?? '{}');
/** How far away a triangle seems, by its free neighbours: one that would be left stranded is taken early. */
const REMOTENESS = Float64Array.from(T.r ?? [0.1, 0.5, 1, 1.5]);
const SLACK = T.slack ?? 2;
const BIAS = T.bias ?? 1;
const NEAR = T.near ?? 0.5;
/** A patch that runs out of triangles before it has this many slots shares a cluster with other such scraps. */
const SCRAP_SLOTS = CLUSTER_SLOTS / 2;

class StripGrower {
  readonly slots: Slots;
  readonly #across: Int32Array;
  readonly #twins: Int32Array;
  readonly #centres: Float32Array;
  readonly #states: Uint8Array;
  /** Free triangles beside the cluster. Some may have been taken since. */
  readonly #border = new Int32Array(4 * CLUSTER_SLOTS);
  #borderLength = 0;
  /** The borders of finished clusters, oldest first. Starting there leaves no gaps behind the advancing front. */
  readonly #front: Int32Array;
  #frontStart = 0;
  #frontEnd = 0;
  #firstFree = 0;
  /** The corners that the lane's thread holds. */
  #a = 0;
  #b = 0;
  #c = 0;
  /** The cluster's triangles so far, and the mean of their centres. */
  #members = 0;
  readonly #mean = new Float64Array(4);

  constructor(soup: Soup, across: Int32Array, twins: Int32Array, workspace: Workspace) {
    const count = soup.ids.length;
    this.slots = new Slots(workspace.ints(7 * count + 2 * CLUSTER_SLOTS));
    this.#across = across;
    this.#twins = twins;
    this.#centres = centresOf(soup, workspace);
    this.#front = workspace.ints(3 * count);
    const states = (this.#states = workspace.bytes(count).fill(0));
    for (let corner = 0; corner < 3 * count; corner++) {
      if (across[corner] >= 3 * count) across[corner] = NONE;
      if (across[corner] !== NONE) states[triangleOf(corner)]++;
    }
  }

  /** Returns the triangles that are left for shared clusters, patch by patch. */
  growClusters(): number[][] {
    const { slots } = this;
    const scraps: number[][] = [];
    for (let seed = this.#nextSeed(); seed !== NONE; seed = this.#nextSeed()) {
      const start = slots.length;
      this.#grow(seed, start + CLUSTER_SLOTS);
      for (let at = 0; at < this.#borderLength; at++) this.#front[this.#frontEnd++] = this.#border[at];
      if (slots.length - start >= SCRAP_SLOTS) slots.pad(CLUSTER_SLOTS);
      else scraps.push(this.#takeBack(start));
    }
    return scraps;
  }

  packScraps(scraps: number[][]): void {
    const centres = new Float32Array(3 * scraps.length);
    for (let at = 0; at < centres.length; at++) centres[at] = this.#centres[3 * scraps[triangleOf(at)][0] + (at % 3)];
    for (const group of compactGroups(centres, 4)) {
      for (const scrap of group) {
        for (const triangle of scraps[scrap]) this.#states[triangle] = 0;
        for (const triangle of scraps[scrap]) {
          for (let corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
            if (this.#isOpen(corner)) this.#states[triangle]++;
          }
        }
        this.#grow(scraps[scrap][0], Infinity);
      }
    }
  }

  #takeBack(start: number): number[] {
    const triangles: number[] = [];
    for (let at = start; at < this.slots.length; at++) {
      const slot = this.slots.values[at];
      if (slot & SLOT_COMPLETES) triangles.push(triangleOf(slot >> 2));
    }
    this.slots.length = start;
    return triangles;
  }

  #nextSeed(): number {
    const states = this.#states;
    for (; this.#frontStart < this.#frontEnd; this.#frontStart++) {
      if (states[this.#front[this.#frontStart]] !== TAKEN) return this.#front[this.#frontStart];
    }
    while (this.#firstFree < states.length && states[this.#firstFree] === TAKEN) this.#firstFree++;
    return this.#firstFree < states.length ? this.#firstFree : NONE;
  }

  /** Adds strips until the slots reach `end`, or no free triangle touches the patch. */
  #grow(seed: number, end: number): void {
    this.#members = this.#borderLength = 0;
    this.#mean[3] = 0;
    for (let triangle = seed; triangle !== NONE; triangle = this.#bestOfBorder()) {
      if (!this.#startStrip(triangle, end)) return;
      while (this.slots.laneRoom < LANE_SLOTS && this.#extendStrip());
    }
  }

  #isOpen(corner: number): boolean {
    const other = this.#across[corner];
    return other !== NONE && this.#states[triangleOf(other)] !== TAKEN;
  }

  #distanceSquared(triangle: number): number {
    const x = this.#centres[3 * triangle] - this.#mean[0];
    const y = this.#centres[3 * triangle + 1] - this.#mean[1];
    const z = this.#centres[3 * triangle + 2] - this.#mean[2];
    return x * x + y * y + z * z;
  }

  #cost(triangle: number): number {
    return (this.#distanceSquared(triangle) + BIAS * this.#mean[3]) * REMOTENESS[this.#states[triangle]];
  }

  #bestOfBorder(): number {
    const border = this.#border;
    let best = NONE;
    let least = Infinity;
    let kept = 0;
    for (let at = 0; at < this.#borderLength; at++) {
      const triangle = border[at];
      if (this.#states[triangle] === TAKEN) continue;
      border[kept++] = triangle;
      const cost = this.#cost(triangle) * (NEAR < 1 && this.#heldCorner(triangle) !== NONE ? NEAR : 1);
      if (best === NONE || cost < least) {
        best = triangle;
        least = cost;
      }
    }
    this.#borderLength = kept;
    return best;
  }

  /** A corner of the triangle that the lane's thread holds already, which saves a slot. */
  #heldCorner(triangle: number): number {
    if (this.slots.laneRoom === LANE_SLOTS) return NONE;
    const twins = this.#twins;
    for (let corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
      const twin = twins[corner];
      if (twin === twins[this.#a] || twin === twins[this.#b] || twin === twins[this.#c]) return corner;
    }
    return NONE;
  }

  #startStrip(triangle: number, end: number): boolean {
    const { slots } = this;
    const twins = this.#twins;
    let a = this.#heldCorner(triangle);
    if (slots.laneRoom < (a === NONE ? 3 : 2)) slots.pad(LANE_SLOTS);
    if (slots.length >= end) return false;
    let [first, second] = [0, 0];
    if (slots.laneRoom === LANE_SLOTS || a === NONE) {
      // The edge from a to b is the one that a strip cannot leave by.
      a = 3 * triangle + (this.#isOpen(3 * triangle + 2) ? (this.#isOpen(3 * triangle) ? 2 : 1) : 0);
      slots.push(a, 0);
    } else if (twins[a] !== twins[this.#c]) {
      [first, second] = [twins[a] === twins[this.#a] ? SLOT_KEEPS : 0, SLOT_KEEPS];
    }
    const isTurned = this.#isOpen(previousCorner(a)) && !this.#isOpen(nextCorner(a));
    this.#a = a;
    slots.push((this.#b = isTurned ? previousCorner(a) : nextCorner(a)), first);
    slots.push((this.#c = isTurned ? nextCorner(a) : previousCorner(a)), second | SLOT_COMPLETES);
    this.#take(triangle);
    return true;
  }

  /** The cost of going on across the edge opposite `dropped`, whose other corners are `kept` and c. */
  #exitCost(dropped: number, kept: number): number {
    if (!this.#isOpen(dropped)) return Infinity;
    const twins = this.#twins;
    const other = this.#across[dropped];
    const one = twins[nextCorner(other)];
    const two = twins[previousCorner(other)];
    const fits = one === twins[kept] ? two === twins[this.#c] : two === twins[kept] && one === twins[this.#c];
    return fits ? this.#cost(triangleOf(other)) : Infinity;
  }

  #extendStrip(): boolean {
    const straight = this.#exitCost(this.#a, this.#b);
    const turning = this.#exitCost(this.#b, this.#a);
    if (straight === Infinity && turning === Infinity) return false;
    const keeps = turning < straight;
    const corner = this.#across[keeps ? this.#b : this.#a];
    if (this.#members > (T.m ?? 30) && (keeps ? turning : straight) > SLACK * (2 + BIAS) * this.#mean[3]) return false;
    const isNextC = this.#twins[nextCorner(corner)] === this.#twins[this.#c];
    this.#a = isNextC ? previousCorner(corner) : nextCorner(corner);
    this.#b = isNextC ? nextCorner(corner) : previousCorner(corner);
    this.slots.push((this.#c = corner), keeps ? SLOT_KEEPS | SLOT_COMPLETES : SLOT_COMPLETES);
    this.#take(triangleOf(corner));
    return true;
  }

  #take(triangle: number): void {
    const states = this.#states;
    const mean = this.#mean;
    states[triangle] = TAKEN;
    const share = 1 / ++this.#members;
    if (this.#members === 1) for (let axis = 0; axis < 3; axis++) mean[axis] = this.#centres[3 * triangle + axis];
    mean[3] += (this.#distanceSquared(triangle) * (1 - share) - mean[3]) * share;
    for (let corner = 3 * triangle, axis = 0; axis < 3; corner++, axis++) {
      mean[axis] += (this.#centres[corner] - mean[axis]) * share;
      if (!this.#isOpen(corner)) continue;
      const neighbour = triangleOf(this.#across[corner]);
      states[neighbour]--;
      this.#border[this.#borderLength++] = neighbour;
    }
  }
}

/** The slots of the soup's own triangles. It cuts the links to any others out of `across`. */
export function clusterTriangles(soup: Soup, across: Int32Array, twins: Int32Array, workspace: Workspace): Int32Array {
  const grower = new StripGrower(soup, across, twins, workspace);
  grower.packScraps(grower.growClusters());
  return grower.slots.finish();
}
