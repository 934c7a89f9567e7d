// The textures and colour maps that the GPU holds, within a budget.
import type { BlobSource, Texture, Wrap } from '../../scene/asset.ts';
import type { SurfaceItem } from '../../scene/render-list.ts';
import type { Commands } from '../device/commands.ts';

export interface Image {
  texture: GPUTexture;
  image: GPUTextureView;
  imageSampler: GPUSampler;
  bytes: number;
}

type Source = Texture | Uint32Array;

const WHITE = Uint32Array.of(0xffffffff);

function sourceOf({ part, texture, colorMap }: SurfaceItem): Source {
  return { none: undefined, texture, scalar: colorMap?.colors }[part.coords] ?? WHITE;
}

export class ImagePool {
  readonly #commands: Commands;
  readonly #blobs: BlobSource;
  /** In the order of their last use. */
  readonly #images = new Map<Source, Image>();

  constructor(commands: Commands, blobs: BlobSource) {
    this.#commands = commands;
    this.#blobs = blobs;
  }

  get(item: SurfaceItem): Image | undefined {
    return this.#images.get(sourceOf(item));
  }

  /** Brings in the images of items from the start of a list, as many as fit and at least one, and returns how many. */
  async admit(items: SurfaceItem[], bytesMax: number): Promise<number> {
    const pinned = new Set<Source>();
    for (const [index, item] of items.entries()) {
      const source = sourceOf(item);
      if (pinned.has(source)) continue;
      let image = this.#images.get(source);
      if (!image && !(source instanceof Uint32Array)) {
        const fits = this.#makeRoom(bytesMax - (source.levels[0].bytes * 4) / 3, pinned);
        if (!fits && index > 0) return index;
      }
      image ??= await this.#load(source);
      this.#images.delete(source);
      this.#images.set(source, image);
      pinned.add(source);
    }
    return items.length;
  }

  #makeRoom(bytesMax: number, pinned: Set<Source>): boolean {
    let bytes = [...this.#images.values()].reduce((sum, image) => sum + image.bytes, 0);
    for (const [source, image] of this.#images) {
      if (bytes <= bytesMax || pinned.has(source)) break;
      bytes -= image.bytes;
      this.#images.delete(source);
      this.#commands.retire(image.texture);
    }
    return bytes <= bytesMax;
  }

  async #load(source: Source): Promise<Image> {
    if (source instanceof Uint32Array)
      return this.#create(source.length, 1, [source], ['clamp-to-edge', 'clamp-to-edge']);
    const sideMax = this.#commands.device.limits.maxTextureDimension2D;
    const first = Math.max(0, Math.ceil(Math.log2(Math.max(source.width, source.height) / sideMax)));
    const levels = await Promise.all(source.levels.slice(first).map((level) => this.#blobs.read(level)));
    return this.#create(halved(source.width, first), halved(source.height, first), levels, source.wrap);
  }

  #create(width: number, height: number, levels: ArrayBufferView[], [addressModeU, addressModeV]: [Wrap, Wrap]): Image {
    const { device } = this.#commands;
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
    const texture = device.createTexture({
      size: [width, height],
      format: 'rgba8unorm',
      mipLevelCount: levels.length,
      usage,
    });
    levels.forEach((level, mipLevel) => {
      const size = [halved(width, mipLevel), halved(height, mipLevel)];
      device.queue.writeTexture({ texture, mipLevel }, level, { bytesPerRow: size[0] * 4 }, size);
    });
    const filters = { magFilter: 'linear', minFilter: 'linear', mipmapFilter: 'linear' } as const;
    const imageSampler = device.createSampler({ addressModeU, addressModeV, ...filters });
    const bytes = levels.reduce((sum, level) => sum + level.byteLength, 0);
    return { texture, image: texture.createView(), imageSampler, bytes };
  }
}

const halved = (side: number, times: number): number => Math.max(1, side >> times);
