// `layered`: a compound draws its range of the transparent pages, wherever they lie, and blends nothing. Its tile
// keeps every fragment with its depth, so it needs neither a box nor the opaque depth.
import { ConfigError } from '../config-error.ts';
import { ranged } from './ranged.ts';
import type { TransparencyStrategy } from './strategy.ts';

export const layered: TransparencyStrategy = {
  ...ranged,
  drawsWholeRangeAtOnce: false,
  // Pages stay on the workers that were first given them.
  balances: 'none',

  transparentDraw({ node, ranges, rect }, costModel) {
    if (costModel.hasVolumes)
      throw new ConfigError(
        'the layered strategy draws surfaces only, and this scene has a volume; choose another transparency',
        node.strategyRoot?.compound.location,
      );
    return { kind: 'layered', range: ranges.transparent, rect };
  },
};
