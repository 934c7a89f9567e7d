import { mat4n } from 'wgpu-matrix';
import { isEmptyBox, transformBox, type Box, type Matrix } from '../../common/geometry.ts';
import type { Asset } from '../asset.ts';
import type { SceneGraph } from './graph.ts';
import { assetsOf, referenceSources, type Assets } from './sources.ts';
import { shownNodes } from './walk.ts';

/** Past this many, pages are too many to go through for a closer fit. */
const PAGE_BOXES_MAX = 30_000;

interface Placed {
  matrix: Matrix;
  whole: Box;
  pieces: Box[];
}

function placedBoxes(asset: Asset, matrix: Matrix): Placed[] {
  if (asset.kind === 'volume') return [{ matrix, whole: asset.bounds, pieces: [asset.bounds] }];
  const pieces = asset.parts.map(({ pages }) =>
    pages.filter((page) => page.children.length === 0).map((page) => page.bounds),
  );
  return asset.placements.map((placement) => {
    const { origin, bounds } = asset.parts[placement.part];
    const placed = mat4n.translate(mat4n.multiply(matrix, placement.matrix), origin);
    return { matrix: placed, whole: bounds, pieces: pieces[placement.part] };
  });
}

/** Boxes in the world that together hold all that shows, whatever the step. */
export function extentOf(graph: SceneGraph, assets: Assets): Box[] {
  const placed = shownNodes(graph).flatMap(({ node, look: { matrix } }) =>
    node.content.kind === 'custom'
      ? [{ matrix, whole: node.content.bounds, pieces: [node.content.bounds] }]
      : assetsOf(referenceSources(node), assets).flatMap((asset) => placedBoxes(asset, matrix)),
  );
  const close = placed.reduce((sum, { pieces }) => sum + pieces.length, 0) <= PAGE_BOXES_MAX;
  return placed
    .filter(({ whole }) => !isEmptyBox(whole))
    .flatMap(({ matrix, whole, pieces }) => (close ? pieces : [whole]).map((box) => transformBox(matrix, box)));
}
