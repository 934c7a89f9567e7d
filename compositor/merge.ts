// Depth compositing of opaque tiles.
import { InputError } from '../common/errors.ts';
import type { Rect } from '../common/geometry.ts';
import type { TilePlanes } from '../common/plan.ts';
import { allocateFresh } from './buffer-pool.ts';
import { copyOut, KernelArena, kernels, paddedSize } from './kernel-arena.ts';
import { isColorOnly, isDepthOnly, newPlane, selectPlanes } from './planes.ts';
import { splitIntoChunks, uniteTiles, type TileSlice, type UnionChunk } from './run-union.ts';
import type { OpaqueTile } from './tile.ts';

/**
 * Keeps the least (depth, place, colour) of each pixel in `rect`, so the order of the tiles does not matter.
 * The result has only `planes`, and no colours if any tile was cut down to its depth.
 */
export function mergeOpaque(
  inputs: readonly OpaqueTile[],
  rect: Rect,
  allocate = allocateFresh,
  planes: TilePlanes = 'all',
): OpaqueTile {
  if (inputs.some(isColorOnly)) throw new InputError('A tile that was cut down to its colours cannot be merged.');
  const union = uniteTiles(
    planes === 'depth' ? inputs.map((tile) => selectPlanes(tile, planes)) : inputs,
    rect,
    allocate,
  );
  const { runs, pixelCount, tiles } = union;
  if (tiles.length === 1) return selectPlanes(tiles[0], planes);
  const depth = newPlane(Float32Array, planes === 'color' ? 0 : pixelCount, allocate);
  const place = newPlane(Uint32Array, depth.length, allocate);
  const color = newPlane(Uint32Array, tiles.some(isDepthOnly) ? 0 : pixelCount, allocate);
  for (const chunk of splitIntoChunks(union)) {
    const merged = mergeChunk(chunk);
    const stride = paddedSize((chunk.end - chunk.first) * 4);
    [depth, place, color].forEach((plane, i) => copyOut(merged + i * stride, plane.subarray(chunk.first, chunk.end)));
  }
  return { kind: 'opaque', rect, runs, color, depth, place };
}

/** Returns the address of the merged planes: depth, place and colour. */
function mergeChunk({ first, end, slices }: UnionChunk<OpaqueTile>): number {
  const arena = new KernelArena();
  const stride = paddedSize((end - first) * 4);
  // A tile that covers the whole chunk saves one pass. Otherwise the planes start with all bits set, which is farthest.
  const base = slices.find((slice) => slice.end - slice.first === end - first);
  const target = base ? putPlanes(arena, base) : arena.filled(stride * 3, 0xff);
  for (const slice of slices) {
    if (slice === base) continue;
    const rest = arena.rest();
    const [spans, source] = [rest.put(slice.spans), putPlanes(rest, slice)];
    const sourceStride = paddedSize((slice.end - slice.first) * 4);
    kernels.keepNearest(spans, slice.spans.length / 2, source, sourceStride, target, stride);
  }
  return target;
}

function putPlanes(arena: KernelArena, { tile, first, end }: TileSlice<OpaqueTile>): number {
  const address = arena.put(tile.depth.subarray(first, end));
  arena.put(tile.place.subarray(first, end));
  if (isDepthOnly(tile)) arena.reserve((end - first) * 4);
  else arena.put(tile.color.subarray(first, end));
  return address;
}
