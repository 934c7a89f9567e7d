// The nearest opaque surface of each pixel of a region: drawn here, or sent by the workers that drew it.
import type { OpaqueTile } from '../../compositor/tile.ts';
import type { PassGraph } from '../graph/pass-graph.ts';
import { uniformStruct, type Pass } from '../graph/pass.ts';
import { MirroredBuffer } from '../graph/mirrored-buffer.ts';
import type { DrawRegion } from '../region.ts';

/** The side in pixels of a bin of `raster/bins.wgsl`. */
export const BIN_SIDE = 16;
/** One thread spreads a run, so long ones are cut. */
const RUN_PIXELS_MAX = 64;
const WORKGROUPS_ACROSS = 256;

const SPREAD_OCCLUDER: Pass = { shaders: ['region', 'opaque/occluder'] };
const occluderSize = uniformStruct('opaque/occluder', 'OccluderSize');

export class OpaqueTargets {
  /** 0 where there is no surface. Places mean nothing there. */
  readonly depthKeys: MirroredBuffer;
  readonly places: MirroredBuffer;
  /** Four bytes a pixel, red lowest, with alpha 255. 0 where the surface is not this draw's own. */
  readonly colors: MirroredBuffer;
  binBounds!: GPUBuffer;
  /** The 64-bit visibility buffer, which is empty between batches. */
  visibility: GPUBuffer | undefined;
  readonly #graph: PassGraph;
  #occluder: GPUBuffer | undefined;
  #runs = new Uint32Array();

  constructor(graph: PassGraph) {
    this.#graph = graph;
    this.depthKeys = new MirroredBuffer(graph);
    this.places = new MirroredBuffer(graph);
    this.colors = new MirroredBuffer(graph);
  }

  /** `drawsOpaque` says whether the draw has opaque surfaces of its own. */
  clear({ pixels, stride, rect }: DrawRegion, drawsOpaque: boolean, wideAtomics: boolean): void {
    const graph = this.#graph;
    const bins = (stride / BIN_SIDE) * Math.ceil(rect.height / BIN_SIDE);
    this.depthKeys.clear(pixels);
    this.places.resize(pixels);
    if (drawsOpaque) this.colors.clear(pixels);
    this.binBounds = graph.withRoom(this.binBounds, bins);
    if (drawsOpaque && wideAtomics) this.visibility = graph.withRoom(this.visibility, 4 * pixels);
    graph.encoder.clearBuffer(this.binBounds, 0, 4 * bins);
  }

  /** Takes the depths and places of a tile. It goes to the GPU packed, as it is. */
  load(region: DrawRegion, tile: OpaqueTile): void {
    const { runs, first, end } = this.#cutRuns(region, tile.runs);
    if (runs.length === 0) return;
    const graph = this.#graph;
    const occluder = (this.#occluder = graph.withRoom(this.#occluder, runs.length + 2 * (end - first)));
    const size = { runCount: runs.length / 3, firstDepth: runs.length, firstPlace: runs.length + end - first };
    graph.device.queue.writeBuffer(occluder, 0, runs);
    graph.device.queue.writeBuffer(occluder, 4 * size.firstDepth, tile.depth.subarray(first, end));
    graph.device.queue.writeBuffer(occluder, 4 * size.firstPlace, tile.place.subarray(first, end));
    const { depthKeys, places } = this;
    const resources = { drawUniform: region.uniform, occluderSize: occluderSize(size), occluder, depthKeys, places };
    const workgroups = size.runCount / 64;
    graph.run(SPREAD_OCCLUDER, resources, [Math.min(workgroups, WORKGROUPS_ACROSS), workgroups / WORKGROUPS_ACROSS]);
  }

  /** The runs of `occluder.wgsl` for the pixels in a region, and the stretch of the tile's planes that holds them. */
  #cutRuns({ rect, stride, pixels }: DrawRegion, runs: Uint32Array): { runs: Uint32Array; first: number; end: number } {
    const room = runs.length + 3 * Math.ceil(pixels / RUN_PIXELS_MAX);
    if (this.#runs.length < room) this.#runs = new Uint32Array(2 * room);
    const cut = this.#runs;
    let [length, first, end] = [0, -1, 0];
    for (let run = 0, source = 0; run < runs.length; source += runs[run + 2], run += 3) {
      const row = runs[run] - rect.y;
      const column = runs[run + 1] - rect.x;
      const stop = row < 0 || row >= rect.height ? 0 : Math.min(runs[run + 2], rect.width - column);
      for (let i = Math.max(0, -column); i < stop; i += RUN_PIXELS_MAX) {
        if (first < 0) first = source;
        end = source + stop;
        cut[length++] = row * stride + column + i;
        cut[length++] = source + i - first;
        cut[length++] = Math.min(RUN_PIXELS_MAX, stop - i);
      }
    }
    return { runs: cut.subarray(0, length), first, end };
  }
}
