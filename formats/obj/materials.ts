// MTL files. Only the diffuse colour, its texture and the opacity are used.
import type { Vec3 } from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import type { Material, Wrap } from '../types.ts';
import { readImage, readMaskedImage } from '../io/images.ts';
import { plainMaterial } from '../writers/mesh-writer.ts';
import { SideFiles } from '../io/side-files.ts';
import type { AssetSink, ReadOptions } from '../sink.ts';
import { withReader, quote, fileStart } from '../io/byte-reader.ts';
import { TextReader } from '../io/text-reader.ts';

interface TextureMap {
  name: string;
  wrap: Wrap;
  scale: [number, number];
  offset: [number, number];
}

/** A texture map whose image has been given to the sink. */
export interface LoadedMap extends TextureMap {
  texture: number;
}

interface MtlDefinition {
  path: string;
  diffuse?: Vec3;
  dissolve?: number;
  transparency?: number;
  colorMap?: TextureMap;
  alphaMap?: TextureMap;
}

/** The diffuse colour that the format gives a material which states none. */
const DEFAULT_DIFFUSE: Vec3 = [0.8, 0.8, 0.8];
const MAP_OPTION = /^-(?:(o|s|t|mm|bm|boost|texres)((?:\s+[-+]?[\d.]+(?:e[-+]?\d+)?(?=\s)){1,3})|(\w+)\s+(\S+))\s+/i;

const saturate = (value: number): number => clamp(value, 0, 1) || 0;
const unquote = (name: string): string => name.replace(/^"(.*)"$/, '$1');

function parseMap(line: string): TextureMap | undefined {
  const map: TextureMap = { name: line, wrap: 'repeat', scale: [1, 1], offset: [0, 0] };
  for (let option; (option = MAP_OPTION.exec(map.name));) {
    const [whole, numeric, numbers = '', named, word] = option;
    const [u, v] = numbers.trim().split(/\s+/).map(Number);
    if (numeric === 's') map.scale = [u, v ?? 1];
    if (numeric === 'o') map.offset = [u, v ?? 0];
    if (named === 'clamp' && word === 'on') map.wrap = 'clamp-to-edge';
    map.name = map.name.slice(whole.length);
  }
  // Blender writes a lone full stop for an image that was never saved.
  return /^\.?$/.test(map.name) ? undefined : { ...map, name: unquote(map.name) };
}

function readStatement(reader: TextReader, keyword: string, definition: MtlDefinition): void {
  if (keyword === 'map_kd') definition.colorMap = parseMap(reader.restOfLine());
  if (keyword === 'map_d') definition.alphaMap = parseMap(reader.restOfLine());
  if (!reader.moreOnLine()) return;
  if (keyword === 'kd' && !/^(spectral|xyz)/i.test(reader.peek(8))) {
    const red = reader.number();
    definition.diffuse = reader.moreOnLine() ? [red, reader.number(), reader.numberOnLine()] : [red, red, red];
  } else if (keyword === 'd') {
    reader.skipKeyword('-halo');
    definition.dissolve = reader.numberOnLine();
  } else if (keyword === 'tr') definition.transparency = reader.number();
}

/** `Tr` should be the complement of `d`, but some writers mean opacity by it. So `Tr 1` is taken as opaque. */
const chooseOpacity = ({ dissolve, transparency = 0 }: MtlDefinition): number =>
  dissolve ?? (transparency === 1 ? 1 : 1 - transparency);

export class MaterialLibrary {
  readonly #owner: string;
  readonly #sink: AssetSink;
  readonly #sideFiles: SideFiles;
  readonly #loaded = new Set<string>();
  readonly #definitions = new Map<string, MtlDefinition>();
  readonly #textures = new Map<string, number>();

  constructor(owner: string, sink: AssetSink, options: ReadOptions) {
    this.#owner = owner;
    this.#sink = sink;
    this.#sideFiles = new SideFiles(owner, sink, options);
  }

  /** Takes what follows `mtllib`: one name, which may hold spaces, or several. */
  async load(line: string): Promise<void> {
    if (line === '' || this.#loaded.has(line)) return;
    this.#loaded.add(line);
    const isOneName = this.#sideFiles.find(line, 'material file') !== undefined;
    for (const name of isOneName ? [line] : line.replace(/\s#.*/, '').split(/(?<=\.mtl"?)\s+/i)) {
      const path = this.#sideFiles.require(unquote(name), 'material file');
      await withReader(new TextReader(fileStart(path)), (reader) => this.#read(reader));
    }
  }

  /** Warns of a name that a material file should have defined. */
  check(name: string): void {
    if (this.#loaded.size === 0 || this.#definitions.has(name) || /^(|\(null\)|none|default)$/i.test(name)) return;
    this.#sink.warn(`${this.#owner}: the material ${quote(name)} is not defined, so it has the default colour`);
  }

  /** A material's colour and alpha maps, as one texture. */
  async loadMap(name: string): Promise<LoadedMap | undefined> {
    const { path: owner, colorMap, alphaMap } = this.#definitions.get(name) ?? { path: this.#owner };
    const map = colorMap ?? alphaMap;
    if (map === undefined) return undefined;
    const findImage = (image: TextureMap) => this.#sideFiles.require(image.name, 'texture', owner);
    const [path, mask] = [findImage(map), alphaMap && findImage(alphaMap)];
    const key = JSON.stringify([colorMap && path, mask, map.wrap]);
    let texture = this.#textures.get(key);
    if (texture === undefined) {
      // An image that is both the colour map and the alpha map is used as it is, with its own alpha channel.
      const isMasked = mask !== undefined && (mask !== path || !colorMap);
      const image = await (isMasked ? readMaskedImage(colorMap && path, mask) : readImage(path));
      this.#textures.set(key, (texture = this.#sink.texture(path, image, [map.wrap, map.wrap])));
    }
    return { ...map, texture };
  }

  /** The material's `Kd`, or the format's default. */
  diffuseColor(name: string): number[] {
    return (this.#definitions.get(name)?.diffuse ?? DEFAULT_DIFFUSE).map(saturate);
  }

  /** A colour map or the vertices' colours replace `Kd`, which exporters then leave at some grey or at black. */
  buildMaterial(name: string, map: LoadedMap | undefined, hasColors: boolean): Material {
    const definition = this.#definitions.get(name);
    if (definition === undefined) return plainMaterial('blend');
    const [red, green, blue] = (map && definition.colorMap) || hasColors ? [1, 1, 1] : this.diffuseColor(name);
    return {
      ...plainMaterial('blend'),
      color: [red, green, blue, saturate(chooseOpacity(definition))],
      texture: map?.texture,
    };
  }

  #read(reader: TextReader): void {
    reader.refuseUtf16();
    for (let definition: MtlDefinition | undefined; reader.more(); reader.skipLine()) {
      const keyword = reader.word().toLowerCase();
      if (keyword === 'newmtl') this.#definitions.set(readName(reader), (definition = { path: reader.path }));
      else if (definition) readStatement(reader, keyword, definition);
    }
  }
}

/** A material's name is the rest of its line, without any comment. */
export const readName = (reader: TextReader): string => reader.restOfLine().replace(/\s+#\s.*/, '');
