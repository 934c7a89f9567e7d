// Gets the volumes of a frame ready to be marched, a region at a time; see `volume.wgsl`.
import { mat4n } from 'wgpu-matrix';
import { subtract, uniteBoxes, vec3Of, type Vec3 } from '../../common/geometry.ts';
import type { BlobSource } from '../../scene/asset.ts';
import type { MemoryBudget } from '../budget.ts';
import type { HiZ } from '../cull/hi-z.ts';
import type { PassGraph, Resources } from '../graph/pass-graph.ts';
import { uniformStruct } from '../graph/pass.ts';
import type { Overrides } from '../graph/pipelines.ts';
import { Table } from '../graph/table.ts';
import { tinted, type DrawRegion } from '../region.ts';
import { BrickAtlas } from './atlas.ts';
import { atlasBrickBytes } from './atlas-kinds.ts';
import { fitsTable, groupByVolume, splitIntoRegions, type MarchRegion } from './regions.ts';
import { SAMPLINGS, type BrickCandidate } from './select.ts';

const volumesUniform = uniformStruct('volumes/volume', 'Volumes');
/** A volume is fully lit where its gradient would take opacity from 0 to its peak within this many samples. */
const RELIEF_SAMPLES = 32;

/** What `flatten.wgsl` is joined with for one region. */
export interface MarchSetup {
  shaders: string[];
  overrides: Overrides;
  resources: Resources;
}

export class VolumePass {
  readonly atlas: BrickAtlas;
  readonly #graph: PassGraph;
  readonly #bricks: Table;
  readonly #transfers: Table;
  readonly #sampler: GPUSampler;

  constructor(graph: PassGraph, blobs: BlobSource) {
    this.#graph = graph;
    this.atlas = new BrickAtlas(graph, blobs);
    this.#bricks = new Table(graph);
    this.#transfers = new Table(graph);
    this.#sampler = graph.device.createSampler({ magFilter: 'linear', minFilter: 'linear' });
  }

  /** Leaves out the bricks that are hidden and not yet held, and cuts space for the rest. */
  async plan(
    { job }: DrawRegion,
    candidates: BrickCandidate[],
    hiZ: HiZ,
    budget: MemoryBudget,
  ): Promise<MarchRegion[]> {
    const held = candidates.filter(({ placed }) => this.atlas.holds(placed.brick));
    const missing = await hiZ.unoccluded(candidates.filter(({ placed }) => !this.atlas.holds(placed.brick)));
    const bricks = [...held, ...missing];
    if (bricks.length > 0) {
      this.atlas.reserve(budget.atlasKind, candidates.length, budget.brickBytes);
    }
    return splitIntoRegions(bricks, job.task.view, this.atlas.capacity);
  }

  async prepare(region: DrawRegion, { bricks }: MarchRegion, budget: MemoryBudget): Promise<MarchSetup> {
    const atOnce = Math.ceil(budget.transitBytes / atlasBrickBytes(this.atlas.kind));
    await this.atlas.admit(
      bricks.map(({ placed }) => placed),
      atOnce,
    );
    this.#graph.submit();
    // Mixing does not depend on the order of the volumes, so any will do.
    const groups = [...groupByVolume(bricks)];
    const usesTable = groups.length === 1 && fitsTable(groups[0][0]);
    const texture = this.atlas.texture!;
    const view = { unit: region.eye.unit, recolor: (color: Vec3) => tinted(color, region.job.tint) };
    const [brickEntries, transferEntries] = [new EntryList(), new EntryList()];
    const all = groups.map(([volume, members]) => {
      const { item, transfer, box, cellCounts, sampling } = volume;
      const { first, counts, entries } = this.#listBricks(members);
      const toGrid = mat4n.transpose(mat4n.multiply(mat4n.inverse(volume.matrix), region.eye.toWorld));
      const reliefScale = item.shaded ? Math.min(RELIEF_SAMPLES / transfer.riseWidth, 1e30) : 0;
      return {
        toGrid: toGrid.slice(0, 12),
        boxMin: box.min,
        boxMax: box.max,
        firstBrickEntry: brickEntries.add(entries),
        sampling: SAMPLINGS.indexOf(sampling),
        cellCounts,
        reliefScale,
        firstBrick: first,
        brickCounts: counts,
        firstTransferEntry: transferEntries.add(transfer.entries(usesTable ? 'table' : 'segments', view)),
        segmentCount: transfer.segmentCount,
        table: [transfer.table.scale, transfer.table.offset, transfer.table.last],
        overlay: item.overlay ?? 0,
      };
    });
    const inverseAtlasSize = [texture.width, texture.height, texture.depthOrArrayLayers].map((side) => 1 / side);
    const marcher = usesTable ? ['march-table'] : ['transfer', 'spans', 'march-spans'];
    const own = ['flatten-volumes', 'volume', `atlas-${this.atlas.kind}`, ...marcher].map((name) => `volumes/${name}`);
    const { clipPlanes, haze } = region.job.stage;
    return {
      shaders: ['clip', 'shade/light', ...own],
      overrides: {
        SHADED: groups.some(([{ item }]) => item.shaded),
        EFFECTS: Boolean(clipPlanes?.length || haze),
        FIXED_COUNT: groups.length <= 2 ? groups.length : 0,
      },
      resources: {
        volumes: volumesUniform({ inverseAtlasSize, count: all.length, all }),
        bricks: this.#bricks.fill(brickEntries.join()),
        transfers: this.#transfers.fill(transferEntries.join()),
        atlas: texture.createView(),
        atlasSampler: this.#sampler,
      },
    };
  }

  /** The entries of one volume's bricks, for the least box of `counts` bricks from `first` that holds them. */
  #listBricks(members: BrickCandidate[]): { first: Vec3; counts: Vec3; entries: Uint32Array } {
    const span = members.map(({ placed: { index } }) => ({ min: index, max: index })).reduce(uniteBoxes);
    const counts = vec3Of((k) => span.max[k] - span.min[k] + 1);
    const entries = new Uint32Array(4 * counts[0] * counts[1] * counts[2]);
    for (const { placed } of members) {
      const [x, y, z] = subtract(placed.index, span.min);
      entries.set(this.atlas.entryOf(placed), 4 * ((z * counts[1] + y) * counts[0] + x));
    }
    return { first: span.min, counts, entries };
  }
}

/** The entries of several volumes, one after another in one table. */
class EntryList {
  readonly #parts: Uint32Array[] = [];
  #words = 0;

  /** Returns the index of the first entry. */
  add(words: Uint32Array): number {
    this.#parts.push(words);
    this.#words += words.length;
    return (this.#words - words.length) / 4;
  }

  join(): Uint32Array {
    if (this.#parts.length === 1) return this.#parts[0];
    const all = new Uint32Array(this.#words);
    this.#parts.reduce((at, part) => (all.set(part, at), at + part.length), 0);
    return all;
  }
}
