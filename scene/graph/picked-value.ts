// The value of a surface's array at a picked point, interpolated in the primitive that was hit.
import { mat4n } from 'wgpu-matrix';
import { cross, dot, length, subtract, transformPoint, type Box, type Vec3 } from '../../common/geometry.ts';
import { fullPages, type BlobSource } from '../asset.ts';
import { asFloats, rowLayout } from '../pages/soup.ts';
import { unpackPages } from '../pages/unpack.ts';
import { decodeSample, PLAIN_ENCODING } from '../sample-encoding.ts';
import { instanceMatrices } from './exact-bounds.ts';
import type { SurfaceHit } from './places.ts';

export interface PickedValue {
  /** The array that colours the surface, and its value at the point. A scan's samples have an empty name. */
  array?: string;
  value?: number;
}

/** The picked point is only as exact as a depth buffer, so the primitive is looked for in this many nearest pages. */
const PAGES_SEARCHED = 16;

const distanceTo = ({ min, max }: Box, point: Vec3): number =>
  Math.hypot(...point.map((x, axis) => Math.max(min[axis] - x, 0, x - max[axis])));

/** The weights of a primitive's corners at a point that lies on it or close to it: barycentric coordinates. */
function weightsAt(corners: Vec3[], point: Vec3): number[] {
  const [a, b, c] = corners.map((corner) => subtract(corner, point));
  if (!b) return [1];
  if (!c) return [length(b), length(a)];
  const normal = cross(subtract(b, a), subtract(c, a));
  return [cross(b, c), cross(c, a), cross(a, b)].map((area) => Math.max(dot(area, normal), 0));
}

/** `point` is in the world. The result is empty where the surface has no value. */
export async function readPickedValue(
  { item, instance, primitive }: SurfaceHit,
  point: Vec3,
  blobs: BlobSource,
): Promise<PickedValue> {
  const { part } = item;
  const { labelColors } = item.asset;
  if (part.coords !== 'scalar' && !labelColors) return {};
  const local = transformPoint(mat4n.inverse((await instanceMatrices(item, blobs))[instance]), point);
  const pages = fullPages(part).sort((a, b) => distanceTo(a.bounds, local) - distanceTo(b.bounds, local));
  const layout = rowLayout(part.primitive, { normals: true, colors: part.hasColors, coords: part.coords !== 'none' });
  for (const page of pages.slice(0, PAGES_SEARCHED)) {
    const { rows, ids } = unpackPages([{ ...page, bytes: await blobs.read(page.blob) }], layout);
    const [floats, found] = [asFloats(rows), ids.indexOf(primitive)];
    if (found < 0) continue;
    const starts = Array.from({ length: layout.corners }, (_, k) => (found * layout.corners + k) * layout.stride);
    if (labelColors) {
      const picked = rows[starts[0] + layout.color] & 0xffffff;
      const [label] = labelColors.find(([, [red, green, blue]]) => picked === red + (green << 8) + (blue << 16)) ?? [];
      return label === undefined ? {} : { array: '', value: label };
    }
    const corners = starts.map((at): Vec3 => [floats[at], floats[at + 1], floats[at + 2]]);
    const [weights, values] = [weightsAt(corners, local), starts.map((at) => floats[at + layout.coords])];
    const total = weights.reduce((sum, weight) => sum + weight) || 1;
    // As differences from the first corner, so that a cell's value comes back exactly.
    const stored = values.reduce((sum, value, k) => sum + (weights[k] / total) * (value - values[0]), values[0]);
    const value = decodeSample(stored, part.valueEncoding ?? PLAIN_ENCODING);
    return Number.isFinite(value) ? { array: item.asset.scalar?.name, value } : {};
  }
  return {};
}
