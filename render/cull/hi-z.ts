// The Hi-Z pyramids of one channel: this frame's, and the last frame's for the early phase of culling.
import type { Sighting } from '../eye.ts';
import type { PassGraph, Resources } from '../graph/pass-graph.ts';
import { uniformStruct, type Pass } from '../graph/pass.ts';
import { MirroredBuffer } from '../graph/mirrored-buffer.ts';
import type { DrawRegion } from '../region.ts';

const LEVELS = 4;
const REDUCE: Pass = { shaders: ['graph/table', 'cull/hi-z'] };
const levelUniform = uniformStruct('cull/hi-z', 'HiZLevel');
const viewsUniform = uniformStruct('cull/bounds', 'HiZViews');

/** In words. A row starts at an entry of a table. */
type Level = [start: number, stride: number, width: number, height: number];

interface Pyramid {
  region: DrawRegion;
  levels: Level[];
  end: number;
}

function layOut(region: DrawRegion, start: number): Pyramid {
  let end = start;
  const levels = Array.from({ length: LEVELS }, (_, index): Level => {
    const [width, height] = [region.rect.width, region.rect.height].map((side) => Math.ceil(side / (4 << (2 * index))));
    const stride = 4 * Math.ceil(width / 4);
    return [(end += stride * height) - stride * height, stride, width, height];
  });
  return { region, levels, end };
}

function viewOf(pyramid: Pyramid | undefined, current: DrawRegion): Record<string, unknown> {
  if (!pyramid) return {};
  const { eye, rect } = pyramid.region;
  return {
    toEye: eye.rowsOf(current.eye.toWorld),
    focal: eye.focal,
    centre: [eye.centre[0] - rect.x, eye.centre[1] - rect.y],
    last: [rect.width - 1, rect.height - 1],
    isBuilt: 1,
    starts: pyramid.levels.map(([start]) => start),
    strides: pyramid.levels.map(([, stride]) => stride),
  };
}

export class HiZ {
  readonly #graph: PassGraph;
  /** Each pyramid has one half. */
  readonly #keys: MirroredBuffer;
  #previous: Pyramid | undefined;
  #current: Pyramid | undefined;

  constructor(graph: PassGraph) {
    this.#graph = graph;
    this.#keys = new MirroredBuffer(graph);
  }

  /** Until `build`, the region's pyramid hides nothing. */
  begin(region: DrawRegion): void {
    const words = 2 * layOut(region, 0).end;
    this.#previous = 4 * words > this.#keys.buffer.size ? undefined : (this.#current ?? this.#previous);
    this.#current = undefined;
    if (this.#previous) return;
    this.#keys.resize(words);
    // The buffer has room to spare, and the table must mirror all of it, since a pyramid starts at its middle.
    this.#keys.resize(this.#keys.buffer.size / 4);
  }

  build(region: DrawRegion, depthKeys: MirroredBuffer): void {
    this.#current = layOut(region, this.#previous?.levels[0][0] === 0 ? this.#keys.buffer.size / 8 : 0);
    this.#current.levels.forEach((above, index, levels) => {
      const below = levels[index - 1] ?? [0, region.stride, region.rect.width, region.rect.height];
      const keysBelow = index === 0 ? depthKeys : this.#keys;
      const resources = { level: levelUniform({ above, below }), keysBelow, hiZ: this.#keys };
      this.#graph.run(REDUCE, resources, [above[2] / 8, above[3] / 8]);
    });
  }

  /** For `bounds.wgsl`. Without a region, nothing is hidden. */
  resourcesFor(region?: DrawRegion): Resources {
    const views = region && { previous: viewOf(this.#previous, region), current: viewOf(this.#current, region) };
    return { hiZ: this.#keys, hiZViews: viewsUniform(views ?? {}) };
  }

  /** The same test on the CPU, which waits for the GPU: drops what is hidden, so that it need not even be read. */
  async unoccluded<T extends Sighting>(sightings: T[]): Promise<T[]> {
    const pyramid = this.#current;
    if (!pyramid || sightings.length === 0) return sightings;
    return this.#graph.read([[this.#keys.buffer, pyramid.end]], (keys) => {
      const farthest = new Float32Array(keys.map((key) => ~key).buffer);
      return sightings.filter((sighting) => !isOccluded(pyramid, farthest, sighting));
    });
  }

  retire(): void {
    this.#keys.retire();
  }
}

/** An empty cell has NaN for its depth, and so hides nothing. */
function isOccluded({ region, levels }: Pyramid, farthest: Float32Array, { rect, nearest }: Sighting): boolean {
  const index = Math.min(LEVELS - 1, Math.floor(Math.log2(Math.max(rect.width, rect.height, 16) / 16) / 2));
  const [[start, stride], shift] = [levels[index], 2 + 2 * index];
  const [x, y] = [rect.x - region.rect.x, rect.y - region.rect.y];
  for (let row = y >> shift; row <= (y + rect.height - 1) >> shift; row++) {
    for (let column = x >> shift; column <= (x + rect.width - 1) >> shift; column++) {
      if (!(farthest[start + row * stride + column] < nearest * (1 - 1e-5))) return false;
    }
  }
  return true;
}
