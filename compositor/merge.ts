// Z-assembly.
import type { Rect } from '../common/geometry.ts';
import { splitIntoChunks, uniteTiles, type UnionChunk, type TileSlice } from './run-union.ts';
import { allocate, isDepthOnly } from './planes.ts';
import { copyOut, kernels, KernelArena, paddedSize } from './kernel-arena.ts';
import type { OpaqueTile } from './tile.ts';

/**
 * Keeps the least (depth, place, colour) of each pixel in `rect`, so the order of the tiles does not matter.
 * If any was cut down to its depth, so is the result.
 */
export function mergeOpaque(inputs: readonly OpaqueTile[], rect: Rect): OpaqueTile {
  const overlay = uniteTiles(inputs, rect);
  const { runs, pixelCount, tiles } = overlay;
  if (tiles.length === 1) return tiles[0];
  const depth = new Float32Array(allocate(pixelCount * 4));
  const place = new Uint32Array(allocate(pixelCount * 4));
  const color = new Uint32Array(allocate(tiles.some(isDepthOnly) ? 0 : pixelCount * 4));
  for (const chunk of splitIntoChunks(overlay)) {
    const planes = mergeChunk(chunk);
    const stride = paddedSize((chunk.end - chunk.first) * 4);
    [depth, place, color].forEach((plane, i) => copyOut(planes + i * stride, plane.subarray(chunk.first, chunk.end)));
  }
  return { kind: 'opaque', rect, runs, color, depth, place };
}

function mergeChunk({ first, end, slices: portions }: UnionChunk<OpaqueTile>): number {
  const scratch = new KernelArena();
  const stride = paddedSize((end - first) * 4);
  // A tile that covers the whole chunk is a better start than planes of "infinitely far".
  const base = portions.find((portion) => portion.end - portion.first === end - first);
  const target = base ? putPlanes(scratch, base) : scratch.filled(stride * 3, 0xff);
  for (const portion of portions) {
    if (portion === base) continue;
    const rest = scratch.rest();
    const [spans, source] = [rest.put(portion.spans), putPlanes(rest, portion)];
    const sourceStride = paddedSize((portion.end - portion.first) * 4);
    kernels.keepNearest(spans, portion.spans.length / 2, source, sourceStride, target, stride);
  }
  return target;
}

function putPlanes(scratch: KernelArena, { tile, first, end }: TileSlice<OpaqueTile>): number {
  const address = scratch.put(tile.depth.subarray(first, end));
  scratch.put(tile.place.subarray(first, end));
  if (isDepthOnly(tile)) scratch.reserve((end - first) * 4);
  else scratch.put(tile.color.subarray(first, end));
  return address;
}
