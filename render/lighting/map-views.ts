// The orthographic views from which depth maps are drawn. They depend on the scene alone, never on the camera or the
// cluster, so every worker draws the same maps and they do not flicker in a film.
import { add, centreOf, cross, dot, emptyBox, growBox, isEmptyBox, radiusOf } from '../../common/geometry.ts';
import { scale, subtract, transformBox, unit, uniteBoxes, vec3Of, type Box, type Vec3 } from '../../common/geometry.ts';
import type { View } from '../../common/view.ts';
import type { SurfaceItem } from '../../scene/render-list.ts';
import type { Eye } from '../eye.ts';

/** The texels at each side of a map that nothing reaches. */
const RIM_TEXELS = 4;
/** Points and lines that are sized in pixels take the share of a map that they take of a picture this wide. */
const PICTURE_PIXELS = 1280;
const BOUNDS_CELLS = 12;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

export interface MapView {
  view: View;
  /** The depths that the map stores as 0 and 1. */
  depths: [number, number];
}

/** Around all that casts a shadow. It is rounded to a grid, so that texels stay in place while content moves a little. */
export function casterBounds(surfaces: readonly SurfaceItem[]): Box {
  const bounds = surfaces
    .filter(({ transparent }) => !transparent)
    .map(({ matrix, instances, part, radius }) =>
      growBox(transformBox(matrix, (instances ?? part).bounds), radius?.max),
    )
    .reduce(uniteBoxes, emptyBox());
  if (isEmptyBox(bounds)) return { min: [-1, -1, -1], max: [1, 1, 1] };
  const cell = 2 ** Math.floor(Math.log2((radiusOf(bounds) || 1) / BOUNDS_CELLS));
  return {
    min: vec3Of((axis) => Math.floor(bounds.min[axis] / cell - 0.25) * cell),
    max: vec3Of((axis) => Math.ceil(bounds.max[axis] / cell + 0.25) * cell),
  };
}

/** Directions that are spread evenly over a hemisphere, along a Fibonacci spiral. */
export const spreadDirections = (count: number): Vec3[] =>
  Array.from({ length: count }, (_, index) => {
    const height = (index + 0.5) / count;
    const ring = Math.sqrt(1 - height ** 2);
    return [ring * Math.cos(GOLDEN_ANGLE * index), height, ring * Math.sin(GOLDEN_ANGLE * index)];
  });

/** Looks at a box from a direction. The view from the opposite direction is its mirror image, in x and in depth. */
export function viewFrom(direction: Vec3, bounds: Box, side: number): MapView {
  const forward = scale(unit(direction), -1);
  const right = unit(cross(forward, Math.abs(forward[1]) < 0.99 ? [0, 1, 0] : [0, 0, 1]));
  const up = cross(right, forward);
  const [radius, size] = [radiusOf(bounds), subtract(bounds.max, bounds.min)];
  const reachAlong = (axis: Vec3): number => dot(axis.map(Math.abs) as Vec3, size) / 2;
  const half = (Math.max(reachAlong(right), reachAlong(up), radius / 16) * side) / (side - 2 * RIM_TEXELS);
  const view: View = {
    eye: add(centreOf(bounds), scale(forward, -2 * radius)),
    right,
    up,
    forward,
    orthographic: true,
    window: { left: -half, right: half, bottom: -half, top: half },
    width: side,
    height: side,
    density: [side / PICTURE_PIXELS, side / PICTURE_PIXELS],
    near: radius * 2 ** -20,
  };
  return { view, depths: [0.9 * radius, 3.1 * radius] };
}

/** A map as a draw's eye sees it: `DepthMapView` of `lights.wgsl`. */
export function describeMap({ view, depths: [nearest, farthest] }: MapView, eye: Eye): Record<string, unknown> {
  const texel = (view.window.right - view.window.left) / view.width;
  const [shift, middle] = [subtract(eye.view.eye, view.eye), (view.width - 1) / 2];
  const row = (axis: Vec3, per: number, offset: number): number[] => [
    ...scale(eye.turn(axis), eye.unit / per),
    dot(axis, shift) / per + offset,
  ];
  const span = farthest - nearest;
  return {
    toMap: [
      ...row(view.right, texel, middle),
      ...row(view.up, -texel, middle),
      ...row(view.forward, span, -nearest / span),
    ],
    direction: eye.turn(scale(view.forward, -1)),
    texelSize: texel / eye.unit,
  };
}
