// glTF materials: their colours, maps, alpha mode and sidedness.
import { TextureInfo, type Material as GltfMaterial, type Texture } from '@gltf-transform/core';
import type { EmissiveStrength, PBRSpecularGlossiness, Transform } from '@gltf-transform/extensions';
import { InputError } from '../../common/errors.ts';
import { vec3Of } from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import { removeColorProfile } from '../io/images.ts';
import { readWholeFile, type SideFiles } from '../io/side-files.ts';
import type { AssetSink } from '../sink.ts';
import type { Material, MaterialMap, PbrFactors, Wrap } from '../types.ts';
import { plainMaterial } from '../writers/mesh-writer.ts';
import { KTX2_TYPE, resolveUri } from './container.ts';
import { linearToSrgb } from '../writers/colors.ts';

export interface BaseTexture {
  texture: Texture;
  info: TextureInfo;
}

const saturate = (value: number): number => clamp(value, 0, 1) || 0;

function convertWrap(mode: number): Wrap {
  if (mode === TextureInfo.WrapMode.CLAMP_TO_EDGE) return 'clamp-to-edge';
  return mode === TextureInfo.WrapMode.MIRRORED_REPEAT ? 'mirror-repeat' : 'repeat';
}

const getGlossiness = (material: GltfMaterial | null) =>
  material?.getExtension<PBRSpecularGlossiness>('KHR_materials_pbrSpecularGlossiness');

function listMaps(material: GltfMaterial | null): (BaseTexture & { name: MaterialMap })[] {
  if (!material || material.getExtension('KHR_materials_unlit')) return [];
  const all = [
    ['metallicRoughness', material.getMetallicRoughnessTexture(), material.getMetallicRoughnessTextureInfo()],
    ['normal', material.getNormalTexture(), material.getNormalTextureInfo()],
    ['occlusion', material.getOcclusionTexture(), material.getOcclusionTextureInfo()],
    ['emissive', material.getEmissiveTexture(), material.getEmissiveTextureInfo()],
  ] as const;
  return all.flatMap(([name, texture, info]) => (texture && info ? [{ name, texture, info }] : []));
}

/** Equal for textures that take the same coordinates. */
function coordsKey(info: TextureInfo): string {
  const transform = info.getExtension<Transform>('KHR_texture_transform');
  const placement = [transform?.getOffset() ?? [0, 0], transform?.getScale() ?? [1, 1], transform?.getRotation() ?? 0];
  return [transform?.getTexCoord() ?? info.getTexCoord(), placement].join();
}

/** A factor is meant to be dimmed by its map, so without that map there is no metal and no glow. */
function convertFactors(material: GltfMaterial, maps: Material['maps']): PbrFactors {
  const lacks = (map: MaterialMap) => listMaps(material).some(({ name }) => name === map) && maps?.[map] === undefined;
  const strength = material.getExtension<EmissiveStrength>('KHR_materials_emissive_strength')?.getEmissiveStrength();
  const glossiness = getGlossiness(material);
  const glow = lacks('emissive') ? 0 : clamp(Number(strength ?? 1), 0, 1e6) || 0;
  return {
    metallic: glossiness || lacks('metallicRoughness') ? 0 : saturate(material.getMetallicFactor()),
    roughness: saturate(glossiness ? 1 - glossiness.getGlossinessFactor() : material.getRoughnessFactor()),
    emissive: vec3Of((channel) => glow * saturate(material.getEmissiveFactor()[channel])),
    normalScale: Number(material.getNormalScale()) || 0,
    occlusionStrength: saturate(material.getOcclusionStrength()),
  };
}

export class GltfMaterials {
  readonly #path: string;
  readonly #sink: AssetSink;
  readonly #sideFiles: SideFiles;
  readonly #images: Texture[];
  /** The sink's index for each pair of image and sampler. */
  readonly #indices = new Map<string, number>();
  #hasWarned = false;

  constructor(path: string, sink: AssetSink, sideFiles: SideFiles, images: Texture[]) {
    this.#path = path;
    this.#sink = sink;
    this.#sideFiles = sideFiles;
    this.#images = images;
  }

