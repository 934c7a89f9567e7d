// The tables of how items look: their materials, colour maps and the levels of their textures.
//
// A material has six entries: flags, clipping planes, radius and pull (`Style` of `material.wgsl`); its colour; two
// numbers that map a value to its colour map, where that map or its texture starts, and its alpha cutoff; for a
// logarithmic map the stored value that stands for 0, and its metallic, roughness and occlusion factors; its emissive
// colour and normal scale; and where each of its MAP_NAMES starts.
import { getOrInsert, sum } from '../../common/collections.ts';
import type { Material, Texture } from '../../scene/asset.ts';
import type { SurfaceItem } from '../../scene/render-list.ts';
import { levelSize } from '../../scene/texture-format.ts';
import { PlaneLists } from '../clip.ts';
import { EntryWriter } from '../graph/table.ts';
import { BlobList } from './blob-pool.ts';

export const MATERIAL_ENTRIES = 6;

export const MATERIAL_FLAGS = {
  LINES: 1,
  HAS_COLORS: 2,
  HAS_TEXTURE: 4,
  HAS_COLOR_MAP: 8,
  RECOLORED: 16,
  UNLIT: 32,
  SINGLE_SIDED: 64,
  BLENDS_ALPHA: 128,
  LOG_MAP: 256,
  DISCRETE_MAP: 512,
  HAS_RADII: 1024,
  CASTS_NO_SHADOW: 2048,
  IGNORES_HAZE: 4096,
  HAS_PBR: 8192,
  NEEDS_PBR: 16384,
};

export const TEXTURE_FLAGS = { REPEATS_U: 1, REPEATS_V: 2, MIRRORS_U: 4, MIRRORS_V: 8, NEAREST_TEXEL: 16 };

/** A point or line is moved by this many of its radii, which clears a surface that slopes away at up to 76°. */
const PULL_RADII = 4;
const PULL_PIXELS_MAX = 12;

export const textureOf = ({ part, texture }: SurfaceItem): Texture | undefined =>
  part.coords === 'texture' ? texture : undefined;
export const colorMapOf = ({ part, colorMap }: SurfaceItem): SurfaceItem['colorMap'] =>
  part.coords === 'scalar' ? colorMap : undefined;

const MAP_NAMES = ['metallicRoughness', 'normal', 'occlusion', 'emissive'] as const;
const NO_MAP = 0xffffffff;

/** A colour that the user gives replaces the whole material. */
export const pbrOf = ({ part, unlit, recolored }: SurfaceItem): Material['pbr'] =>
  unlit || recolored || part.primitive !== 'triangles' ? undefined : part.material.pbr;
export const mapsOf = (item: SurfaceItem): (Texture | undefined)[] =>
  MAP_NAMES.map((name) => {
    const index = pbrOf(item) && item.part.material.maps?.[name];
    return index === undefined ? undefined : item.asset.textures[index];
  });
/** A material of mere factors takes the cheaper lighting of all other files, unless the scene has `lighting`. */
export const needsPbr = (item: SurfaceItem): boolean =>
  mapsOf(item).some(Boolean) || Boolean(pbrOf(item)?.emissive.some(Boolean));

function flagsOf(item: SurfaceItem): number {
  const { primitive, hasColors, material } = item.part;
  const flags: Record<keyof typeof MATERIAL_FLAGS, unknown> = {
    LINES: primitive === 'lines',
    HAS_RADII: item.radius?.factor !== undefined,
    CASTS_NO_SHADOW: item.part.isEdges || item.isLight,
    IGNORES_HAZE: item.isLight,
    HAS_PBR: pbrOf(item),
    NEEDS_PBR: needsPbr(item),
    HAS_COLORS: hasColors,
    HAS_TEXTURE: textureOf(item),
    HAS_COLOR_MAP: colorMapOf(item),
    RECOLORED: item.recolored,
    UNLIT: item.unlit,
    SINGLE_SIDED: material.singleSided,
    BLENDS_ALPHA: material.alpha === 'blend',
    LOG_MAP: colorMapOf(item)?.logZero !== undefined,
    DISCRETE_MAP: colorMapOf(item)?.discrete,
  };
  const bits = Object.entries(MATERIAL_FLAGS).map(([name, bit]) => (Reflect.get(flags, name) ? bit : 0));
  return sum(bits) + (colorMapOf(item)?.colors.length ?? 0) * 2 ** 16;
}

