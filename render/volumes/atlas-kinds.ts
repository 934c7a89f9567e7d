// How an atlas keeps samples. Each kind has its `atlas-*.wgsl`.
import { BRICK_SIDE } from '../../scene/brick-format.ts';
import type { VolumeSamples } from '../../formats/sink.ts';
import type { RenderList } from '../../scene/render-list.ts';

interface AtlasLayout {
  format: GPUTextureFormat;
  texelBytes: number;
  /** How many texels a row of a brick takes. */
  width: number;
  toTexels(samples: VolumeSamples): ArrayBufferView;
}

/** A texel of `bundles` spans this many cells along x. */
const BUNDLE_CELLS = 3;
const BUNDLES_ACROSS = Math.ceil(BRICK_SIDE / BUNDLE_CELLS);

export const ATLAS_KINDS = {
  bytes: { format: 'r8unorm', texelBytes: 1, width: BRICK_SIDE, toTexels: (samples) => samples },
  bundles: { format: 'rgba32uint', texelBytes: 16, width: BUNDLES_ACROSS, toTexels: packBundles },
  floats: { format: 'r32float', texelBytes: 4, width: BRICK_SIDE, toTexels: (samples) => new Float32Array(samples) },
} satisfies Record<string, AtlasLayout>;

export type AtlasKind = keyof typeof ATLAS_KINDS;

/**
 * Beside any other kind of sample, 8-bit ones become floats. Mesa's software filter is slow and rounds to 8 bits,
 * which steep transfer functions show, so software drivers get `bundles`, at five times the memory.
 */
export function chooseAtlasKind({ volumes }: RenderList, software: boolean): AtlasKind {
  if (volumes.some(({ asset }) => 'samples' in asset && asset.samples !== 'uint8')) return 'floats';
  return software ? 'bundles' : 'bytes';
}

export const atlasBrickBytes = (kind: AtlasKind): number =>
  ATLAS_KINDS[kind].texelBytes * ATLAS_KINDS[kind].width * BRICK_SIDE ** 2;

function packBundles(samples: VolumeSamples): Uint32Array {
  const [row, slice] = [BRICK_SIDE, BRICK_SIDE ** 2];
  // The padding is for the far rows and slices, whose bundles reach past the brick and are never read there.
  const padded = new Uint8Array(samples.length + 2 * slice);
  padded.set(samples);
  const bytes = new DataView(padded.buffer);
  const bundles = new Uint32Array(4 * BUNDLES_ACROSS * slice);
  for (let line = 0, at = 0; line < slice; line++) {
    for (let from = line * row; from < (line + 1) * row; from += BUNDLE_CELLS) {
      bundles[at++] = bytes.getUint32(from, true);
      bundles[at++] = bytes.getUint32(from + row, true);
      bundles[at++] = bytes.getUint32(from + slice, true);
      bundles[at++] = bytes.getUint32(from + slice + row, true);
    }
  }
  return bundles;
}
