// Gets the volumes of a frame ready to be marched, a subvolume at a time; see `volume.wgsl`.
import { mat4n } from 'wgpu-matrix';
import { sum } from '../../common/collections.ts';
import { dot, subtract, uniteBoxes, vec3Of, type Vec3 } from '../../common/geometry.ts';
import type { BlobSource, Brick } from '../../scene/asset.ts';
import type { MemoryBudget } from '../budget.ts';
import type { HiZ } from '../cull/hi-z.ts';
import type { PassGraph, Resources } from '../graph/pass-graph.ts';
import { uniformStruct } from '../graph/pass.ts';
import type { Overrides } from '../graph/pipelines.ts';
import { Table } from '../graph/table.ts';
import type { DrawRegion } from '../region.ts';
import { tinted } from '../shade/tint.ts';
import { BrickAtlas } from './atlas.ts';
import { atlasBrickBytes } from './atlas-kinds.ts';
import { ChunkHeap } from './chunk-heap.ts';
import { findFastMarcher, groupByVolume, splitIntoSubvolumes, type Subvolume } from './subvolumes.ts';
import { hasTetrahedra, SAMPLINGS, type BrickCandidate, type PlacedBrick, type PlacedVolume } from './select.ts';

const volumesUniform = uniformStruct('volumes/volume', 'Volumes');
/** A volume is fully lit where its gradient would take opacity from 0 to its peak within this many samples. */
const RELIEF_SAMPLES = 32;

const GENERAL_MARCHER = ['transfer', 'intervals', 'tetrahedra', 'tetrahedra-search', 'stretches', 'march-intervals'];

/** What `flatten.wgsl` is joined with for one subvolume. */
export interface MarchSetup {
  shaders: string[];
  overrides: Overrides;
  resources: Resources;
  /** About how much a ray costs, where one through a fast marcher costs 1. */
  relativeWork: number;
}

export class VolumePass {
  readonly #atlas: BrickAtlas;
  readonly #heap: ChunkHeap;
  readonly #graph: PassGraph;
  readonly #bricks: Table;
  readonly #transfers: Table;
  readonly #sampler: GPUSampler;

  constructor(graph: PassGraph, blobs: BlobSource) {
    this.#graph = graph;
    this.#atlas = new BrickAtlas(graph, blobs);
    this.#heap = new ChunkHeap(graph, blobs);
    this.#bricks = new Table(graph);
    this.#transfers = new Table(graph);
    this.#sampler = graph.device.createSampler({ magFilter: 'linear', minFilter: 'linear' });
  }

  get bricksRead(): number {
    return this.#atlas.bricksRead + this.#heap.chunksRead;
  }

  /** Leaves out the bricks that are hidden and not yet held, and cuts space for the rest. */
  async plan({ job }: DrawRegion, candidates: BrickCandidate[], hiZ: HiZ, budget: MemoryBudget): Promise<Subvolume[]> {
    const isHeld = ({ placed: { brick } }: BrickCandidate) => this.#atlas.holds(brick) || this.#heap.holds(brick);
    const missing = await hiZ.unoccluded(candidates.filter((candidate) => !isHeld(candidate)));
    const shown = [...candidates.filter(isHeld), ...missing];
    if (shown.length > 0) {
      const { bricks, chunks } = sortByStore(candidates);
      this.#atlas.reserve(budget.atlasKind, Math.max(bricks.length, 1), budget.brickBytes);
      this.#heap.reserve(chunks, budget.chunkBytes);
    }
    return splitIntoSubvolumes(shown, job.task.view, (some) => {
      const { bricks, chunks } = sortByStore(some);
      return bricks.length <= this.#atlas.capacity && sum(chunks.map(({ blob }) => blob.bytes)) <= this.#heap.bytes;
    });
  }

