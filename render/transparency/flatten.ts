// Blends a region's transparent fragments and volumes, over its own opaque surfaces if it has any; see `flatten.wgsl`.
import { areaOf, intersectRects, uniteRects, type Rect } from '../../common/geometry.ts';
import type { MemoryBudget } from '../budget.ts';
import { SCENE_PLANES } from '../clip.ts';
import type { PassGraph, Resources } from '../graph/pass-graph.ts';
import { uniformStruct } from '../graph/pass.ts';
import { MirroredBuffer } from '../graph/mirrored-buffer.ts';
import { cornerOf, endsOf, type DrawRegion } from '../region.ts';
import type { Tuning } from '../tuning.ts';
import type { Subvolume } from '../volumes/subvolumes.ts';
import type { VolumePass } from '../volumes/volume-pass.ts';
import { LIST_MAX, NODE_CONSTANTS } from './cpu-lists.ts';

const SHADERS = ['region', 'graph/table', 'transparency/node', 'transparency/flatten'];
const CONSTANTS = { ...NODE_CONSTANTS, SCENE_PLANES };
const subvolumeUniform = uniformStruct('transparency/flatten', 'Subvolume');
/** Volumes are marched in bands of this many pixels, so that no submit is long. */
const BAND_PIXELS = 1 << 21;
/** A guess at the work of one ray through a volume, in the units of `PassGraph.expectWork`. */
const RAY_WORK = 128;
/** A thread with more pixels than these sorts only short lists, or it would pass Mesa's limit on iterations. */
const FEW_PIXELS = 4;
const SHORT_LIST_MAX = 80;

export interface FlattenInput {
  region: DrawRegion;
  /** Front to back. */
  subvolumes: Subvolume[];
  hasFragments: boolean;
  ownsOpaque: boolean;
  hasLongLists: boolean;
  longListCounter: number;
  /** The A-buffer, the opaque targets and the counters. */
  resources: Resources;
}

export class Flattener {
  readonly #graph: PassGraph;
  readonly #tuning: Tuning;
  readonly #volumes: VolumePass;
  readonly #blended: MirroredBuffer;

  constructor(graph: PassGraph, tuning: Tuning, volumes: VolumePass) {
    this.#graph = graph;
    this.#tuning = tuning;
    this.#volumes = volumes;
    this.#blended = new MirroredBuffer(graph);
  }

  /** Resolves to a plane of two words a pixel. */
  async flatten(input: FlattenInput, budget: MemoryBudget): Promise<MirroredBuffer> {
    const { region, hasFragments: SURFACES, ownsOpaque, longListCounter } = input;
    const [graph, UNDIVIDED] = [this.#graph, input.subvolumes.length === 1];
    const blended = this.#blended;
    blended.clear(2 * region.pixels);
    for (const [index, subvolume] of input.subvolumes.entries()) {
      const rect = rectOf(input, subvolume);
      if (areaOf(rect) === 0) continue;
      const [min, max] = [subvolume.box.min, subvolume.box.max].map((corner) => cornerOf(region.eye, corner));
      const resourcesFor = (part: Rect): Resources => ({
        ...input.resources,
        blended,
        drawUniform: region.uniform,
        subvolumeUniform: subvolumeUniform({
          min,
          max,
          resumes: index,
          ownsOpaque: +ownsOpaque,
          longListCounter,
          ...endsOf(part),
        }),
      });
      if (subvolume.bricks.length === 0) {
        const THREAD_PIXELS = input.hasLongLists ? FEW_PIXELS : this.#tuning.flattenPixels;
        const overrides = {
          SURFACES,
          UNDIVIDED,
          THREAD_PIXELS,
          LIST_MAX: THREAD_PIXELS > FEW_PIXELS ? SHORT_LIST_MAX : LIST_MAX,
        };
        const pass = { shaders: [...SHADERS, 'transparency/flatten-surfaces'], constants: CONSTANTS };
        graph.run(pass, resourcesFor(rect), [rect.height / 16, rect.width / THREAD_PIXELS / 4], overrides);
        continue;
      }
      const march = await this.#volumes.prepare(region, subvolume, budget);
      const pass = { shaders: [...SHADERS, ...march.shaders], constants: CONSTANTS };
      for (const band of bandsOf(rect, BAND_PIXELS / march.relativeWork)) {
        graph.expectWork(areaOf(band) * RAY_WORK * march.relativeWork);
        const resources = { ...resourcesFor(band), ...march.resources };
        graph.run(pass, resources, [band.width / 8, band.height / 8], {
          SURFACES,
          UNDIVIDED,
          LIST_MAX,
          ...march.overrides,
        });
      }
    }
    return blended;
  }
}

/** Surfaces may lie anywhere in a subvolume, but volumes only in its bricks. */
function rectOf({ region, hasFragments, ownsOpaque }: FlattenInput, { bricks }: Subvolume): Rect {
  if (hasFragments || ownsOpaque) return region.rect;
  const covered = bricks.map(({ rect }) => rect).reduce(uniteRects, { x: 0, y: 0, width: 0, height: 0 });
  return intersectRects(region.rect, covered);
}

function bandsOf(rect: Rect, pixels: number): Rect[] {
  const height = Math.ceil(pixels / rect.width);
  return Array.from({ length: Math.ceil(rect.height / height) }, (_, band) =>
    intersectRects(rect, { ...rect, y: rect.y + band * height, height }),
  );
}
