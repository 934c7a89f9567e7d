// Depth cueing: points that have no normal cannot be lit, so the farther ones are drawn darker.
import { centreOf, dot, emptyBox, isEmptyBox, radiusOf, subtract, transformBox } from '../../common/geometry.ts';
import { uniteBoxes, type Box, type Vec3 } from '../../common/geometry.ts';
import type { SurfaceItem } from '../../scene/render-list.ts';
import type { Eye } from '../eye.ts';

const cloudBounds = new WeakMap<SurfaceItem[], Box>();

function boundsOfClouds(surfaces: SurfaceItem[]): Box {
  if (!cloudBounds.has(surfaces)) {
    const clouds = surfaces.filter(({ part, unlit, radius }) => part.primitive === 'points' && !unlit && !radius);
    const boxes = clouds.map(({ matrix, instances, part }) => transformBox(matrix, (instances ?? part).bounds));
    cloudBounds.set(surfaces, boxes.reduce(uniteBoxes, emptyBox()));
  }
  return cloudBounds.get(surfaces)!;
}

/** `depthCue` of `region.wgsl`. `head` points to the camera, in the world. A flat cloud that faces it keeps its colours. */
export function measureDepthCue(surfaces: SurfaceItem[], head: Vec3, eye: Eye): [number, number] {
  const bounds = boundsOfClouds(surfaces);
  if (isEmptyBox(bounds) || radiusOf(bounds) === 0) return [0, 0];
  const depth = dot(head.map(Math.abs) as Vec3, subtract(bounds.max, bounds.min));
  const front = dot(head, subtract(centreOf(bounds), eye.view.eye)) + depth / 2;
  return [front / eye.unit, eye.unit / Math.max(depth, radiusOf(bounds))];
}
