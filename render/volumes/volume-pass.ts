// Gets the volumes of a frame ready to be marched, a region at a time; see `volume.wgsl`.
import { mat4n } from 'wgpu-matrix';
import { subtract, uniteBoxes, vec3Of, type Vec3 } from '../../common/geometry.ts';
import type { BlobSource } from '../../scene/asset.ts';
import type { MemoryBudget } from '../budget.ts';
import type { Commands, Resources } from '../device/commands.ts';
import { Table } from '../device/table.ts';
import { Words } from '../device/words.ts';
import { tinted, type Frame } from '../frame.ts';
import type { Pyramid } from '../pyramid.ts';
import { BrickAtlas } from './atlas.ts';
import { atlasBrickBytes } from './atlas-kinds.ts';
import { fitsTable, groupByVolume, splitIntoRegions, VOLUMES_MAX, type MarchRegion } from './regions.ts';
import { SAMPLINGS, type BrickCandidate } from './select.ts';

const VOLUME_WORDS = 36;
/** A volume is fully lit where its gradient would take opacity from 0 to its peak within this many samples. */
const RELIEF_SAMPLES = 32;

/** What `flatten.wgsl` is joined with for one region. */
export interface MarchSetup {
  files: string[];
  overrides: Record<string, boolean | number>;
  resources: Resources;
  /** How many pixels of a row one thread has. */
  threadPixels: number;
}

export class VolumePass {
  readonly atlas: BrickAtlas;
  readonly #commands: Commands;
  readonly #bricks: Table;
  readonly #transfers: Table;
  readonly #sampler: GPUSampler;

  constructor(commands: Commands, blobs: BlobSource) {
    this.#commands = commands;
    this.atlas = new BrickAtlas(commands, blobs);
    this.#bricks = new Table(commands);
    this.#transfers = new Table(commands);
    this.#sampler = commands.device.createSampler({ magFilter: 'linear', minFilter: 'linear' });
  }

  /** Leaves out the bricks that are hidden and not yet held, and cuts space for the rest. */
  async plan(
    { job }: Frame,
    candidates: BrickCandidate[],
    pyramid: Pyramid,
    budget: MemoryBudget,
  ): Promise<MarchRegion[]> {
    const held = candidates.filter(({ placed }) => this.atlas.holds(placed.brick));
    const missing = await pyramid.unhidden(candidates.filter(({ placed }) => !this.atlas.holds(placed.brick)));
    const bricks = [...held, ...missing];
    if (bricks.length > 0) {
      this.atlas.reserve(budget.atlasKind, candidates.length, budget.brickBytes);
    }
    return splitIntoRegions(bricks, job.task.view, this.atlas.capacity);
  }

  async prepare(frame: Frame, { bricks }: MarchRegion, budget: MemoryBudget): Promise<MarchSetup> {
    if (bricks.length === 0) return { files: ['flatten-surfaces'], overrides: {}, resources: {}, threadPixels: 4 };
    const atOnce = Math.ceil(budget.transitBytes / atlasBrickBytes(this.atlas.kind));
    await this.atlas.admit(
      bricks.map(({ placed }) => placed),
      atOnce,
    );
    this.#commands.submit();
    // Mixing does not depend on the order of the volumes, so any will do.
    const groups = [...groupByVolume(bricks)];
    const usesTable = groups.length === 1 && fitsTable(groups[0][0]);
    const texture = this.atlas.texture!;
    const uniform = new Words(4 + VOLUMES_MAX * VOLUME_WORDS);
    uniform.floats(1 / texture.width, 1 / texture.height, 1 / texture.depthOrArrayLayers).integers(groups.length);
    const view = { unit: frame.eye.unit, recolor: (color: Vec3) => tinted(color, frame.job.tint) };
    const [brickEntries, transferEntries] = [new EntryList(), new EntryList()];
    for (const [volume, members] of groups) {
      const { item, transfer, box, cellCounts, sampling } = volume;
      const { first, counts, entries } = this.#listBricks(members);
      const toGrid = mat4n.transpose(mat4n.multiply(mat4n.inverse(volume.matrix), frame.eye.toWorld));
      const reliefScale = item.shaded ? Math.min(RELIEF_SAMPLES / transfer.riseWidth, 1e30) : 0;
      uniform.floats(...toGrid.slice(0, 12));
      uniform.floats(...box.min).integers(brickEntries.add(entries));
      uniform.floats(...box.max).integers(SAMPLINGS.indexOf(sampling));
      uniform.floats(...cellCounts, reliefScale);
      uniform.integers(...first, transferEntries.add(transfer.entries(usesTable ? 'table' : 'segments', view)));
      uniform.integers(...counts, transfer.segmentCount);
      uniform.floats(transfer.table.scale, transfer.table.offset, transfer.table.last, item.overlay ?? 0);
    }
    const marcher = usesTable ? ['march-table'] : ['transfer', 'spans', 'march-spans'];
    return {
      threadPixels: 1,
      files: ['flatten-volumes', 'light', 'volume', `atlas-${this.atlas.kind}`, ...marcher],
      overrides: {
        SHADED: groups.some(([{ item }]) => item.shaded),
        EFFECTS: frame.effects,
        ...(usesTable ? {} : { FIXED_COUNT: groups.length <= 2 ? groups.length : 0 }),
      },
      resources: {
        volumes: this.#commands.uniform(uniform.all),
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
