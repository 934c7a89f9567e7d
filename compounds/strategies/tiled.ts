// `tiled`: sort-last for the opaque content, and sort-first for the transparent. A compound draws all of the
// transparent content in a band of rows, over the opaque tile that was assembled there.
import { intersectRects } from '../../common/geometry.ts';
import { cutRect, intervalLength, WHOLE } from '../unit-rect.ts';
import { ranged } from './ranged.ts';
import type { TransparencyStrategy } from './strategy.ts';

export const tiled: TransparencyStrategy = {
  ...ranged,
  waitsForAssembledDepth: true,
  balances: 'rows',

  // The compound's part of the root's range stands for the same part of the root's rows, from the bottom.
  transparentDraw(compound) {
    let root = compound;
    while (root.parent && root.node !== compound.node.strategyRoot) root = root.parent;
    const range = root.ranges.transparent;
    const [from, to] = compound.ranges.transparent.map((edge) => (edge - range[0]) / (intervalLength(range) || 1));
    return { kind: 'flat', range, rect: intersectRects(compound.rect, cutRect(root.rect, [WHOLE, [from, to]])) };
  },
};
