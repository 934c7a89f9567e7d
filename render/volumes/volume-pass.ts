// Gets the volumes of a frame ready to be marched, a cell at a time; see `volume.wgsl`.
import { mat4n } from 'wgpu-matrix';
import { emptyBox, subtract, uniteBoxes, vec3Of, type Vec3 } from '../../common/geometry.ts';
import type { BlobSource } from '../../scene/asset.ts';
import type { MemoryBudget } from '../budget.ts';
import type { Commands, Resources } from '../device/commands.ts';
import { Table } from '../device/table.ts';
import { Words } from '../device/words.ts';
import { tinted, type Frame } from '../frame.ts';
import type { Pyramid } from '../pyramid.ts';
import { BrickAtlas } from './atlas.ts';
import { atlasBrickBytes } from './atlas-kinds.ts';
import { groupByVolume, splitIntoRegions, VOLUMES_MAX, type MarchRegion } from './regions.ts';
import type { BrickCandidate, PlacedVolume } from './select.ts';
import { TRANSFER_ENTRIES } from './transfer.ts';

const VOLUME_WORDS = 28;

/** What `flatten.wgsl` is joined with for one cell. */
export interface MarchSetup {
  files: string[];
  overrides: Record<string, boolean>;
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
    const listings = [...groupByVolume(bricks)].map(([grid, members]) => this.#list(grid, members));
    const texture = this.atlas.texture!;
    const volumes = new Words(4 + VOLUMES_MAX * VOLUME_WORDS);
    volumes.floats(1 / texture.width, 1 / texture.height, 1 / texture.depthOrArrayLayers).integers(listings.length);
    const entries = new Uint32Array(listings.reduce((sum, listing) => sum + listing.entries.length, 0));
    const transfers = new Float32Array(listings.length * TRANSFER_ENTRIES * 4);
    let start = 0;
    listings.forEach((listing, index) => {
      this.#writeVolume(volumes, frame, listing, start / 4);
      writeTransfer(transfers.subarray(index * TRANSFER_ENTRIES * 4), frame, listing.grid);
      entries.set(listing.entries, start);
      start += listing.entries.length;
    });
    return {
      threadPixels: 1,
      files: [
        'flatten-volumes',
        'light',
        'volume',
        `atlas-${this.atlas.kind}`,
        listings.length > 1 ? 'march-many' : 'march-one',
      ],
      overrides: { SHADED: listings.some(({ grid }) => grid.item.shaded), EFFECTS: frame.effects },
      resources: {
        volumes: this.#commands.uniform(volumes.all),
        bricks: this.#bricks.fill(entries),
        transfers: this.#transfers.fill(new Uint32Array(transfers.buffer)),
        atlas: texture.createView(),
        atlasSampler: this.#sampler,
      },
    };
  }

  #list(grid: PlacedVolume, members: BrickCandidate[]): Listing {
    const span = members.reduce(
      (box, { placed: { index } }) => uniteBoxes(box, { min: index, max: index }),
      emptyBox(),
    );
    const counts = vec3Of((k) => span.max[k] - span.min[k] + 1);
    const entries = new Uint32Array(4 * counts[0] * counts[1] * counts[2]);
    for (const { placed } of members) {
      const [x, y, z] = subtract(placed.index, span.min);
      entries.set(this.atlas.entryOf(placed), 4 * ((z * counts[1] + y) * counts[0] + x));
    }
    return { grid, first: span.min, counts, entries };
  }

  #writeVolume(words: Words, { eye }: Frame, { grid, first, counts }: Listing, start: number): void {
    const toGrid = mat4n.transpose(mat4n.multiply(mat4n.inverse(grid.matrix), eye.toWorld));
    words.floats(...toGrid.slice(0, 12), ...grid.cells).integers(start);
    words.integers(...first).floats(grid.transfer.scale * (this.atlas.kind === 'bytes' ? 255 : 1));
    words.integers(...counts).floats(grid.transfer.offset, Number(grid.item.shaded), 0, 0, 0);
  }
}

/** The entries of a grid's bricks in a cell, for a box of `counts` bricks from `first`. */
interface Listing {
  grid: PlacedVolume;
  first: Vec3;
  counts: Vec3;
  entries: Uint32Array;
}

function writeTransfer(table: Float32Array, { eye, job }: Frame, { transfer: { entries } }: PlacedVolume): void {
  table.set(entries);
  for (let at = 0; at < entries.length; at += 4) {
    table[at + 3] *= eye.unit;
    if (job.tint) table.set(tinted([...entries.subarray(at, at + 3)], job.tint), at);
  }
}