  async prepare(region: DrawRegion, subvolume: Subvolume, budget: MemoryBudget): Promise<MarchSetup> {
    const [atlas, { bricks, chunks }] = [this.#atlas, sortByStore(subvolume.bricks)];
    await atlas.admit(bricks, Math.ceil(budget.transitBytes / atlasBrickBytes(atlas.kind)));
    await this.#heap.admit(chunks, budget.transitBytes);
    this.#graph.submit();
    // Mixing does not depend on the order of the volumes, so any will do.
    const groups = [...groupByVolume(subvolume.bricks)];
    const fastMarcher = groups.length === 1 ? findFastMarcher(groups[0][0]) : undefined;
    const [{ eye, job }, texture] = [region, atlas.texture!];
    const view = { unit: eye.unit, recolor: (color: Vec3) => tinted(color, job.tint) };
    const [brickEntries, transferEntries] = [new EntryList(), new EntryList()];
    const all = groups.map(([volume, members]) => {
      const { item, transfer, box, cellCounts, sampling } = volume;
      const placed = members.map((member) => member.placed);
      const { entries, ...listed } = hasTetrahedra(volume)
        ? { entries: this.#heap.listChunks(placed) }
        : this.#listBricks(placed);
      const planes = item.clip ?? job.renderList.clipPlanes ?? [];
      const inEyeSpace = planes.flatMap(({ normal, offset }) => [
        ...eye.turn(normal),
        (offset - dot(normal, eye.view.eye)) / eye.unit,
      ]);
      return {
        toGrid: mat4n.transpose(mat4n.multiply(mat4n.inverse(volume.matrix), eye.toWorld)).slice(0, 12),
        boxMin: box.min,
        boxMax: box.max,
        firstBrickEntry: brickEntries.add(entries),
        ...listed,
        sampling: SAMPLINGS.indexOf(sampling),
        cellCounts,
        reliefScale: item.shaded ? Math.min(RELIEF_SAMPLES / transfer.riseWidth, 1e30) : 0,
        firstTransferEntry: transferEntries.add(transfer.entries(fastMarcher ? 'table' : 'knots', view)),
        segmentCount: transfer.segmentCount,
        table: [transfer.table.scale, transfer.table.offset, transfer.table.last],
        visibleValues: transfer.visibleValues,
        overlay: item.overlay ?? 0,
        firstPlaneEntry: brickEntries.add(new Uint32Array(Float32Array.from(inEyeSpace).buffer)),
        planeCount: planes.length,
      };
    });
    const { count: RAMPS = 0, ...ramps } = (fastMarcher && groups[0][0].transfer.ramps(view)) || {};
    const inverseAtlasSize = [texture.width, texture.height, texture.depthOrArrayLayers].map((side) => 1 / side);
    const marcher = fastMarcher ?? GENERAL_MARCHER;
    const own = ['flatten-volumes', 'volume', `atlas-${atlas.kind}`, ...marcher].map((name) => `volumes/${name}`);
    const has = (...samplings: PlacedVolume['sampling'][]) =>
      groups.some(([{ sampling }]) => samplings.includes(sampling));
    return {
      shaders: [...region.lighting.shaders, ...own],
      overrides: {
        ...region.lighting.overrides,
        SHADED: groups.some(([{ item }]) => item.shaded),
        HAZE: job.renderList.haze !== undefined,
        CLIPPED: all.some(({ planeCount }) => planeCount > 0),
        RAMPS,
        FIXED_COUNT: groups.length <= 2 ? groups.length : 0,
        INTERPOLATED: has('midpoint', 'endpoints'),
        ENDPOINT_VALUES: has('endpoints'),
        VOXELS: has('nearest', 'ownColors', 'mappedColors'),
        CELLS: chunks.length > 0,
        CELL_VALUES: has('tetrahedraByCell'),
      },
      resources: {
        ...region.lighting.resources,
        volumes: volumesUniform({ inverseAtlasSize, count: all.length, ramps, all }),
        bricks: this.#bricks.fill(brickEntries.join()),
        transfers: this.#transfers.fill(transferEntries.join()),
        atlas: texture.createView(),
        atlasSampler: this.#sampler,
        chunks: this.#heap.table.view,
      },
      relativeWork: fastMarcher ? 1 : 4 * groups.length,
    };
  }

  /** The entries of one volume's bricks, for the least box of bricks that holds them. */
  #listBricks(bricks: PlacedBrick[]): { firstBrick: Vec3; brickCounts: Vec3; entries: Uint32Array } {
    const extent = bricks.map(({ index }) => ({ min: index, max: index })).reduce(uniteBoxes);
    const counts = vec3Of((k) => extent.max[k] - extent.min[k] + 1);
    const entries = new Uint32Array(4 * counts[0] * counts[1] * counts[2]);
    for (const placed of bricks) {
      const [x, y, z] = subtract(placed.index, extent.min);
      entries.set(this.#atlas.entryOf(placed), 4 * ((z * counts[1] + y) * counts[0] + x));
    }
    return { firstBrick: extent.min, brickCounts: counts, entries };
  }
}

/** Bricks go to the atlas, and chunks of tetrahedra to the heap. */
function sortByStore(candidates: BrickCandidate[]): { bricks: PlacedBrick[]; chunks: Brick[] } {
  const all = candidates.map(({ placed }) => placed);
  const chunks = all.filter(({ volume }) => hasTetrahedra(volume)).map(({ brick }) => brick);
  return { bricks: all.filter(({ volume }) => !hasTetrahedra(volume)), chunks };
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
    const all = new Uint32Array(this.#words);
    let at = 0;
    for (const part of this.#parts) {
      all.set(part, at);
      at += part.length;
    }
    return all;
  }
}
