// Clipping planes, from the nodes and the settings that declare them to the world and to a file's coordinates.
import { mat4n } from 'wgpu-matrix';
import { InputError } from '../../common/errors.ts';
import { cross, dot, length, scale, vec3Of, type Matrix, type Vec3 } from '../../common/geometry.ts';
import type { Plane } from '../fields/derivation.ts';
import { IDENTITY } from './transforms.ts';

/** How many planes may clip one node, with those of its ancestors and of the scene. */
export const CLIP_PLANES_MAX = 8;
/** Planes are the same if they differ by less than this, in angle and as a share of their offsets. */
const SAME_PLANE_TOLERANCE = 1e-9;

/** A plane in the coordinates that `matrix` takes to the world. */
export interface PlacedPlane {
  plane: Plane;
  matrix: Matrix;
}

export const listPlanes = (planes: Plane | Plane[] | undefined): Plane[] => [planes ?? []].flat();

const column = (matrix: Matrix, index: number): Vec3 => vec3Of((k) => matrix[4 * index + k]);

/** The plane in the coordinates that `matrix` takes to the plane's own. */
const pullBack = ({ normal, offset }: Plane, matrix: Matrix): Plane => ({
  normal: vec3Of((axis) => dot(normal, column(matrix, axis))),
  offset: offset - dot(normal, column(matrix, 3)),
});

export const planeInWorld = ({ plane, matrix }: PlacedPlane): Plane =>
  matrix === IDENTITY ? plane : pullBack(plane, mat4n.inverse(matrix));

/** A node's own plane stays exactly as it is, so that moving the node does not build its cut again. */
export const planeInFile = (placed: PlacedPlane, fileToWorld: Matrix): Plane =>
  placed.matrix === fileToWorld ? placed.plane : pullBack(planeInWorld(placed), fileToWorld);

/** All the planes that clip a node: the scene's, and those that it has or inherits. */
export function gatherPlanes(scene: Plane | Plane[] | undefined, inherited: PlacedPlane[] = []): PlacedPlane[] {
  const planes = [...listPlanes(scene).map((plane) => ({ plane, matrix: IDENTITY })), ...inherited];
  if (planes.length <= CLIP_PLANES_MAX) return planes;
  throw new InputError(
    `At most ${CLIP_PLANES_MAX} planes may clip a node, with those of its ancestors and of the scene, not ${planes.length}.`,
  );
}

/** Whether two planes hold the same points, whichever way they face. `reach` is a size of the coordinates involved. */
export function isSamePlane(a: Plane, b: Plane, reach: number): boolean {
  const [lengthA, lengthB] = [length(a.normal), length(b.normal) * Math.sign(dot(a.normal, b.normal))];
  const [offsetA, offsetB] = [a.offset / lengthA, b.offset / lengthB];
  const sine = length(cross(scale(a.normal, 1 / lengthA), scale(b.normal, 1 / lengthB)));
  return (
    sine < SAME_PLANE_TOLERANCE && Math.abs(offsetA - offsetB) <= SAME_PLANE_TOLERANCE * (Math.abs(offsetA) + reach)
  );
}

/**
 * The planes, in the world, that clip a surface of a node. A slice or a cut lies in `own`, which is in the file's
 * coordinates, and rounding would decide for each pixel if that plane clipped it too.
 */
export function planesForSurface(planes: PlacedPlane[], fileToWorld: Matrix, own?: Plane): Plane[] {
  const inWorld = planes.map(planeInWorld);
  if (!own) return inWorld;
  const [surface, reach] = [planeInWorld({ plane: own, matrix: fileToWorld }), length(column(fileToWorld, 3))];
  return inWorld.filter((plane) => !isSamePlane(plane, surface, reach));
}
