// Ray queries against the scene, for terrain height and collision.
import * as z from 'zod';
import { scale, type Vec3 } from '../common/geometry.ts';
import type { BlobSource } from '../scene/asset.ts';
import { locatePlace, type PickedPrimitive } from '../scene/graph/places.ts';
import { validate } from '../scene/graph/validate.ts';
import { intersectSurfaces } from '../scene/rays/intersect.ts';
import type { RenderList } from '../scene/render-list.ts';

/** In the world. The direction may have any length. */
export interface QueryRay {
  origin: Vec3;
  direction: Vec3;
  /** Default: no limit. */
  maxDistance?: number;
}

export interface RayHit extends PickedPrimitive {
  /** From the ray's origin, in the world's units. */
  distance: number;
  point: Vec3;
  /** The triangle's unit normal, on the side that the ray comes from. */
  normal: Vec3;
}

const vector = z.tuple([z.number(), z.number(), z.number()]);
const raysSchema = z.array(
  z.strictObject({
    origin: vector,
    direction: vector.refine((values) => Math.hypot(...values) > 0, 'a direction cannot be [0, 0, 0]'),
    maxDistance: z.union([z.number().min(0), z.literal(Infinity)]).optional(),
  }),
);

export const checkRays = (rays: readonly QueryRay[]): QueryRay[] => validate(raysSchema, rays);

export async function castRays(
  rays: QueryRay[],
  list: RenderList,
  blobs: BlobSource,
  signal?: AbortSignal,
): Promise<(RayHit | undefined)[]> {
  const paths = rays.map(({ origin, direction, maxDistance = Infinity }) => {
    return { origin, direction: scale(direction, 1 / Math.hypot(...direction)), reach: maxDistance };
  });
  return (await intersectSurfaces(paths, list, blobs, signal)).map((hit) => {
    if (!hit) return undefined;
    const { place, ...geometry } = hit;
    return { ...locatePlace(list, place)!, ...geometry };
  });
}
