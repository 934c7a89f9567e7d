// The base colour, alpha mode and sidedness of glTF materials.
import { TextureInfo, type Material as GltfMaterial, type Texture } from '@gltf-transform/core';
import type { PBRSpecularGlossiness } from '@gltf-transform/extensions';
import { clamp } from '../../common/math.ts';
import { removeColorProfile } from '../io/images.ts';
import { readWholeFile, type SideFiles } from '../io/side-files.ts';
import type { AssetSink } from '../sink.ts';
import type { Material, Wrap } from '../types.ts';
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

  baseTexture(material: GltfMaterial | null): BaseTexture | undefined {
    const glossiness = getGlossiness(material);
    const texture = glossiness ? glossiness.getDiffuseTexture() : material?.getBaseColorTexture();
    const info = glossiness ? glossiness.getDiffuseTextureInfo() : material?.getBaseColorTextureInfo();
    if (!texture || !info) return undefined;
    if (texture.getMimeType() !== KTX2_TYPE) return { texture, info };
    if (!this.#hasWarned) {
      this.#sink.warn(`${this.#path}: KTX2 textures are left out; export them as PNG, JPEG or WebP`);
    }
    this.#hasWarned = true;
    return undefined;
  }

  async convert(material: GltfMaterial | null, base: BaseTexture | undefined): Promise<Material> {
    if (material === null) return plainMaterial();
    const [red, green, blue, alpha] = getGlossiness(material)?.getDiffuseFactor() ?? material.getBaseColorFactor();
    const mode = material.getAlphaMode();
    return {
      color: [linearToSrgb(red), linearToSrgb(green), linearToSrgb(blue), mode === 'OPAQUE' ? 1 : saturate(alpha)],
      texture: base && (await this.#addTexture(base)),
      alpha: mode === 'BLEND' ? 'blend' : mode === 'MASK' ? 'mask' : 'opaque',
      cutoff: Number(material.getAlphaCutoff()) || 0,
      unlit: material.getExtension('KHR_materials_unlit') !== null,
      singleSided: !material.getDoubleSided(),
    };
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
