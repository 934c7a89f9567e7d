// Draws a frame's pages, near ones first, in waves that fit the budget. Pages that turn out hidden are never read.
import type { BlobSource } from '../../scene/asset.ts';
import type { MemoryBudget } from '../budget.ts';
import type { Commands } from '../device/commands.ts';
import { Pyramid } from '../pyramid.ts';
import { batchOf, type Held } from './batch.ts';
import { ImagePool } from './image-pool.ts';
import { PagePool } from './page-pool.ts';
import { Rasteriser, type DrawPass, type Target } from './rasteriser.ts';
import type { Candidate } from './select.ts';

/** What one dispatch can cull, and what one indirect dispatch can then draw. */
const BATCH_PAGES_MAX = 65535;
const BATCH_CLUSTERS_MAX = 65535 * 16;
const FIRST_WAVE_CLUSTERS = 2048;

export class SurfacePass {
  readonly pages: PagePool;
  /** Hides nothing. */
  readonly blank: Pyramid;
  readonly #commands: Commands;
  readonly #images: ImagePool;
  readonly #rasteriser: Rasteriser;

  constructor(commands: Commands, blobs: BlobSource) {
    this.#commands = commands;
    this.pages = new PagePool(commands, blobs);
    this.blank = new Pyramid(commands);
    this.#images = new ImagePool(commands, blobs);
    this.#rasteriser = new Rasteriser(commands);
  }

  warmUp(): void {
    this.#rasteriser.warmUp();
  }

  /**
   * `pyramid` comes in with the depth of an earlier frame, if any, and leaves with this one's. The earlier depth only
   * says which clusters to draw first; a cluster is dropped only behind what this frame has drawn.
   */
  async drawOpaque(target: Target, candidates: Candidate[], pyramid: Pyramid, budget: MemoryBudget): Promise<void> {
    const rebuild = (): void => {
      target.solids.nearness.publish(target.frame.pixels);
      pyramid.build(target.frame, target.solids);
    };
    const [held, rest] = pyramid.frame ? this.#splitHeld(candidates) : [[], candidates];
    let known = this.blank;
    if (held.length > 0) {
      const pass = this.#prepare(target, held);
      pass(pyramid, 'guess');
      rebuild();
      pass((known = pyramid), 'rest');
    }
    await this.#drawInWaves(target, rest, known, budget, () => (rebuild(), pyramid));
    target.solids.nearness.publish(target.frame.pixels);
  }

  /** `pyramid` has this frame's opaque depth, or is blank. */
  async drawTransparent(
    target: Target,
    candidates: Candidate[],
    pyramid: Pyramid,
    budget: MemoryBudget,
  ): Promise<void> {
    const [held, rest] = this.#splitHeld(candidates);
    if (held.length > 0) this.#prepare(target, held)(pyramid, 'plain');
    await this.#drawInWaves(target, rest, pyramid, budget, () => pyramid);
  }

  async #drawInWaves(
    target: Target,
    candidates: Candidate[],
    first: Pyramid,
    budget: MemoryBudget,
    next: () => Pyramid,
  ): Promise<void> {
    let pyramid = first;
    let remaining = await pyramid.unhidden(candidates);
    for (
      let clusters = FIRST_WAVE_CLUSTERS;
      remaining.length > 0;
      clusters = Math.min(2 * clusters, BATCH_CLUSTERS_MAX)
    ) {
      // Waiting here bounds the uploads in transit.
      await this.#commands.finish();
      const wave = await this.#admit(this.#nextWave(remaining, clusters, budget.transitBytes), budget);
      this.#prepare(target, wave)(pyramid, 'plain');
      pyramid = next();
      remaining = await pyramid.unhidden(remaining.slice(wave.length));
    }
  }

  #nextWave(candidates: Candidate[], clustersMax: number, bytesMax: number): Candidate[] {
    let [clusters, bytes] = [0, 0];
    const end = candidates.findIndex(({ page }, index) => {
      clusters += page.meshlets;
      bytes += this.pages.get(page) ? 0 : page.blob.bytes;
      return index > 0 && (index === BATCH_PAGES_MAX || clusters > clustersMax || bytes > bytesMax);
    });
    return end < 0 ? candidates : candidates.slice(0, end);
  }

  async #admit(wave: Candidate[], budget: MemoryBudget): Promise<Held[]> {
    const items = wave.map(({ placed }) => placed.item);
    const textured = wave.slice(0, await this.#images.admit(items, budget.textureBytes));
    const count = await this.pages.admit(textured.map(({ page, placed }) => ({ page, part: placed.item.part })));
    return this.#splitHeld(wave.slice(0, count))[0];
  }

  /** One batch of the candidates that need nothing read, and the others. */
  #splitHeld(candidates: Candidate[]): [Held[], Candidate[]] {
    const [held, rest]: [Held[], Candidate[]] = [[], []];
    let clusters = 0;
    for (const candidate of candidates) {
      const resident = this.pages.get(candidate.page);
      const image = this.#images.get(candidate.placed.item);
      const fits = held.length < BATCH_PAGES_MAX && clusters + candidate.page.meshlets <= BATCH_CLUSTERS_MAX;
      if (resident && image && fits) {
        held.push({ candidate, resident, image });
        clusters += candidate.page.meshlets;
      } else {
        rest.push(candidate);
      }
    }
    return [held, rest];
  }

  #prepare(target: Target, held: Held[]): DrawPass {
    this.#commands.submit();
    return this.#rasteriser.prepare(target, batchOf(target.frame, held));
  }
}
