// Where a level crosses one cell of any shape. This is marching cubes with its table worked out from the cell's faces.
import { getOrInsert } from '../../common/collections.ts';

/** A closed polygon, as the two nodes of each edge that it crosses: first the one below the level, then the other. */
export type ContourLoop = number[];

interface Crossing {
  below: number;
  above: number;
  /** The crossings that it is joined to, one on each face at its edge. */
  neighbours: Crossing[];
  isUsed: boolean;
}

/**
 * On each face, a segment cuts off every run of corners that are above the level. That rule needs nothing but the
 * face, whichever way it is wound, so the two cells at a face agree and the surface has no cracks.
 */
export function findContourLoops(
  faces: readonly ArrayLike<number>[],
  isAbove: (node: number) => boolean,
): ContourLoop[] {
  const crossings = new Map<number, Crossing>();
  const crossingOn = (below: number, above: number): Crossing =>
    getOrInsert(crossings, below * 2 ** 26 + above, () => ({ below, above, neighbours: [], isUsed: false }));

  for (const face of faces) {
    const nodeAt = (corner: number): number => face[corner % face.length];
    for (let before = 0; before < face.length; before++) {
      if (isAbove(nodeAt(before)) || !isAbove(nodeAt(before + 1))) continue;
      let after = before + 2;
      while (isAbove(nodeAt(after))) after++;
      const entry = crossingOn(nodeAt(before), nodeAt(before + 1));
      const exit = crossingOn(nodeAt(after), nodeAt(after - 1));
      entry.neighbours.push(exit);
      exit.neighbours.push(entry);
    }
  }

  const loops: ContourLoop[] = [];
  for (const start of crossings.values()) {
    const loop: ContourLoop = [];
    for (let next: Crossing | undefined = start; next && !next.isUsed;) {
      next.isUsed = true;
      loop.push(next.below, next.above);
      next = next.neighbours.find(({ isUsed }) => !isUsed);
    }
    if (loop.length >= 6) loops.push(loop);
  }
  return loops;
}
