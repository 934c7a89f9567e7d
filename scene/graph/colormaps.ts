import { createRequire } from 'node:module';
import type * as Chromatic from 'd3-scale-chromatic';
import type * as Colord from 'colord';
import { LRUCache } from 'lru-cache';
import { vec3Of, type Vec3 } from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import type { Colormap } from './nodes.ts';

const INTERPOLATORS = {
  viridis: 'interpolateViridis',
  inferno: 'interpolateInferno',
  magma: 'interpolateMagma',
  plasma: 'interpolatePlasma',
  cividis: 'interpolateCividis',
  turbo: 'interpolateTurbo',
  spectral: 'interpolateSpectral',
  'red-blue': 'interpolateRdBu',
  blues: 'interpolateBlues',
  greys: 'interpolateGreys',
} as const;

export const COLORMAPS: readonly string[] = Object.keys(INTERPOLATORS);
export const DEFAULT_COLORMAP = 'viridis';

// d3's maps are a hundred small modules and most scenes use none, so they are loaded on first use and not at start-up.
const require = createRequire(import.meta.url);

/** The colour at a fraction from 0 to 1 along a map. */
export function colorAt(colormap: Colormap, fraction: number): Vec3 {
  if (typeof colormap !== 'string') {
    const position = fraction * (colormap.length - 1);
    const before = clamp(Math.floor(position), 0, colormap.length - 2);
    const [from, to] = [colormap[before], colormap[before + 1]];
    return vec3Of((channel) => from[channel] + (position - before) * (to[channel] - from[channel]));
  }
  const maps: typeof Chromatic = require('d3-scale-chromatic');
  const { colord }: typeof Colord = require('colord');
  const { r, g, b } = colord(maps[INTERPOLATORS[colormap as keyof typeof INTERPOLATORS]](fraction)).toRgb();
  return [r / 255, g / 255, b / 255];
}

/** By the map as JSON. */
const tables = new LRUCache<string, Uint32Array>({
  max: 256,
  memoMethod(key) {
    const colormap = JSON.parse(key) as Colormap;
    const levels = Array.from({ length: 256 }, (_, index) => [...colorAt(colormap, index / 255), 1]).flat();
    return new Uint32Array(Uint8ClampedArray.from(levels, (level) => level * 255).buffer);
  },
});

/** A map as 256 RGBA8 words. */
export const colorTable = (colormap: Colormap): Uint32Array => tables.memo(JSON.stringify(colormap));
