// The nearest triangle along each of many rays. It runs on the CPU, on pages of full detail, so that the cluster and
// the camera have no part in the result. Rays go through a hierarchy over each part's pages, and then through one over
// the triangles of each page that they reach; only those pages are read, one at a time.
import { mat4n } from 'wgpu-matrix';
import { getOrInsert } from '../../common/collections.ts';
import { add, cross, dot, scale, subtract, transformBox, transformPoint, unit, vec3Of } from '../../common/geometry.ts';
import type { Box, Matrix, Vec3 } from '../../common/geometry.ts';
import { fullPages, type BlobSource, type Page, type Part } from '../asset.ts';
import { BVH_FLOATS, buildBvh, type Bvh } from '../bvh.ts';
import { instanceMatrices } from '../graph/exact-bounds.ts';
import { asFloats, rowLayout } from '../pages/soup.ts';
import { unpackPages } from '../pages/unpack.ts';
import type { RenderList, SurfaceItem } from '../render-list.ts';
import { meetsBox, triangleDistance, visitItems, type RayPath } from './ray-tests.ts';

export interface SurfaceIntersection {
  distance: number;
  point: Vec3;
  /** The triangle's own, in the world, on the side that the ray comes from. */
  normal: Vec3;
  place: number;
}

/** A ray in the coordinates of one instance. Its distances stay those of the world. */
interface LocalRay extends RayPath {
  index: number;
  matrix: Matrix;
  firstPlace: number;
}

const LEAF_ITEMS = 4;
const pageHierarchies = new WeakMap<Part, { pages: Page[]; bvh: Bvh }>();

function hierarchyOverPages(part: Part): { pages: Page[]; bvh: Bvh } {
  if (!pageHierarchies.has(part)) {
    const pages = fullPages(part);
    const boxes = Float32Array.from(pages.flatMap(({ bounds }) => [...bounds.min, 0, ...bounds.max, 0]));
    pageHierarchies.set(part, { pages, bvh: buildBvh(boxes, 1) });
  }
  return pageHierarchies.get(part)!;
}

async function readTriangles(page: Page, { hasColors, coords }: Part, blobs: BlobSource) {
  const layout = rowLayout('triangles', { normals: true, colors: hasColors, coords: coords !== 'none' });
  const { rows, ids } = unpackPages([{ ...page, bytes: await blobs.read(page.blob) }], layout);
  const [floats, { stride }] = [asFloats(rows), layout];
  const boxes = new Float32Array(ids.length * BVH_FLOATS);
  for (let triangle = 0; triangle < ids.length; triangle++) {
    for (let axis = 0, at = 3 * triangle * stride; axis < 3; axis++, at++) {
      boxes[triangle * BVH_FLOATS + axis] = Math.min(floats[at], floats[at + stride], floats[at + 2 * stride]);
      boxes[triangle * BVH_FLOATS + 4 + axis] = Math.max(floats[at], floats[at + stride], floats[at + 2 * stride]);
    }
  }
  const cornersOf = (triangle: number): Vec3[] =>
    [0, 1, 2].map((corner) => vec3Of((axis) => floats[(3 * triangle + corner) * stride + axis]));
  return { ids, cornersOf, bvh: buildBvh(boxes, LEAF_ITEMS) };
}

class RayCaster {
  readonly hits: (SurfaceIntersection | undefined)[];
  readonly #rays: RayPath[];
  readonly #list: RenderList;
  readonly #blobs: BlobSource;

  constructor(rays: RayPath[], list: RenderList, blobs: BlobSource) {
    [this.#rays, this.#list, this.#blobs] = [rays, list, blobs];
    this.hits = rays.map(() => undefined);
  }

  async castAt(item: SurfaceItem, signal?: AbortSignal): Promise<void> {
    for (const [page, rays] of await this.#sortIntoPages(item)) {
      signal?.throwIfAborted();
      const reaching = rays.filter((ray) => meetsBox(this.#shorten(ray), page.bounds));
      if (reaching.length === 0) continue;
      const { ids, cornersOf, bvh } = await readTriangles(page, item.part, this.#blobs);
      for (const ray of reaching) {
        visitItems(bvh, this.#shorten(ray), (triangle) => this.#test(item, ray, cornersOf(triangle), ids[triangle]));
      }
    }
  }

  #shorten(ray: LocalRay): LocalRay {
    ray.reach = this.hits[ray.index]?.distance ?? ray.reach;
    return ray;
  }

  async #sortIntoPages(item: SurfaceItem): Promise<Map<Page, LocalRay[]>> {
    const { part, instances } = item;
    const reaches = (box: Box) => (index: number) => meetsBox(this.#rays[index], box);
    const near = [...this.#rays.keys()].filter(reaches(transformBox(item.matrix, (instances ?? part).bounds)));
    const byPage = new Map<Page, LocalRay[]>();
    if (near.length === 0) return byPage;
    const { pages, bvh } = hierarchyOverPages(part);
    for (const [instance, matrix] of (await instanceMatrices(item, this.#blobs)).entries()) {
      const firstPlace = item.place + instance * Math.ceil(part.count / 2 ** this.#list.placeShift);
      const inverse = mat4n.inverse(matrix);
      const turn = mat4n.setTranslation(inverse, [0, 0, 0]);
      for (const index of near.filter(reaches(transformBox(matrix, part.bounds)))) {
        const { origin, direction, reach } = this.#rays[index];
        const path = { origin: transformPoint(inverse, origin), direction: transformPoint(turn, direction), reach };
        const ray = { ...path, index, matrix, firstPlace };
        visitItems(bvh, ray, (page) => getOrInsert(byPage, pages[page], () => []).push(ray));
      }
    }
    return byPage;
  }

  #test({ clip }: SurfaceItem, ray: LocalRay, corners: Vec3[], id: number): void {
    const distance = triangleDistance(ray, corners);
    if (distance === undefined) return;
    const place = ray.firstPlace + (id >>> this.#list.placeShift);
    const [before, { origin, direction }] = [this.hits[ray.index], this.#rays[ray.index]];
    if (before && (distance - before.distance || place - before.place) >= 0) return;
    const point = add(origin, scale(direction, distance));
    if ((clip ?? this.#list.clipPlanes)?.some(({ normal, offset }) => dot(normal, point) > offset)) return;
    const [a, b, c] = corners.map((corner) => transformPoint(ray.matrix, corner));
    const normal = unit(cross(subtract(b, a), subtract(c, a)));
    this.hits[ray.index] = { distance, point, place, normal: scale(normal, dot(normal, direction) > 0 ? -1 : 1) };
    ray.reach = distance;
  }
}

/** The rays are in the world, and their directions have length 1. */
export async function intersectSurfaces(
  rays: RayPath[],
  list: RenderList,
  blobs: BlobSource,
  signal?: AbortSignal,
): Promise<(SurfaceIntersection | undefined)[]> {
  const caster = new RayCaster(rays, list, blobs);
  for (const item of list.surfaces) if (item.part.primitive === 'triangles') await caster.castAt(item, signal);
  return caster.hits;
}
