// The jobs of derived surfaces, for the tables in `../pieces/recipes.ts`.
import { fillBoundary } from './boundary.ts';
import { fillCap } from './cap.ts';
import { buildTetrahedronChunks } from './cell-volume-jobs.ts';
import { contourBlocks, fillContours } from './contour-jobs.ts';
import { findHangingNodes, sumAtBorders } from './point-means.ts';
import { storePiece } from './store.ts';

export const FIELD_RECIPES = {
  grid: storePiece,
  borderSums: sumAtBorders,
  hangingNodes: findHangingNodes,
  contours: contourBlocks,
  tetrahedronChunks: buildTetrahedronChunks,
};
export const FIELD_FILLS = { boundary: fillBoundary, contours: fillContours, cap: fillCap };
