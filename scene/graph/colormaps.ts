import { createRequire } from 'node:module';
import type * as Chromatic from 'd3-scale-chromatic';
import type * as Colord from 'colord';
import type { Vec3 } from '../../common/geometry.ts';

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

/** The colour at a fraction from 0 to 1 along a named map. */
export function colorAt(name: string, fraction: number): Vec3 {
  const maps: typeof Chromatic = require('d3-scale-chromatic');
  const { colord }: typeof Colord = require('colord');
  const { r, g, b } = colord(maps[INTERPOLATORS[name as keyof typeof INTERPOLATORS]](fraction)).toRgb();
  return [r / 255, g / 255, b / 255];
}

const tables = new Map<string, Uint32Array>();

/** A named map as 256 RGBA8 words. */
export function colorTable(name: string): Uint32Array {
  let table = tables.get(name);
  if (!table) {
    const levels = Array.from({ length: 256 }, (_, index) => [...colorAt(name, index / 255), 1]).flat();
    table = new Uint32Array(Uint8ClampedArray.from(levels, (level) => level * 255).buffer);
    tables.set(name, table);
  }
  return table;
}