function textureFlagsOf({ wrap, filter }: Texture): number {
  const { REPEATS_U, MIRRORS_U, NEAREST_TEXEL } = TEXTURE_FLAGS;
  const [u, v] = wrap.map((mode) => ({ repeat: REPEATS_U, 'mirror-repeat': MIRRORS_U, 'clamp-to-edge': 0 })[mode]);
  return u | (v << 1) | (filter === 'nearest' ? NEAREST_TEXEL : 0);
}

/** Takes the ends of a range, or their logarithms, to a colour map's first and last colour. */
function mappingOf({ range, colors, logZero }: NonNullable<SurfaceItem['colorMap']>): [number, number] {
  const [low, high] = logZero === undefined ? range : range.map((end) => Math.log2(end - logZero));
  const last = colors.length - 1;
  return high === low ? [0, last / 2] : [last / (high - low), (-low * last) / (high - low)];
}

interface MaterialRecord {
  item: SurfaceItem;
  flags: number;
  planeList: number;
  radius: number;
  pull: number;
  cutoff: number;
  /** Where its texture starts in `textureLevels`, or its colour map among the maps. */
  image: number;
  maps: number[];
}

/** Gathers the distinct materials of a scene. */
export class Materials {
  readonly tiles = new BlobList();
  readonly planeLists = new PlaneLists();
  readonly textureLevels: number[] = [];
  readonly #records: MaterialRecord[] = [];
  readonly #indices = new Map<string, number>();
  readonly #textures = new Map<Texture, number>();
  readonly #colorMaps = new Map<Uint32Array, number>();
  #mapWords = 0;

  /** `pullSign` is 1 if the item's points and lines win over triangles that they lie on, -1 if they lose, or 0. */
  add(item: SurfaceItem, pullSign: number): number {
    const { alpha, cutoff } = item.part.material;
    const [texture, colorMap] = [textureOf(item), colorMapOf(item)];
    const numbers = {
      flags: flagsOf(item),
      planeList: this.planeLists.nameOf(item.clip),
      radius: item.radius?.max ?? (item.part.primitive === 'triangles' ? 0 : item.size / 2),
      pull: item.radius?.factor ?? pullSign * Math.min((PULL_RADII * item.size) / 2, PULL_PIXELS_MAX),
      cutoff: alpha === 'mask' ? cutoff * (item.transparent ? item.color[3] : 1) : 0,
      image: texture ? this.#addTexture(texture) : colorMap ? this.#addColorMap(colorMap.colors) : 0,
      maps: mapsOf(item).map((map) => (map ? this.#addTexture(map) : NO_MAP)),
    };
    const key = [
      ...Object.values(numbers),
      item.part.primitive,
      item.size,
      item.color,
      Object.values(pbrOf(item) ?? {}),
      colorMap?.range,
      colorMap?.logZero,
    ].join();
    return getOrInsert(this.#indices, key, () => this.#records.push({ item, ...numbers }) - 1);
  }

  /** The materials, and after them the colour maps. */
  toTable(): Uint32Array {
    const firstMapWord = 4 * MATERIAL_ENTRIES * this.#records.length;
    const writer = new EntryWriter(Math.ceil((firstMapWord + this.#mapWords) / 4));
    for (const { item, flags, planeList, radius, pull, cutoff, image, maps } of this.#records) {
      const colorMap = colorMapOf(item);
      writer.integers(flags, planeList).floats(radius, pull);
      writer.floats(...item.color, ...(colorMap ? mappingOf(colorMap) : [0, 0]));
      writer.integers(image + (colorMap ? firstMapWord : 0)).floats(cutoff, colorMap?.logZero ?? 0);
      const {
        metallic = 0,
        roughness = 0,
        occlusionStrength = 0,
        emissive = [0, 0, 0],
        normalScale = 0,
      } = pbrOf(item) ?? {};
      writer.floats(metallic, roughness, occlusionStrength, ...emissive, normalScale).integers(...maps);
    }
    for (const [colors, start] of this.#colorMaps) writer.words.set(colors, firstMapWord + start);
    return writer.words;
  }

  #addColorMap(colors: Uint32Array): number {
    return getOrInsert(this.#colorMaps, colors, () => (this.#mapWords += colors.length) - colors.length);
  }

  #addTexture(texture: Texture): number {
    return getOrInsert(this.#textures, texture, () => {
      const first = this.textureLevels.length / 4;
      texture.levels.forEach((tiles, level) => {
        const [firstTile] = tiles.map((tile) => this.tiles.add(tile));
        this.textureLevels.push(...levelSize(texture, level), firstTile, textureFlagsOf(texture));
      });
      return first;
    });
  }
}
