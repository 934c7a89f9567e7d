// What the renderer remembers of the last draws of one channel's region.
import type { DrawJob } from './contract.ts';
import { HiZ } from './cull/hi-z.ts';
import type { PassGraph } from './graph/pass-graph.ts';
import type { GpuScene } from './surfaces/gpu-scene.ts';
import { Slicing } from './surfaces/slicing.ts';

export class RegionHistory {
  readonly hiZ: HiZ;
  /** How many draws in a row have needed no page and no second attempt. */
  steadyDraws = 0;
  tileWords = 0;
  /** For so many more draws, the visibility buffer does without 64-bit atomics. */
  narrowDraws = 0;
  hasLongLists = false;
  /** These two start afresh with each scene. */
  slicing = new Slicing();
  hasDrawnScene = false;
  #last?: { scene: GpuScene; job: DrawJob };

  constructor(graph: PassGraph) {
    this.hiZ = new HiZ(graph);
  }

  /** Call it before each attempt. */
  enter(scene: GpuScene, job: DrawJob): void {
    if (this.#last?.scene !== scene) [this.slicing, this.hasDrawnScene] = [new Slicing(), false];
    else if (this.#last.job !== job) {
      this.hasDrawnScene = true;
      this.slicing.merge();
    }
    this.#last = { scene, job };
  }
}
