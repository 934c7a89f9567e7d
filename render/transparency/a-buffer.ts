// The A-buffer of a region: every transparent fragment, in a linked list for each pixel. It gives exact
// order-independent transparency. `node.wgsl` has the layout.
import type { PassGraph, ReadRange, Resources } from '../graph/pass-graph.ts';
import { MirroredBuffer } from '../graph/mirrored-buffer.ts';
import type { Table } from '../graph/table.ts';
import type { OpaqueTargets } from '../opaque/targets.ts';
import type { DrawRegion } from '../region.ts';
import { shortenLists, type CpuLists } from './cpu-lists.ts';

export class ABuffer {
  readonly #graph: PassGraph;
  readonly #nodes: Table;
  readonly #nodeCounts: GPUBuffer;
  readonly #heads: MirroredBuffer;
  #parity = 0;

  constructor(graph: PassGraph, nodes: Table) {
    this.#graph = graph;
    this.#nodes = nodes;
    this.#nodeCounts = graph.buffer(16);
    this.#heads = new MirroredBuffer(graph);
  }

  get resources(): Resources {
    return { heads: this.#heads, nodes: this.#nodes.view, nodeCounts: this.#nodeCounts };
  }

  clear({ pixels }: DrawRegion): void {
    this.#heads.clear(pixels);
    this.#graph.encoder.clearBuffer(this.#nodeCounts);
  }

  /** For a batch that adds nodes: which word of `nodeCounts` holds their number before it. */
  takeParity(): number {
    return 1 - (this.#parity = 1 - this.#parity);
  }

  async download({ pixels }: DrawRegion, targets: OpaqueTargets): Promise<CpuLists> {
    const planes = [this.#heads, targets.depthKeys, targets.places].map((plane): ReadRange => [plane.buffer, pixels]);
    const [counts, heads, depthKeys, places] = await this.#graph.read([[this.#nodeCounts, 2], ...planes], (...all) =>
      all.map((words) => words.slice()),
    );
    return { heads, nodes: await this.#nodes.download(counts[this.#parity] + 1), depthKeys, places };
  }

  /** Makes every list short enough for one thread to sort. */
  async shorten(region: DrawRegion, targets: OpaqueTargets): Promise<void> {
    const lists = await this.download(region, targets);
    shortenLists(lists);
    this.#graph.device.queue.writeBuffer(this.#heads.toWrite(), 0, lists.heads);
    this.#nodes.write(0, lists.nodes);
  }
}
