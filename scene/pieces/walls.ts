/**
 * Where two solid pieces touch, each has outer faces that lie inside the whole: the walls. Each outer face has a key
 * (`formats/grid/face-key.ts`), and it is a wall if another grid has the negated key. A piece compares its keys only
 * with those of the pieces whose bounds touch its own, so no process ever holds the keys of all.
 */
import { sum } from '../../common/collections.ts';
import { AXES, emptyBox, type Box } from '../../common/geometry.ts';
import type { VertexAttributes } from '../../formats/sink.ts';
import type { BlobRef, BlobSource } from '../asset.ts';
import type { Recording } from './recording.ts';

/** A piece that has been read, and still has its walls. */
export interface SolidPiece {
  kind: 'solid';
  recording: BlobRef;
  /** The keys of its outer faces, as sorted doubles. */
  keys: BlobRef;
  bounds: Box;
}

/** All the values of some arrays, sorted, once each and without 0. */
export function sortedUnion(arrays: Float64Array[]): Float64Array {
  const all = new Float64Array(sum(arrays.map(({ length }) => length)));
  let filled = 0;
  for (const array of arrays) all.set(array, (filled += array.length) - array.length);
  all.sort();
  let kept = 0;
  for (let at = 0; at < all.length; at++)
    if (all[at] !== 0 && (kept === 0 || all[at] !== all[kept - 1])) all[kept++] = all[at];
  return all.subarray(0, kept);
}

/** For each vertex pool, which is one grid, the sorted keys of its outer faces. */
export function findHulls({ pools, parts }: Recording): Float64Array[] {
  const keysByPool = pools.map((): Float64Array[] => []);
  for (const { pool, batches } of parts) for (const [, , keys] of batches) if (keys) keysByPool[pool].push(keys);
  return keysByPool.map(sortedUnion);
}

export function measureRecording({ pools }: Recording): Box {
  const { min, max } = emptyBox();
  for (const [positions] of pools.flat()) {
    for (let at = 0; at < positions.length; at++) {
      if (positions[at] < min[at % 3]) min[at % 3] = positions[at];
      if (positions[at] > max[at % 3]) max[at % 3] = positions[at];
    }
  }
  return { min, max };
}

/** For each box, the indices of the others that touch it, in order. It sweeps along x. */
export function findNeighbours(boxes: Box[]): number[][] {
  const neighbours = boxes.map((): number[] => []);
  const order = [...boxes.keys()].sort((a, b) => boxes[a].min[0] - boxes[b].min[0] || 0);
  order.forEach((one, at) => {
    const { min, max } = boxes[one];
    for (let next = at + 1; next < order.length && boxes[order[next]].min[0] <= max[0]; next++) {
      const other = order[next];
      if (!AXES.every((axis) => boxes[other].min[axis] <= max[axis] && min[axis] <= boxes[other].max[axis])) continue;
      neighbours[one].push(other);
      neighbours[other].push(one);
    }
  });
  return neighbours.map((list) => list.sort((a, b) => a - b));
}

/** Adds to `walls` each key of one sorted list whose negation is in another. */
function addOpposed(keys: Float64Array, others: Float64Array, walls: Set<number>): void {
  for (let at = 0, other = others.length - 1; at < keys.length && other >= 0;) {
    if (keys[at] === -others[other]) walls.add(keys[at++]);
    else if (keys[at] < -others[other]) at++;
    else other--;
  }
}

/** The elements of the triangles in `kept`, from an array with the same number of elements for each of `count`. */
function selectTriangles<Values extends Uint32Array | NonNullable<VertexAttributes[keyof VertexAttributes]>>(
  values: Values,
  kept: number[],
  count: number,
): Values {
  const width = values.length / count;
  for (let to = 0; to < kept.length; to++) {
    for (let k = 0; k < width; k++) values[to * width + k] = values[kept[to] * width + k];
  }
  return values.subarray(0, kept.length * width) as Values;
}

/** Drops the triangles that lie against another grid of this piece or of a neighbour, in place. */
export async function removeWalls(recording: Recording, neighbourKeys: BlobRef[], blobs: BlobSource): Promise<void> {
  const hulls = findHulls(recording);
  const walls = hulls.map(() => new Set<number>());
  hulls.forEach((keys, pool) => {
    for (const others of hulls) if (others !== keys) addOpposed(keys, others, walls[pool]);
  });
  for (const blob of neighbourKeys) {
    const { buffer, byteOffset, length } = await blobs.read(blob);
    hulls.forEach((keys, pool) => addOpposed(keys, new Float64Array(buffer, byteOffset, length / 8), walls[pool]));
  }
  for (const part of recording.parts) {
    part.batches = part.batches.map(([indices, corners = {}, keys]) => {
      if (!keys) return [indices, corners];
      const kept: number[] = [];
      for (let at = 0; at < keys.length; at++) if (!walls[part.pool].has(keys[at])) kept.push(at);
      const attributes = Object.entries(corners).map(([name, values]) => [
        name,
        values && selectTriangles(values, kept, keys.length),
      ]);
      return [
        selectTriangles(indices, kept, keys.length),
        Object.fromEntries(attributes),
        selectTriangles(keys, kept, keys.length),
      ];
    });
  }
}
