import { sum } from '../common/collections.ts';
import { fullPages } from './asset.ts';
import type { RenderList } from './render-list.ts';
import { volumeChunks } from './volume-layout.ts';

/** What a frame holds that is transparent, volumes included. It decides which transparency strategy suits a scene. */
export interface TransparentContent {
  isEmpty: boolean;
  hasVolumes: boolean;
  /** Of its pages and bricks at full detail. What is shown several times counts once. */
  bytes: number;
}

export function measureTransparentContent({ surfaces, volumes, custom }: RenderList): TransparentContent {
  const parts = new Set(surfaces.filter(({ transparent }) => transparent).map(({ part }) => part));
  const bricks = [...new Set(volumes.map(({ asset }) => asset))].flatMap(volumeChunks);
  return {
    isEmpty: parts.size === 0 && volumes.length === 0 && !custom.some(({ transparent }) => transparent),
    hasVolumes: volumes.length > 0,
    bytes: sum([...[...parts].flatMap(fullPages), ...bricks].map(({ blob }) => blob.bytes)),
  };
}
