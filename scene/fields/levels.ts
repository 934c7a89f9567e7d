// Where a fine image lies against a coarse one, as in AMR, it has points that the coarse one lacks: hanging nodes.
// They take their values from the coarse face, so that an isosurface meets itself from both sides.
import { length, vec3Of, type Vec3 } from '../../common/geometry.ts';
import { latticeCellDims } from '../../formats/grid/lattice.ts';
import { gridIndices } from '../volume-layout.ts';
import type { Block } from './block.ts';
import { positionKey, type SeamTable } from './seams.ts';
import type { StoredGrid } from './stored-grid.ts';

/** Levels that differ by more than this are left as they are. */
const RATIO_MAX = 8;

export interface RefinementLevel {
  /** From 0 for the coarsest. */
  index: number;
  /** How many cells of the next level lie along one of this level's, on each axis. Absent on the finest. */
  ratio?: Vec3;
}

export const spacingOf = ({ axes }: StoredGrid): Vec3 =>
  vec3Of((axis) => length(vec3Of((k) => axes!.matrix[4 * axis + k])));

/** The level of each grid, by the size of its cells. Unless all are images, they are all on one. */
export function findLevels(grids: StoredGrid[]): RefinementLevel[] {
  if (!grids.every(({ isImage }) => isImage)) return grids.map(() => ({ index: 0 }));
  const spacings = grids.map(spacingOf);
  const ratioOf = (coarse: Vec3, fine: Vec3): Vec3 => vec3Of((axis) => Math.round(coarse[axis] / fine[axis]));
  const isAlike = (a: Vec3, b: Vec3): boolean => a.every((step, axis) => Math.abs(step / b[axis] - 1) < 1e-3);
  const distinct: Vec3[] = [];
  for (const spacing of spacings) if (!distinct.some((other) => isAlike(spacing, other))) distinct.push(spacing);
  distinct.sort((a, b) => length(b) - length(a));
  return spacings.map((spacing) => {
    const index = distinct.findIndex((other) => isAlike(spacing, other));
    const ratio = distinct[index + 1] && ratioOf(spacing, distinct[index + 1]);
    return { index, ratio: ratio?.every((count) => count >= 1 && count <= RATIO_MAX) ? ratio : undefined };
  });
}

/** Adds the value of each point that the next level may have on the outer faces of a block's cells that show. */
export function addHangingNodes(
  { points, dims, flags }: Block,
  values: Float64Array,
  { index: level, ratio }: Required<RefinementLevel>,
  table: SeamTable,
  keyBias: number,
): void {
  const sizes = latticeCellDims(dims!);
  const [cellSteps, pointSteps] = [sizes, dims!].map(([width, height]) => [1, width, width * height]);
  const node = new Float64Array(3);

  const addFace = (first: number, u: number, v: number): void => {
    const corners = [first, first + pointSteps[u], first + pointSteps[v], first + pointSteps[u] + pointSteps[v]];
    for (let j = 0; j <= ratio[v]; j++) {
      for (let i = 0; i <= ratio[u]; i++) {
        const [s, t] = [i / ratio[u], j / ratio[v]];
        const weights = [(1 - s) * (1 - t), s * (1 - t), (1 - s) * t, s * t];
        const mix = (valueAt: (point: number) => number): number =>
          corners.reduce((sum, point, corner) => sum + weights[corner] * valueAt(point), 0);
        for (let k = 0; k < 3; k++) node[k] = mix((point) => points[3 * point + k]);
        const value = mix((point) => values[point]);
        if (Number.isFinite(value)) table.add(positionKey(node, 0, keyBias, level + 1), value, 1, 0);
      }
    }
  };

  for (let cell = 0; cell < sizes[0] * sizes[1] * sizes[2]; cell++) {
    if (flags?.[cell]) continue;
    const place = gridIndices(cell, sizes);
    const first = place[0] + pointSteps[1] * place[1] + pointSteps[2] * place[2];
    for (let side = 0; side < 6; side++) {
      const [axis, isUpper] = [side >> 1, side & 1];
      const isOuter =
        place[axis] === isUpper * (sizes[axis] - 1) || flags?.[cell + (2 * isUpper - 1) * cellSteps[axis]];
      if (isOuter) addFace(first + isUpper * pointSteps[axis], (axis + 1) % 3, (axis + 2) % 3);
    }
  }
}
