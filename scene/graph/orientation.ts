import { vec3Of, type Matrix, type Vec3 } from '../../common/geometry.ts';
import { lookUpAssets, referenceSources, type LoadedScene } from './sources.ts';
import { visibleNodes } from './walk.ts';

const keepsZUp = (matrix: Matrix): boolean => Math.hypot(matrix[8], matrix[9]) < 1e-6 * matrix[10];

/** If every file that shows has z up, and no node tips one over: the direction in which the first of them faces. */
export function findZUpFront({ graph, assets }: LoadedScene): Vec3 | undefined {
  const fronts = visibleNodes(graph).flatMap(({ node, style }) =>
    lookUpAssets(referenceSources(node), assets).map(({ zUpFront }) => {
      const mirror = node.resolved?.mirror ?? [1, 1, 1];
      return zUpFront && keepsZUp(style.matrix) ? vec3Of((axis) => zUpFront[axis] * mirror[axis]) : undefined;
    }),
  );
  return fronts.includes(undefined) ? undefined : fronts[0];
}
