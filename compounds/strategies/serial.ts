// `serial`: the leaves draw the opaque content. The strategy's root assembles it, and then draws all that is transparent.
import { ranged } from './ranged.ts';
import type { TransparencyStrategy } from './strategy.ts';

export const serial: TransparencyStrategy = {
  ...ranged,
  waitsForAssembledDepth: true,

  // A pixel must have both kinds of content before it is filtered, so a compound that filters draws its own.
  restartsAt: ({ zoom, subpixel, equalizers }) =>
    zoom !== undefined || subpixel !== undefined || equalizers.some(({ kind }) => kind === 'DFR'),

  // A leaf that is written with `content TRANSPARENT` takes the transparent work over from the root.
  prepareTree(root, leaves) {
    const below = leaves.filter((leaf) => leaf !== root);
    root.drawsAfterAssembly = below.length > 0 && below.every(({ content }) => content !== 'transparent');
    for (const leaf of below) if (leaf.content === 'all') leaf.content = 'opaque';
  },
};
