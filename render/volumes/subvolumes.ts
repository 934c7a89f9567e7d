// Cuts space, as a k-d tree does, into subvolumes that one dispatch can march: each has few enough bricks for the GPU's
// memory, few enough volumes for the uniform, and few enough steps for a thread.
import { mat4n } from 'wgpu-matrix';
import { groupBy, sum } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import { AXES, centreOf, infiniteBox, intersectBoxes, isEmptyBox, radiusOf } from '../../common/geometry.ts';
import { splitBox, subtract, transformBox, uniteBoxes, type Box } from '../../common/geometry.ts';
import type { View } from '../../common/view.ts';
import type { TetrahedronChunk } from '../../scene/asset.ts';
import { hasTetrahedra, type BrickCandidate, type PlacedVolume } from './select.ts';

export const VOLUMES_MAX = 16;
/**
 * Mesa 22.3 silently ends a thread's loops after 65,535 iterations in all. Sorting the surfaces needs some of those, and
 * so does cutting steps at the segments of a transfer function.
 */
const ITERATIONS_MAX = 30000;
/** Volumes that still share a subvolume this much smaller than a brick really overlap, and do not merely touch. */
const OVERLAP_SHARE = 1 / 64;

export interface Subvolume {
  box: Box;
  bricks: BrickCandidate[];
}

type BricksByVolume = Map<PlacedVolume, BrickCandidate[]>;

export const groupByVolume = (bricks: BrickCandidate[]): BricksByVolume =>
  groupBy(bricks, ({ placed }) => placed.volume);

/** The shaders of the fast marcher that can draw a volume where it is alone, if there is one. */
export function findFastMarcher({ sampling, transfer }: PlacedVolume): string[] | undefined {
  if (!transfer.fitsTable) return undefined;
  if (sampling === 'midpoint') return ['lone-volume', 'march-steps'];
  return sampling === 'nearest' ? ['lone-volume', 'march-voxels'] : undefined;
}

/** A ray searches for a tetrahedron at each open face, which takes about this many iterations. */
const SEARCH_ITERATIONS = 40;

/** The iterations in an average chunk, times the number of chunks that would span the diagonal. */
function estimateWalk(chunks: BrickCandidate[], diagonal: number): number {
  const walks = chunks.map(({ placed: { brick, box } }) => {
    const { tetrahedra, openFaces } = brick as TetrahedronChunk;
    const steps = 2 * Math.cbrt(tetrahedra) * (1 + (SEARCH_ITERATIONS * openFaces) / (16 * tetrahedra));
    return { steps, length: radiusOf(box) };
  });
  const crossed = Math.min(chunks.length, (diagonal * chunks.length) / sum(walks.map(({ length }) => length)));
  return (crossed * sum(walks.map(({ steps }) => steps))) / chunks.length;
}

/** For the longest ray. In the general marcher a step may have two intervals, each with a binary search and two loops. */
function estimateIterations(volumes: BricksByVolume): number {
  const iterations = [...volumes].map(([volume, bricks]) => {
    const diagonal = 2 * radiusOf(bricks.map(({ placed }) => placed.box).reduce(uniteBoxes));
    const steps = hasTetrahedra(volume) ? estimateWalk(bricks, diagonal) : diagonal;
    if (volumes.size === 1 && findFastMarcher(volume)) return volume.sampling === 'midpoint' ? steps : 3 * steps;
    return 2 * steps * (1 + Math.log2(volume.transfer.segmentCount) + (volumes.size > 2 ? 2 * volumes.size : 0));
  });
  return sum(iterations);
}

/** The bounds of a turned brick reach far past it, so this tests in each volume's own grid. */
function bricksThatMeet(box: Box, volumes: BricksByVolume): BrickCandidate[] {
  return [...volumes].flatMap(([{ matrix }, bricks]) => {
    const inGrid = transformBox(mat4n.inverse(matrix), box);
    return bricks.filter(({ placed }) => !isEmptyBox(intersectBoxes(placed.box, inGrid)));
  });
}

/** The subvolumes fill all of space, and are in an order that is front to back for every ray of the view. */
export function splitIntoSubvolumes(
  bricks: BrickCandidate[],
  view: View,
  fitsMemory: (bricks: BrickCandidate[]) => boolean,
  box = infiniteBox(),
): Subvolume[] {
  const volumes = groupByVolume(bricks);
  const isCrowded = volumes.size > VOLUMES_MAX;
  if (fitsMemory(bricks) && !isCrowded && estimateIterations(volumes) <= ITERATIONS_MAX) {
    return [{ box, bricks }];
  }
  const filled = intersectBoxes(box, bricks.map(({ placed }) => placed.bounds).reduce(uniteBoxes));
  // Subvolumes that are smaller than a brick would only hold the same bricks again.
  const sizes = [...volumes.values()].map((own) => sum(own.map(({ placed }) => radiusOf(placed.bounds))) / own.length);
  const finest = sizes.reduce((least, size) => Math.min(least, size));
  if (radiusOf(filled) < finest && !isCrowded) return [{ box, bricks }];
  if (radiusOf(filled) < finest * OVERLAP_SHARE) {
    throw new InputError(`${volumes.size} volumes overlap in one place, and at most ${VOLUMES_MAX} can.`);
  }
  const size = subtract(filled.max, filled.min);
  const axis = AXES[size.indexOf(Math.max(...size))];
  const at = centreOf(filled)[axis];
  const halves = splitBox(box, axis, at).map((half, side) => {
    const near = isCrowded ? bricksThatMeet(splitBox(filled, axis, at)[side], volumes) : bricks;
    const inside = near.filter(({ placed: { bounds } }) =>
      side === 0 ? bounds.min[axis] < at : bounds.max[axis] > at,
    );
    return splitIntoSubvolumes(inside, view, fitsMemory, half);
  });
  const lowerFirst = view.orthographic ? view.forward[axis] >= 0 : view.eye[axis] < at;
  return (lowerFirst ? halves : halves.reverse()).flat();
}
