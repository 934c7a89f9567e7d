// Divides what a worker may spend on the model among pages, textures, bricks and chunks of tetrahedra.
import { totalmem } from 'node:os';
import { sum } from '../common/collections.ts';
import type { RenderList } from '../scene/render-list.ts';
import type { Gpu } from './gpu/open.ts';
import { chooseAtlasKind, atlasBrickBytes, type AtlasKind } from './volumes/atlas-kinds.ts';

const MB = 1 << 20;

export interface MemoryBudget {
  pageBytes: number;
  textureBytes: number;
  brickBytes: number;
  chunkBytes: number;
  atlasKind: AtlasKind;
  /** How much may be on its way to the GPU at once. */
  transitBytes: number;
}

/** The rest of a card's free memory is left for the buffers of a draw, and for the driver. */
const FREE_MEMORY_SHARE = 0.75;
const UNKNOWN_MEMORY_MB_MAX = 4096;

/** WebGPU does not say how much memory a GPU has. Where the driver does not either, it is taken to share the host's. */
export function defaultMemoryMb({ device, freeMemoryMb }: Gpu): number {
  if (freeMemoryMb !== undefined) return Math.floor(freeMemoryMb * FREE_MEMORY_SHARE);
  return Math.floor(Math.min(device.limits.maxBufferSize / 2 / MB, totalmem() / 4 / MB, UNKNOWN_MEMORY_MB_MAX));
}

/** Each kind gets what it could use if there is enough; those that need more share the rest equally. */
export function divideBudget(
  renderList: RenderList,
  surfaces: Pick<MemoryBudget, 'pageBytes' | 'textureBytes'>,
  memoryMb: number,
  software: boolean,
): MemoryBudget {
  const transitBytes = Math.min(16 * MB, (memoryMb * MB) / 16);
  const atlasKind = chooseAtlasKind(renderList, software);
  const assets = [...new Set(renderList.volumes.map(({ asset }) => asset))];
  const bricks = sum(assets.map((asset) => ('levels' in asset ? asset.levels[0].bricks.length : 0)));
  const chunks = assets.flatMap((asset) => ('chunks' in asset ? asset.chunks.map(({ blob }) => blob.bytes) : []));
  const needs = [surfaces.pageBytes, surfaces.textureBytes, bricks * atlasBrickBytes(atlasKind), sum(chunks)];
  const shares = [0, 0, 0, 0];
  let left = memoryMb * MB - 2 * transitBytes;
  [...needs.keys()]
    .sort((a, b) => needs[a] - needs[b])
    .forEach((kind, rank) => {
      shares[kind] = Math.min(2 * needs[kind], left / (needs.length - rank));
      left -= shares[kind];
    });
  const spare = left / needs.filter((need) => need > 0).length;
  const [pageBytes, textureBytes, brickBytes, chunkBytes] = shares.map(
    (share, kind) => share + (needs[kind] > 0 ? spare : 0),
  );
  return { pageBytes, textureBytes, brickBytes, chunkBytes, atlasKind, transitBytes };
}
