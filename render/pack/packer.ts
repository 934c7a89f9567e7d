// Packs a region's pixels into a tile on the GPU; see `pack.wgsl`.
import type { FlatTile, OpaqueTile } from '../../compositor/tile.ts';
import type { PassGraph } from '../graph/pass-graph.ts';
import type { Pass } from '../graph/pass.ts';
import type { MirroredBuffer } from '../graph/mirrored-buffer.ts';
import type { OpaqueTargets } from '../opaque/targets.ts';
import type { DrawRegion } from '../region.ts';

export const HEADER_WORDS = 4;

const passOf = (entryPoint: string): Pass => ({ shaders: ['region', 'graph/table', 'pack/pack'], entryPoint });

/** What a tile has for each covered pixel. */
interface TilePlanes {
  colorWords: number;
  hasDepth: boolean;
}

function planesOf({ job: { task } }: DrawRegion): TilePlanes {
  if (task.content !== 'opaque') return { colorWords: 2, hasDepth: false };
  return { colorWords: task.planes === 'depth' ? 0 : 1, hasDepth: task.planes !== 'color' };
}

/** The length of a packed tile, from its header. */
export function packedWords(region: DrawRegion, [runs, pixels]: Uint32Array): number {
  const { colorWords, hasDepth } = planesOf(region);
  return HEADER_WORDS + 3 * runs + (colorWords + (hasDepth ? 2 : 0)) * pixels;
}

/** Copies a packed tile out of a mapped buffer, once. Its planes share the copy. */
export function unpackTile(region: DrawRegion, packed: Uint32Array): OpaqueTile | FlatTile {
  const [{ colorWords, hasDepth }, [runCount, pixels]] = [planesOf(region), packed];
  const words = packed.subarray(HEADER_WORDS, packedWords(region, packed));
  const buffer = region.job.allocate?.(words.byteLength) ?? new ArrayBuffer(words.byteLength);
  new Uint32Array(buffer, 0, words.length).set(words);
  const coverage = { rect: region.rect, runs: new Uint32Array(buffer, 0, 3 * runCount) };
  const [colorAt, depthAt] = [12 * runCount, 12 * runCount + 4 * colorWords * pixels];
  if (colorWords === 2) return { kind: 'flat', ...coverage, color: new Uint16Array(buffer, colorAt, 4 * pixels) };
  const depths = hasDepth ? pixels : 0;
  return {
    kind: 'opaque',
    ...coverage,
    color: new Uint32Array(buffer, colorAt, colorWords * pixels),
    depth: new Float32Array(buffer, depthAt, depths),
    place: new Uint32Array(buffer, depthAt + 4 * depths, depths),
  };
}

export class Packer {
  readonly #graph: PassGraph;
  #blocks: GPUBuffer | undefined;
  #rows: GPUBuffer | undefined;
  #packed: GPUBuffer | undefined;

  constructor(graph: PassGraph) {
    this.#graph = graph;
  }

  /** Packs the blended pixels if there are any, and otherwise the opaque ones. Returns the buffer with the tile. */
  pack(region: DrawRegion, { colors, depthKeys, places }: OpaqueTargets, blended?: MirroredBuffer): GPUBuffer {
    const graph = this.#graph;
    const { colorWords, hasDepth } = planesOf(region);
    const [across, down] = [region.stride / 32, region.rect.height];
    // A run takes as many words as a pixel at most, and each but a row's last is followed by an empty pixel.
    const wordsMax = HEADER_WORDS + 3 * (region.pixels + down);
    const pixelColors = blended ?? colors;
    const resources = {
      drawUniform: region.uniform,
      pixelColors,
      // A plane that is bound is copied, so one that is not read is left out.
      depthKeys: hasDepth ? depthKeys : pixelColors,
      places: hasDepth ? places : pixelColors,
      blocks: (this.#blocks = graph.withRoom(this.#blocks, 2 * across * down)),
      rows: (this.#rows = graph.withRoom(this.#rows, 2 * down)),
      packed: (this.#packed = graph.withRoom(this.#packed, wordsMax)),
    };
    const overrides = { BLENDED: blended !== undefined, COLOR_WORDS: colorWords, DEPTH: hasDepth };
    const neutral = { BLENDED: false, COLOR_WORDS: 0, DEPTH: false };
    graph.run(passOf('findCoverage'), resources, [across / 4, down / 16], { ...neutral, BLENDED: overrides.BLENDED });
    graph.run(passOf('countRows'), resources, [down / 64], neutral);
    graph.run(passOf('sumRows'), resources, [1], neutral);
    graph.run(passOf('writeRuns'), resources, [down / 64], neutral);
    graph.run(passOf('writePixels'), resources, [down / 16, across / 4], overrides);
    return resources.packed;
  }
}
