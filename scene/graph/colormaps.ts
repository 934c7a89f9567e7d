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

/** Moreland's diverging map, from blue to red, as evenly spaced bytes. */
// prettier-ignore
const COOLWARM = [
  [59, 76, 192], [77, 104, 215], [98, 130, 234], [119, 154, 247], [141, 176, 254], [163, 194, 255],
  [184, 208, 249], [204, 217, 238], [221, 221, 221], [236, 211, 197], [245, 196, 173], [247, 177, 148],
  [244, 154, 123], [236, 127, 99], [222, 96, 77], [203, 62, 56], [180, 4, 38],
].map((bytes) => vec3Of((channel) => bytes[channel] / 255));

const REVERSED = '_r';
const GOLDEN_ANGLE = 137.508;

const NAMES = [...Object.keys(INTERPOLATORS), 'coolwarm'];
export const COLORMAPS: readonly string[] = [...NAMES, ...NAMES.map((name) => name + REVERSED)];
export const DEFAULT_COLORMAP = 'viridis';

// d3's maps are a hundred small modules and most scenes use none, so they are loaded on first use and not at start-up.
const require = createRequire(import.meta.url);

function parseColor(color: Colord.AnyColor): Vec3 {
  const { colord }: typeof Colord = require('colord');
  const { r, g, b } = colord(color).toRgb();
  return [r / 255, g / 255, b / 255];
}

/** The colour at a fraction from 0 to 1 along a map. */
export function colorAt(colormap: Colormap, fraction: number): Vec3 {
  if (typeof colormap !== 'string') {
    const position = fraction * (colormap.length - 1);
    const before = clamp(Math.floor(position), 0, colormap.length - 2);
    const [from, to] = [colormap[before], colormap[before + 1]];
    return vec3Of((channel) => from[channel] + (position - before) * (to[channel] - from[channel]));
  }
  if (colormap.endsWith(REVERSED)) return colorAt(colormap.slice(0, -REVERSED.length), 1 - fraction);
  if (colormap === 'coolwarm') return colorAt(COOLWARM, fraction);
  const maps: typeof Chromatic = require('d3-scale-chromatic');
  return parseColor(maps[INTERPOLATORS[colormap as keyof typeof INTERPOLATORS]](fraction));
}

/** A bright colour for the label with this index. Hues a golden angle apart never repeat, and neighbours differ most. */
export function labelColor(index: number): Vec3 {
  const hsv = { h: (8 + index * GOLDEN_ANGLE) % 360, s: [85, 55][(index >> 3) & 1], v: [100, 75][(index >> 4) & 1] };
  return parseColor(hsv);
}

/** Tableau's palette, without its grey, is easier on the eye than `labelColor`, which takes over where it runs out. */
export function categoryColor(index: number, count: number): Vec3 {
  const { schemeTableau10 }: typeof Chromatic = require('d3-scale-chromatic');
  return count < schemeTableau10.length ? parseColor(schemeTableau10[index]) : labelColor(index);
}

/** An opaque RGBA8 word. */
export const packColor = (color: Vec3): number =>
  new Uint32Array(Uint8ClampedArray.from([...color, 1], (level) => level * 255).buffer)[0];

/** By the map as JSON. */
const tables = new LRUCache<string, { colors: Vec3[]; words: Uint32Array }>({
  max: 256,
  memoMethod(key) {
    const colormap = JSON.parse(key) as Colormap;
    const colors = Array.from({ length: 256 }, (_, index) => colorAt(colormap, index / 255));
    return { colors, words: Uint32Array.from(colors, packColor) };
  },
});

/** A map as 256 evenly spaced colours, and the same as RGBA8 words. */
export const tableColors = (colormap: Colormap): Vec3[] => tables.memo(JSON.stringify(colormap)).colors;
export const colorTable = (colormap: Colormap): Uint32Array => tables.memo(JSON.stringify(colormap)).words;
