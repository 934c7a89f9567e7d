// The Hi-Z pyramids of one channel: this frame's, and the last frame's for the early phase of culling.
import type { Sighting } from '../eye.ts';
import type { PassGraph, Resources } from '../graph/pass-graph.ts';
import { uniformStruct, type Pass } from '../graph/pass.ts';
import type { DrawRegion } from '../region.ts';

const LEVELS = 4;
const REDUCE_DEPTH: Pass = { shaders: ['cull/hi-z'], entryPoint: 'reduceDepth' };
const REDUCE_LEVEL: Pass = { shaders: ['cull/hi-z'], entryPoint: 'reduceLevel' };
const levelUniform = uniformStruct('cull/hi-z', 'HiZLevel');
const viewsUniform = uniformStruct('cull/bounds', 'HiZViews');

/** Its first word, its width and its height. */
type Level = [number, number, number];

interface Pyramid {
  region: DrawRegion;
  levels: Level[];
  end: number;
}

function layOut(region: DrawRegion, start: number): Pyramid {
  let end = start;
  const levels = Array.from({ length: LEVELS }, (_, index): Level => {
    const [width, height] = [region.rect.width, region.rect.height].map((side) => Math.ceil(side / (4 << (2 * index))));
    return [(end += width * height) - width * height, width, height];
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
    widths: pyramid.levels.map(([, width]) => width),
  };
}

export class HiZ {
  readonly #graph: PassGraph;
  /** Each pyramid has one half. */
  #buffer: GPUBuffer | undefined;
  #previous: Pyramid | undefined;
  #current: Pyramid | undefined;

  constructor(graph: PassGraph) {
    this.#graph = graph;
  }

  /** Until `build`, the region's pyramid hides nothing. */
  begin(region: DrawRegion): void {
    const buffer = this.#graph.withRoom(this.#buffer, 2 * layOut(region, 0).end);
    this.#previous = buffer === this.#buffer ? (this.#current ?? this.#previous) : undefined;
    this.#current = undefined;
    this.#buffer = buffer;
  }

  build(region: DrawRegion, depthKeys: GPUBuffer): void {
    this.#current = layOut(region, this.#previous?.levels[0][0] === 0 ? this.#buffer!.size / 8 : 0);
    this.#current.levels.forEach((above, index, levels) => {
      const below = levels[index - 1] ?? [0, region.stride / 4, region.rect.height];
      const resources = { level: levelUniform({ above, below }), depthKeys, hiZ: this.#buffer };
      this.#graph.run(index === 0 ? REDUCE_DEPTH : REDUCE_LEVEL, resources, [above[1] / 8, above[2] / 8]);
    });
  }

  /** For `bounds.wgsl`. */
  resourcesFor(region: DrawRegion): Resources {
    const views = { previous: viewOf(this.#previous, region), current: viewOf(this.#current, region) };
    return { hiZ: this.#buffer, hiZViews: viewsUniform(views) };
  }

  /** The same test on the CPU, which waits for the GPU: drops what is hidden, so that it need not even be read. */
  async unoccluded<T extends Sighting>(sightings: T[]): Promise<T[]> {
    const pyramid = this.#current;
    if (!pyramid || sightings.length === 0) return sightings;
    return this.#graph.read([[this.#buffer!, pyramid.end]], (keys) => {
      const farthest = new Float32Array(keys.map((key) => ~key).buffer);
      return sightings.filter((sighting) => !isOccluded(pyramid, farthest, sighting));
    });
  }

  retire(): void {
    this.#graph.retire(this.#buffer);
  }
}

/** An empty cell has NaN for its depth, and so hides nothing. */
function isOccluded({ region, levels }: Pyramid, farthest: Float32Array, { rect, nearest }: Sighting): boolean {
  const index = Math.min(LEVELS - 1, Math.floor(Math.log2(Math.max(rect.width, rect.height, 16) / 16) / 2));
  const [[start, width], shift] = [levels[index], 2 + 2 * index];
  const [x, y] = [rect.x - region.rect.x, rect.y - region.rect.y];
  for (let row = y >> shift; row <= (y + rect.height - 1) >> shift; row++) {
    for (let column = x >> shift; column <= (x + rect.width - 1) >> shift; column++) {
      if (!(farthest[start + row * width + column] < nearest * (1 - 1e-5))) return false;
    }
  }
  return true;
}
