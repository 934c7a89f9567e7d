import type { Matrix, Vec3 } from '../../common/geometry.ts';
import type { SceneGraph } from './graph.ts';
import { lookUpAssets, referenceSources, type Assets } from './sources.ts';
import { visibleNodes } from './walk.ts';

const keepsZUp = (matrix: Matrix): boolean => Math.hypot(matrix[8], matrix[9]) < 1e-6 * matrix[10];

/** If every file that shows stands on its z axis, and no node has tipped one over, the way that the first one faces. */
export function findZUpFront(graph: SceneGraph, assets: Assets): Vec3 | undefined {
  const fronts = visibleNodes(graph).flatMap(({ node, style: look }) =>
    lookUpAssets(referenceSources(node), assets).map(({ zUpFront }) => (keepsZUp(look.matrix) ? zUpFront : undefined)),
  );
  return fronts.includes(undefined) ? undefined : fronts[0];
}
