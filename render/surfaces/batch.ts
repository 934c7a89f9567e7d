// A batch is one run of the passes from instances to shaded pixels, for one bucket, one heap and one phase of culling.
import * as pageConstants from '../../scene/page-constants.ts';
import { TEXTURE_TILE_SIDE } from '../../scene/texture-format.ts';
import { SCENE_PLANES } from '../clip.ts';
import type { PassGraph, Resources } from '../graph/pass-graph.ts';
import type { Pass } from '../graph/pass.ts';
import type { Overrides } from '../graph/pipelines.ts';
import { BIN_SIDE } from '../opaque/targets.ts';
import { NODE_CONSTANTS } from '../transparency/cpu-lists.ts';
import type { Tuning } from '../tuning.ts';
import { INSTANCE_ENTRIES, type Bucket } from './gpu-scene.ts';
import { MATERIAL_ENTRIES, MATERIAL_FLAGS, TEXTURE_FLAGS } from './materials.ts';
import { GROUP_ENTRIES, PAGE_ENTRIES } from './page-tables.ts';
import { COUNTERS, ID_BITS, TRIANGLE_ENTRIES, type Queues } from './queues.ts';

/** See `cull/bounds.wgsl`. */
export const PHASES = { EARLY: 0, LATE: 1, SINGLE: 2 };

const CONSTANTS = {
  ...pageConstants,
  ...COUNTERS,
  ...PHASES,
  ...MATERIAL_FLAGS,
  ...TEXTURE_FLAGS,
  ...NODE_CONSTANTS,
  BIN_SIDE,
  GROUP_ENTRIES,
  ID_BITS,
  INSTANCE_ENTRIES,
  MATERIAL_ENTRIES,
  PAGE_ENTRIES,
  SCENE_PLANES,
  TEXTURE_TILE_SIDE,
  TRIANGLE_ENTRIES,
};

const WORKGROUPS_MAX = 1 << 15;
/** Mesa 22.3 allows a thread 65,535 iterations in all, which is enough for this many items of any pass. */
const ITEMS_A_THREAD = 16;

/** A pass whose threads share out the items of a queue; see `queue.wgsl`. */
export interface QueuePass {
  /** Beside the files that all such passes have. */
  shaders: string[];
  /** The most items that it can get. */
  items: number;
  /** Set by a pass whose loops are short, so that fewer threads idle when its queue is nearly empty. */
  itemsPerThread?: number;
  /** They are added to those of the batch. */
  resources?: Resources;
  overrides?: Overrides;
}

export interface BatchSetup {
  bucket: Bucket;
  /** How many of the bucket's instances it has. */
  instanceCount: number;
  /** The pixels in a plane of the region. */
  pixels: number;
  wideAtomics: boolean;
  lightingShaders: string[];
  resources: Resources;
  overrides: Overrides;
}

export class Batch {
  readonly setup: BatchSetup;
  readonly queues: Queues;
  readonly tuning: Tuning;
  /** The files with which a pass reads pages. */
  readonly heapShader: string;
  readonly meshletShaders: string[];
  readonly #graph: PassGraph;

  constructor(graph: PassGraph, tuning: Tuning, queues: Queues, setup: BatchSetup) {
    this.#graph = graph;
    this.tuning = tuning;
    this.queues = queues;
    this.setup = setup;
    const { workgroupSize: WORKGROUP, logBlock: LOG_BLOCK, buffersFragments: BUFFERS_FRAGMENTS } = tuning;
    Object.assign(setup.overrides, { WORKGROUP, LOG_BLOCK, BUFFERS_FRAGMENTS });
    this.heapShader = tuning.pagesInTables ? 'surfaces/heap-table' : 'surfaces/heap-buffer';
    this.meshletShaders = [this.heapShader, 'surfaces/instance', 'surfaces/material', 'surfaces/meshlet'];
  }

  run({ shaders, items, itemsPerThread = ITEMS_A_THREAD, resources, overrides }: QueuePass): void {
    const { workgroupSize, workgroupsMin } = this.tuning;
    // A directive must come before all else, so the first of the pass's own files stays first.
    const pass: Pass = {
      shaders: [shaders[0], 'region', 'graph/table', 'surfaces/queue', ...shaders.slice(1)],
      constants: CONSTANTS,
    };
    const wanted = Math.max(items / itemsPerThread, Math.min(items, workgroupsMin * workgroupSize)) / workgroupSize;
    const workgroups = Math.min(2 ** Math.ceil(Math.log2(Math.max(wanted, 1))), WORKGROUPS_MAX);
    const { setup } = this;
    this.#graph.run(
      pass,
      Object.assign(setup.resources, resources),
      [workgroups],
      Object.assign(setup.overrides, overrides),
    );
  }
}
