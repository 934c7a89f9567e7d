// The base colour and alpha mode of glTF materials.
import { TextureInfo, type Material as GltfMaterial, type Texture } from '@gltf-transform/core';
import type { PBRSpecularGlossiness } from '@gltf-transform/extensions';
import type { Material, Wrap } from '../types.ts';
import { plainMaterial } from '../writers/mesh-writer.ts';
import { readWholeFile } from '../io/side-files.ts';
import type { AssetSink } from '../sink.ts';
import { resolveUri } from './container.ts';

export interface BaseTexture {
  texture: Texture;
  info: TextureInfo;
}

const unitRange = (value: number): number => Math.min(1, Math.max(0, value)) || 0;

/** glTF's factors and vertex colours are linear light; ours are display values, as its textures are. */
export const linearToSrgb = (linear: number): number =>
  unitRange(linear <= 0.0031308 ? 12.92 * linear : linear >= 1 ? 1 : 1.055 * linear ** (1 / 2.4) - 0.055);

function wrapOf(mode: number): Wrap {
  if (mode === TextureInfo.WrapMode.CLAMP_TO_EDGE) return 'clamp-to-edge';
  return mode === TextureInfo.WrapMode.MIRRORED_REPEAT ? 'mirror-repeat' : 'repeat';
}

const glossinessOf = (material: GltfMaterial | null) =>
  material?.getExtension<PBRSpecularGlossiness>('KHR_materials_pbrSpecularGlossiness');

export class GltfMaterials {
  readonly #path: string;
  readonly #sink: AssetSink;
  readonly #images: Texture[];
  readonly #indices = new Map<string, number>();
  #hasWarned = false;

  constructor(path: string, sink: AssetSink, images: Texture[]) {
    this.#path = path;
    this.#sink = sink;
    this.#images = images;
  }

  baseTexture(material: GltfMaterial | null): BaseTexture | undefined {
    const glossiness = glossinessOf(material);
    const texture = glossiness ? glossiness.getDiffuseTexture() : material?.getBaseColorTexture();
    const info = glossiness ? glossiness.getDiffuseTextureInfo() : material?.getBaseColorTextureInfo();
    if (!texture || !info) return undefined;
    if (texture.getMimeType() !== 'image/ktx2') return { texture, info };
    if (!this.#hasWarned)
      this.#sink.warn(`${this.#path}: KTX2 textures are left out; export them as PNG, JPEG or WebP`);
    this.#hasWarned = true;
    return undefined;
  }

  convert(material: GltfMaterial | null, base: BaseTexture | undefined): Material {
    if (material === null) return plainMaterial();
    const [red, green, blue, alpha] = glossinessOf(material)?.getDiffuseFactor() ?? material.getBaseColorFactor();
    const mode = material.getAlphaMode();
    return {
      color: [linearToSrgb(red), linearToSrgb(green), linearToSrgb(blue), mode === 'OPAQUE' ? 1 : unitRange(alpha)],
      texture: base && this.#indexOf(base),
      alpha: mode === 'BLEND' ? 'blend' : mode === 'MASK' ? 'mask' : 'opaque',
      cutoff: Number(material.getAlphaCutoff()) || 0,
      unlit: material.getExtension('KHR_materials_unlit') !== null,
    };
  }

  #indexOf({ texture, info }: BaseTexture): number {
    const wrap: [Wrap, Wrap] = [wrapOf(info.getWrapS()), wrapOf(info.getWrapT())];
    const key = [this.#images.indexOf(texture), ...wrap].join();
    const index = this.#indices.get(key) ?? this.#add(texture, wrap);
    this.#indices.set(key, index);
    return index;
  }

  #add(texture: Texture, wrap: [Wrap, Wrap]): number {
    const [image, { uri }] = [texture.getImage(), texture.getExtras()];
    if (image?.length || typeof uri !== 'string') {
      return this.#sink.texture(
        `${this.#path}: images[${this.#images.indexOf(texture)}]`,
        image ?? new Uint8Array(),
        wrap,
      );
    }
    const path = resolveUri(this.#path, uri, 'texture', this.#sink);
    return this.#sink.texture(path, readWholeFile(path), wrap);
  }
}