  #baseTexture(material: GltfMaterial | null): BaseTexture | undefined {
    const glossiness = getGlossiness(material);
    const texture = glossiness ? glossiness.getDiffuseTexture() : material?.getBaseColorTexture();
    const info = glossiness ? glossiness.getDiffuseTextureInfo() : material?.getBaseColorTextureInfo();
    return texture && info && this.#isReadable(texture) ? { texture, info } : undefined;
  }

  /** A vertex has one pair of coordinates: those of the base texture, or else of the first map. */
  coordsInfo(material: GltfMaterial | null): TextureInfo | undefined {
    return (this.#baseTexture(material) ?? listMaps(material).find(({ texture }) => this.#isReadable(texture)))?.info;
  }

  #isReadable(texture: Texture): boolean {
    if (texture.getMimeType() !== KTX2_TYPE) return true;
    if (!this.#hasWarned) {
      this.#sink.warn(`${this.#path}: KTX2 textures are left out; export them as PNG, JPEG or WebP`);
    }
    this.#hasWarned = true;
    return false;
  }

  async convert(material: GltfMaterial | null, hasCoords: boolean): Promise<Material> {
    if (material === null) return plainMaterial();
    const base = hasCoords ? this.#baseTexture(material) : undefined;
    const texture = base && (await this.#addTexture(base));
    const maps = hasCoords ? await this.#addMaps(material) : undefined;
    const [red, green, blue, alpha] = getGlossiness(material)?.getDiffuseFactor() ?? material.getBaseColorFactor();
    const mode = material.getAlphaMode();
    return {
      color: [linearToSrgb(red), linearToSrgb(green), linearToSrgb(blue), mode === 'OPAQUE' ? 1 : saturate(alpha)],
      texture,
      alpha: mode === 'BLEND' ? 'blend' : mode === 'MASK' ? 'mask' : 'opaque',
      cutoff: Number(material.getAlphaCutoff()) || 0,
      unlit: material.getExtension('KHR_materials_unlit') !== null,
      singleSided: !material.getDoubleSided(),
      pbr: convertFactors(material, maps),
      ...(maps && { maps }),
    };
  }

  /** The model can be shown without these, so one that cannot be used is passed over. */
  async #addMaps(material: GltfMaterial): Promise<Material['maps']> {
    let maps: Material['maps'];
    for (const map of listMaps(material).filter(({ texture }) => this.#isReadable(texture))) {
      if (coordsKey(map.info) !== coordsKey(this.coordsInfo(material)!)) {
        this.#sink.warn(`${this.#path}: ${map.name} maps with texture coordinates of their own are left out`);
        continue;
      }
      try {
        maps = { ...maps, [map.name]: await this.#addTexture(map) };
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        this.#sink.warn(`a ${map.name} map is left out: ${error.message}`);
      }
    }
    return maps;
  }

  async #addTexture({ texture, info }: BaseTexture): Promise<number> {
    const wrap: [Wrap, Wrap] = [convertWrap(info.getWrapS()), convertWrap(info.getWrapT())];
    const filter = info.getMagFilter() === TextureInfo.MagFilter.NEAREST ? 'nearest' : undefined;
    const key = [this.#images.indexOf(texture), ...wrap, filter].join();
    let index = this.#indices.get(key);
    if (index === undefined) {
      const { name, bytes } = this.#readImage(texture);
      // The specification says that colour-space information in an image must be ignored.
      index = this.#sink.texture(name, await removeColorProfile(bytes), wrap, filter);
      this.#indices.set(key, index);
    }
    return index;
  }

  #readImage(texture: Texture): { name: string; bytes: Uint8Array } {
    const [embedded, { uri }] = [texture.getImage(), texture.getExtras()];
    if (embedded?.length || typeof uri !== 'string') {
      return { name: `${this.#path}: images[${this.#images.indexOf(texture)}]`, bytes: embedded ?? new Uint8Array() };
    }
    const name = resolveUri(this.#sideFiles, uri, 'texture');
    return { name, bytes: readWholeFile(name) };
  }
}
