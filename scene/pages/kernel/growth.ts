// The patch of surface that a cluster has taken so far, and which free triangle suits it best.
import { List, NONE, Vector } from './arrays';
import { CLUSTER_SLOTS } from './slots';
import { findCentres, soup } from './soup';
import { mesh } from './topology';

/** The state of a triangle that is in a cluster. That of a free one is its number of free neighbours. */
const TAKEN: u8 = 255;
/** How far away a triangle seems, by its free neighbours: one that would be left stranded is taken early. */
const REMOTENESS = memory.data<f32>([0.05, 0.3, 1, 1]);

export class Patch {
  static centres: List<v128> = changetype<List<v128>>(0);
  static states: List<u8> = changetype<List<u8>>(0);
  /** Free triangles beside the patch. Some may have been taken since. */
  static border: List<i32> = changetype<List<i32>>(0);
  static borderLength: i32 = 0;
  static members: i32 = 0;
  /** The mean of its triangles' centres, and their mean squared distance from it. */
  static mean: v128 = f32x4(0, 0, 0, 0);
  static spread: f32 = 0;

  /** Frees all triangles, and cuts their links to the guests. */
  static prepare(): void {
    Patch.centres = findCentres();
    Patch.border = List.of<i32>(3 * CLUSTER_SLOTS);
    Patch.states = List.filled<u8>(soup.count, 0);
    for (let corner = 4 * soup.count; corner < 4 * soup.total; corner++) {
      if (mesh.across[corner] != NONE) mesh.across[mesh.across[corner]] = NONE;
    }
    for (let triangle = 0; triangle < soup.count; triangle++) {
      const isLinked = i32x4.ne(changetype<List<v128>>(mesh.across)[triangle], i32x4.splat(NONE));
      Patch.states[triangle] = <u8>popcnt(i32x4.bitmask(isLinked));
    }
  }

  static start(seed: i32): void {
    Patch.members = Patch.borderLength = 0;
    Patch.mean = Patch.centres[seed];
    Patch.spread = 0;
  }

  @inline
  static isFree(triangle: i32): bool {
    return Patch.states[triangle] != TAKEN;
  }

  /** Whether a free triangle lies across the edge opposite a corner. */
  @inline
  static isOpen(corner: i32): bool {
    const other = mesh.across[corner];
    return other != NONE && Patch.isFree(other >> 2);
  }

  @inline
  static cost(triangle: i32): f32 {
    const offset = f32x4.sub(Patch.centres[triangle], Patch.mean);
    return (Vector.dot(offset, offset) + Patch.spread) * load<f32>(REMOTENESS + 4 * <usize>Patch.states[triangle]);
  }

  @inline
  static take(triangle: i32): void {
    const share: f32 = 1 / <f32>++Patch.members;
    const offset = f32x4.sub(Patch.centres[triangle], Patch.mean);
    Patch.spread += (Vector.dot(offset, offset) * (1 - share) - Patch.spread) * share;
    Patch.mean = f32x4.add(Patch.mean, Vector.scale(offset, share));
    Patch.states[triangle] = TAKEN;
    for (let corner = 4 * triangle; corner < 4 * triangle + 3; corner++) {
      if (!Patch.isOpen(corner)) continue;
      const neighbour = mesh.across[corner] >> 2;
      Patch.states[neighbour] -= 1;
      Patch.border[Patch.borderLength++] = neighbour;
    }
  }

  static giveBack(triangle: i32): void {
    Patch.states[triangle] = 0;
    for (let corner = 4 * triangle; corner < 4 * triangle + 3; corner++) {
      if (!Patch.isOpen(corner)) continue;
      Patch.states[triangle] += 1;
      Patch.states[mesh.across[corner] >> 2] += 1;
    }
  }
}
