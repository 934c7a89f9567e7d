// The bricks that the GPU holds, side by side in one 3D texture. The least recently used make room for new ones.
import { LRUCache } from 'lru-cache';
import type { Vec3 } from '../../common/geometry.ts';
import type { BlobSource, Brick, ImageVolume } from '../../scene/asset.ts';
import { BRICK_BLOCKS, BRICK_HEADER_BYTES, BRICK_SIDE, SAMPLE_ARRAYS } from '../../scene/brick-format.ts';
import type { PassGraph } from '../graph/pass-graph.ts';
import { ATLAS_KINDS, atlasBrickBytes, type AtlasKind } from './atlas-kinds.ts';
import type { PlacedBrick } from './select.ts';
import type { StoredTransfer } from './transfer.ts';

const BRICK_SAMPLES = BRICK_SIDE ** 3;

interface Resident {
  slot: number;
  /** The least and greatest sample of each block. */
  ranges: Float32Array;
  /** A bit for each block that a transfer function shows. */
  masks: WeakMap<StoredTransfer, [number, number]>;
}

export class BrickAtlas {
  bricksRead = 0;
  kind: AtlasKind = 'bytes';
  texture: GPUTexture | undefined;
  readonly #graph: PassGraph;
  readonly #blobs: BlobSource;
  #residents = new LRUCache<Brick, Resident>({ max: 1 });
  /** How many bricks the texture holds on each axis. */
  #slots: Vec3 = [0, 0, 0];
  #free: number[] = [];

  constructor(graph: PassGraph, blobs: BlobSource) {
    this.#graph = graph;
    this.#blobs = blobs;
  }

  get capacity(): number {
    return this.#slots[0] * this.#slots[1] * this.#slots[2];
  }

  holds(brick: Brick): boolean {
    return this.#residents.has(brick);
  }

  /** Makes room for `wanted` bricks, or as many as fit in `bytesMax`. A new texture starts empty. */
  reserve(kind: AtlasKind, wanted: number, bytesMax: number): void {
    const { limits } = this.#graph.device;
    const sideMax = Math.floor(limits.maxTextureDimension3D / BRICK_SIDE);
    const allowed = Math.max(
      1,
      Math.min(Math.min(bytesMax, limits.maxBufferSize / 2) / atlasBrickBytes(kind), sideMax ** 3),
    );
    const count = Math.min(wanted * 1.4, allowed);
    const side = Math.max(1, Math.min(Math.floor(Math.cbrt(count)), sideMax));
    const slots: Vec3 = [side, side, Math.min(Math.floor(count / side ** 2), sideMax)];
    const isBetter = this.capacity < wanted && this.capacity < side * side * slots[2];
    if (kind !== this.kind || isBetter || this.capacity > allowed) this.#create(kind, slots);
  }

  /** Brings in all of these bricks, `atOnce` at a time. A subvolume that cannot be cut any finer outgrows the budget. */
  async admit(bricks: PlacedBrick[], atOnce: number): Promise<void> {
    const wanted = new Map(bricks.map((placed) => [placed.brick, placed]));
    if (wanted.size > this.capacity) {
      const side = Math.ceil(Math.cbrt(wanted.size));
      this.#create(this.kind, [side, side, side]);
    }
    // Looking a brick up marks it as recently used, so that none of these makes room for another.
    const missing = [...wanted.values()].filter(({ brick }) => !this.#residents.get(brick));
    for (let first = 0; first < missing.length; first += atOnce) {
      const batch = missing.slice(first, first + atOnce);
      const contents = await Promise.all(batch.map(({ brick }) => this.#blobs.read(brick.blob)));
      await this.#graph.finish();
      batch.forEach((placed, i) => this.#upload(placed, contents[i]));
    }
  }

  /** A held brick's entry of `bricks` in `volume.wgsl`. */
  entryOf({ brick, volume: { transfer } }: PlacedBrick): number[] {
    const { slot, ranges, masks } = this.#residents.peek(brick)!;
    if (!masks.has(transfer)) {
      const mask: [number, number] = [0, 0];
      for (let block = 0; block < BRICK_BLOCKS; block++) {
        if (transfer.shows(ranges[2 * block], ranges[2 * block + 1])) mask[block >> 5] |= 1 << (block % 32);
      }
      masks.set(transfer, mask);
    }
    const [x, y, z] = this.#originOf(slot);
    return [
      (x * Math.ceil(BRICK_SIDE / ATLAS_KINDS[this.kind].width) + 1) | ((y + 1) << 16),
      z + 1,
      ...masks.get(transfer)!,
    ];
  }

  #create(kind: AtlasKind, slots: Vec3): void {
    this.#graph.retire(this.texture);
    this.#graph.submit();
    this.kind = kind;
    this.#slots = slots;
    this.#residents = new LRUCache({ max: this.capacity });
    this.#free = Array.from({ length: this.capacity }, (_, i) => this.capacity - 1 - i);
    this.texture = this.#graph.device.createTexture({
      dimension: '3d',
      size: [slots[0] * ATLAS_KINDS[kind].width, slots[1] * BRICK_SIDE, slots[2] * BRICK_SIDE],
      format: ATLAS_KINDS[kind].format,
      usage:
        GPUTextureUsage.COPY_DST |
        (kind === 'bundles' ? GPUTextureUsage.STORAGE_BINDING : GPUTextureUsage.TEXTURE_BINDING),
    });
  }

  #originOf(slot: number): Vec3 {
    const [side] = this.#slots;
    return [
      (slot % side) * ATLAS_KINDS[this.kind].width,
      (Math.floor(slot / side) % side) * BRICK_SIDE,
      Math.floor(slot / side ** 2) * BRICK_SIDE,
    ];
  }

  #upload({ brick, volume }: PlacedBrick, { buffer, byteOffset }: Uint8Array): void {
    const stored = new SAMPLE_ARRAYS[(volume.item.asset as ImageVolume).samples](
      buffer as ArrayBuffer,
      byteOffset + BRICK_HEADER_BYTES,
      BRICK_SAMPLES,
    );
    const { width, texelBytes, toTexels } = ATLAS_KINDS[this.kind];
    const slot = this.#free.pop() ?? this.#residents.pop()!.slot;
    const layout = { bytesPerRow: width * texelBytes, rowsPerImage: BRICK_SIDE };
    const place = { texture: this.texture!, origin: this.#originOf(slot) };
    this.#graph.device.queue.writeTexture(place, toTexels(stored), layout, [width, BRICK_SIDE, BRICK_SIDE]);
    const ranges = new Float32Array(buffer, byteOffset, 2 * BRICK_BLOCKS).slice();
    this.#residents.set(brick, { slot, ranges, masks: new WeakMap() });
    this.bricksRead++;
  }
}
