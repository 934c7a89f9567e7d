// Divides what a worker may spend on the model among pages, textures and bricks.
import { totalmem } from 'node:os';
import { BRICK_SIDE } from '../../scene/brick-format.ts';
import type { Stage } from '../../scene/stage.ts';

const MB = 1 << 20;

export interface Budget {
  pageBytes: number;
  textureBytes: number;
  brickBytes: number;
  /** How much may be on its way to the GPU at once. */
  transitBytes: number;
}

/** WebGPU does not say how much memory a GPU has, but drivers size their largest buffer by it. */
export const defaultMemoryMb = ({ limits }: GPUDevice): number =>
  Math.min(limits.maxBufferSize / 2 / MB, totalmem() / 4 / MB, 4096);

const sum = (values: Iterable<number>): number => [...values].reduce((total, value) => total + value, 0);

/** Each kind gets what it could use if there is enough; those that need more share the rest equally. */
export function budgetOf(stage: Stage, memoryMb: number): Budget {
  const transitBytes = Math.min(16 * MB, (memoryMb * MB) / 16);
  const needs = needsOf(stage);
  const shares = [0, 0, 0];
  let left = memoryMb * MB - 2 * transitBytes;
  [0, 1, 2]
    .sort((a, b) => needs[a] - needs[b])
    .forEach((kind, rank) => {
      shares[kind] = Math.min(2 * needs[kind], left / (3 - rank));
      left -= shares[kind];
    });
  const [pageBytes, textureBytes, brickBytes] = shares.map((share, kind) => share + (needs[kind] > 0 ? left / 3 : 0));
  return { pageBytes, textureBytes, brickBytes, transitBytes };
}

function needsOf({ surfaces, volumes }: Stage): number[] {
  const parts = [...new Set(surfaces.map(({ part }) => part))];
  const textures = [...new Set(surfaces.map(({ texture }) => texture))];
  const bricks = sum([...new Set(volumes.map(({ asset }) => asset))].map(({ levels }) => levels[0].bricks.length));
  return [
    sum(parts.flatMap(({ pages }) => pages.map(({ blob }) => blob.bytes))),
    sum(textures.flatMap((texture) => texture?.levels.map(({ bytes }) => bytes) ?? [])),
    bricks * BRICK_SIDE ** 3 * (volumes.every(({ asset }) => asset.samples === 'uint8') ? 1 : 4),
  ];
}
