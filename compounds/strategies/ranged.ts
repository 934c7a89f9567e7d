// `ranged`: each compound draws its range of the opaque content, and then the transparent content in its box.
import type { TransparencyStrategy } from './strategy.ts';

export const ranged: TransparencyStrategy = {
  transparentDraw: ({ ranges, rect }) => ({ kind: 'flat', range: ranges.transparent, rect }),
  drawsWholeRangeAtOnce: true,
  waitsForAssembledDepth: false,
  balances: 'ranges',
};
