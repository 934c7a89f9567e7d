// Greedy region growing: the patch of surface that a meshlet has taken so far, and the cost of adding a triangle.
import { MESHLET_SLOTS } from '../../page-constants';
import { List, NONE, Vector } from './arrays';
import { findCentres, soup } from './soup';
import { mesh } from './topology';

/** The state of a triangle that is in a meshlet. That of a free one is its number of free neighbours. */
const TAKEN: u8 = 255;
/** Scales a triangle's cost by its number of free neighbours, so that one which would be left isolated is taken early. */
const DISTANCE_WEIGHTS = memory.data<f32>([0.05, 0.3, 1, 1]);

export class Patch {
  static centres: List<v128> = changetype<List<v128>>(0);
  static states: List<u8> = changetype<List<u8>>(0);
  /** Free triangles beside the patch. Some may have been taken since. */
  static border: List<i32> = changetype<List<i32>>(0);
  static borderLength: i32 = 0;
  static members: i32 = 0;
  /** The mean of its triangles' centres, and their mean squared distance from it. */
  static mean: v128 = f32x4(0, 0, 0, 0);
  static variance: f32 = 0;

  /** Frees all triangles, and cuts their links to the halo. */
  static prepare(): void {
    Patch.centres = findCentres();
    Patch.border = List.of<i32>(3 * MESHLET_SLOTS);
    Patch.states = List.filled<u8>(soup.count, 0);
    for (let corner = 4 * soup.count; corner < 4 * soup.total; corner++) {
      if (mesh.opposite[corner] != NONE) mesh.opposite[mesh.opposite[corner]] = NONE;
    }
    for (let triangle = 0; triangle < soup.count; triangle++) {
      const isLinked = i32x4.ne(changetype<List<v128>>(mesh.opposite)[triangle], i32x4.splat(NONE));
      Patch.states[triangle] = <u8>popcnt(i32x4.bitmask(isLinked));
    }
  }

  static start(seed: i32): void {
    Patch.members = Patch.borderLength = 0;
    Patch.mean = Patch.centres[seed];
    Patch.variance = 0;
  }

  @inline
  static isFree(triangle: i32): bool {
    return Patch.states[triangle] != TAKEN;
  }

  /** Whether a free triangle lies opposite the edge opposite a corner. */
  @inline
  static isOpen(corner: i32): bool {
    const other = mesh.opposite[corner];
    return other != NONE && Patch.isFree(other >> 2);
  }

  @inline
  static cost(triangle: i32): f32 {
    const offset = f32x4.sub(Patch.centres[triangle], Patch.mean);
    return (
      (Vector.dot(offset, offset) + Patch.variance) * load<f32>(DISTANCE_WEIGHTS + 4 * <usize>Patch.states[triangle])
    );
  }

  @inline
  static take(triangle: i32): void {
    const share: f32 = 1 / <f32>++Patch.members;
    const offset = f32x4.sub(Patch.centres[triangle], Patch.mean);
    Patch.variance += (Vector.dot(offset, offset) * (1 - share) - Patch.variance) * share;
    Patch.mean = f32x4.add(Patch.mean, Vector.scale(offset, share));
    Patch.states[triangle] = TAKEN;
    for (let corner = 4 * triangle; corner < 4 * triangle + 3; corner++) {
      if (!Patch.isOpen(corner)) continue;
      const neighbour = mesh.opposite[corner] >> 2;
      Patch.states[neighbour] -= 1;
      Patch.border[Patch.borderLength++] = neighbour;
    }
  }

  static giveBack(triangle: i32): void {
    Patch.states[triangle] = 0;
    for (let corner = 4 * triangle; corner < 4 * triangle + 3; corner++) {
      if (!Patch.isOpen(corner)) continue;
      Patch.states[triangle] += 1;
      Patch.states[mesh.opposite[corner] >> 2] += 1;
    }
  }
}
