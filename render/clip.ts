// The table of clipping planes that `clip.wgsl` reads.
import { getOrInsert } from '../common/collections.ts';
import { dot } from '../common/geometry.ts';
import type { Plane } from '../scene/fields/derivation.ts';
import type { PassGraph } from './graph/pass-graph.ts';
import { EntryWriter, Table } from './graph/table.ts';
import type { DrawRegion } from './region.ts';

/** The entries of each list. The scene's own list is the first. */
const LIST_ENTRIES = 8;
/** Names the scene's own list, whatever its length. */
export const SCENE_PLANES = 0xffffffff;

/** Numbers the lists of planes that items have in place of the scene's. */
export class PlaneLists {
  readonly indices = new Map<readonly Plane[], number>();

  /** The word by which shaders name a list. */
  nameOf(planes: readonly Plane[] | undefined): number {
    if (!planes) return SCENE_PLANES;
    return ((getOrInsert(this.indices, planes, () => this.indices.size + 1) * LIST_ENTRIES) << 4) | planes.length;
  }
}

export class ClipPlanes {
  readonly #table: Table;

  constructor(graph: PassGraph) {
    this.#table = new Table(graph);
  }

  /** Takes the planes to the eye space of a region. */
  upload({ eye, job }: DrawRegion, lists: PlaneLists): GPUTextureView {
    const all = [job.renderList.clipPlanes ?? [], ...lists.indices.keys()];
    if (all.every((planes) => planes.length === 0)) return this.#table.view;
    const writer = new EntryWriter(all.length * LIST_ENTRIES);
    all.forEach((planes, index) => {
      writer.length = 4 * index * LIST_ENTRIES;
      for (const { normal, offset } of planes) {
        writer.floats(...eye.turn(normal), (offset - dot(normal, eye.view.eye)) / eye.unit);
      }
    });
    return this.#table.fill(writer.words);
  }
}
