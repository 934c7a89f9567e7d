// Runs draw tasks on one GPU: opaque surfaces, then transparent ones, then the blend with the volumes.
import { InputError } from '../common/errors.ts';
import { areaOf, type Rect } from '../common/geometry.ts';
import type { OpaqueTile, Tile } from '../compositor/tile.ts';
import type { BlobSource } from '../scene/asset.ts';
import type { RenderList } from '../scene/render-list.ts';
import type { Gpu } from './gpu/open.ts';
import { divideBudget, defaultMemoryMb, type MemoryBudget } from './budget.ts';
import type { Drawn, DrawJob, Renderer } from './contract.ts';
import { Commands } from './device/commands.ts';
import { Flattener } from './flattener.ts';
import { halvesOf, isOnePiece, joinTiles } from './join.ts';
import { listsOf } from './layers.ts';
import { FragmentLists, type Room } from './lists.ts';
import { packFlat, packLayered, packOpaque, packSolidsFlat } from './pack.ts';
import { pieceOf, type Piece } from './piece.ts';
import { Pyramid } from './pyramid.ts';
import { Solids } from './solids.ts';
import { SurfacePass } from './surfaces/surface-pass.ts';
import { VolumePass } from './volumes/volume-pass.ts';

const PYRAMIDS_MAX = 32;
/** For how many draws of each channel a page stays after it has left their shares. */
const PATIENCE_DRAWS = 2;

export interface RendererOptions {
  memoryMb?: number;
  blobs: BlobSource;
}

export const createRenderer = (gpu: Gpu, options: RendererOptions): Renderer => new GpuRenderer(gpu, options);

class GpuRenderer implements Renderer {
  readonly #commands: Commands;
  readonly #memoryMb: number;
  readonly #software: boolean;
  readonly #surfaces: SurfacePass;
  readonly #volumes: VolumePass;
  readonly #flattener: Flattener;
  readonly #solids: Solids;
  readonly #opaqueLists: FragmentLists;
  readonly #transparentLists: FragmentLists;
  /** The opaque depth of each channel's last draw, in the order of their use. */
  readonly #pyramids = new Map<string, Pyramid>();
  #budget: { stage: RenderList; budget: MemoryBudget } | undefined;
  /** The piece whose fragments are in the transparent lists, ahead of its draw. */
  #collected: Piece | undefined;

  constructor(gpu: Gpu, { memoryMb = defaultMemoryMb(gpu), blobs }: RendererOptions) {
    const commands = (this.#commands = new Commands(gpu));
    this.#memoryMb = memoryMb;
    this.#software = gpu.software;
    this.#surfaces = new SurfacePass(commands, blobs);
    this.#volumes = new VolumePass(commands, blobs);
    this.#flattener = new Flattener(commands, this.#volumes);
    this.#solids = new Solids(commands);
    this.#opaqueLists = new FragmentLists(commands, 1);
    this.#transparentLists = new FragmentLists(commands, 3);
  }

  get usage(): Renderer['usage'] {
    const { trianglesMax, pagesRead } = this.#surfaces.pages;
    return { trianglesMax, pagesRead, bricksRead: this.#volumes.atlas.bricksRead };
  }

  async warmUp(): Promise<void> {
    this.#surfaces.warmUp();
    await this.#commands.finish();
  }

  async collect(job: DrawJob): Promise<void> {
    if (!isOnePiece(job.task.rect)) return;
    const piece = this.#begin(job, job.task.rect);
    if (piece.transparent.length === 0) return;
    this.#solids.clear(piece.frame);
    if (await this.#listTransparent(piece, this.#surfaces.blank)) this.#collected = piece;
  }

  async draw(job: DrawJob, occluder?: OpaqueTile): Promise<Drawn> {
    const pieces = await this.#drawRect(job, job.task.rect, occluder, '');
    const readbackMs = pieces.reduce((sum, piece) => sum + piece.readbackMs, 0);
    return {
      tile: joinTiles(
        job.task,
        pieces.map(({ tile }) => tile),
      ),
      readbackMs,
    };
  }

  /** A rectangle with too many pixels or fragments is drawn in halves, so that no fragment is ever dropped. */
  async #drawRect(job: DrawJob, rect: Rect, occluder: OpaqueTile | undefined, path: string): Promise<Drawn[]> {
    if (isOnePiece(rect)) {
      const piece = this.#collected?.frame.job === job ? this.#collected : this.#begin(job, rect);
      if (areaOf(piece.frame.rect) === 0) return [];
      const drawn = await this.#drawPiece(piece, occluder, `${job.task.channel} ${job.task.content} ${path}`);
      if (drawn) return [drawn];
      if (areaOf(rect) === 1)
        throw new InputError('Millions of surfaces lie in one pixel, which is more than a GPU can list.');
    }
    const [first, second] = halvesOf(rect);
    const tiles = await this.#drawRect(job, first, occluder, `${path}0`);
    return [...tiles, ...(await this.#drawRect(job, second, occluder, `${path}1`))];
  }

  #begin(job: DrawJob, rect: Rect): Piece {
    const piece = pieceOf(job, rect);
    const patience = PATIENCE_DRAWS * (this.#pyramids.size + 1);
    this.#surfaces.pages.begin(piece.owned, this.#budgetFor(piece).pageBytes, patience);
    return piece;
  }

  async #drawPiece(piece: Piece, occluder: OpaqueTile | undefined, channel: string): Promise<Drawn | undefined> {
    const { frame, opaque, transparent, bricks } = piece;
    const { content, layered } = frame.job.task;
    const [solids, lists, ownsSolids] = [this.#solids, this.#transparentLists, opaque.length > 0];
    let pyramid = this.#pyramidOf(channel);
    if (ownsSolids) {
      if (!(await this.#listOpaque(piece, pyramid, occluder))) return undefined;
      await solids.resolve(frame, this.#opaqueLists);
    } else if (occluder) {
      solids.load(frame, occluder);
      pyramid.build(frame, solids);
    } else {
      solids.clear(frame);
      pyramid = this.#surfaces.blank;
    }
    if (!layered && content === 'opaque') return timed(() => solids.read(frame, (planes) => packOpaque(frame, planes)));
    if (!layered && transparent.length + bricks.length === 0) {
      return timed(() =>
        this.#commands.read([[solids.colors, frame.pixels]], (colors) => packSolidsFlat(frame, colors)),
      );
    }
    if (this.#collected === piece) this.#collected = undefined;
    else if (!(await this.#listTransparent(piece, pyramid))) return undefined;
    if (layered) {
      return timed(async () => {
        const words = await lists.download(frame);
        return solids.read(frame, (planes) => packLayered(frame, words, planes, ownsSolids));
      });
    }
    const budget = this.#budgetFor(piece);
    const cells = await this.#volumes.plan(frame, bricks, pyramid, budget);
    const layers = { frame, lists, hasFragments: transparent.length > 0, solids, ownsSolids, cells };
    const blended = await this.#flattener.flatten(layers, budget);
    return timed(() => this.#commands.read([[blended, 2 * frame.pixels]], (words) => packFlat(frame, words)));
  }

  #listOpaque(piece: Piece, pyramid: Pyramid, occluder: OpaqueTile | undefined): Promise<boolean> {
    const target = { frame: piece.frame, opaque: true, lists: this.#opaqueLists, solids: this.#solids };
    return fill(target.lists, piece, () => {
      if (occluder) target.lists.seed(listsOf(this.#solids.load(piece.frame, occluder)));
      else this.#solids.clear(piece.frame);
      return this.#surfaces.drawOpaque(target, piece.opaque, pyramid, this.#budgetFor(piece));
    });
  }

  #listTransparent(piece: Piece, pyramid: Pyramid): Promise<boolean> {
    const target = { frame: piece.frame, opaque: false, lists: this.#transparentLists, solids: this.#solids };
    this.#collected = undefined;
    return fill(target.lists, piece, () =>
      this.#surfaces.drawTransparent(target, piece.transparent, pyramid, this.#budgetFor(piece)),
    );
  }

  #budgetFor({
    frame: {
      job: { stage },
    },
  }: Piece): MemoryBudget {
    const known = this.#budget;
    if (known?.stage.surfaces === stage.surfaces && known.stage.volumes === stage.volumes) return known.budget;
    this.#budget = { stage, budget: divideBudget(stage, this.#memoryMb, this.#software) };
    return this.#budget.budget;
  }

  #pyramidOf(channel: string): Pyramid {
    const pyramid = this.#pyramids.get(channel) ?? new Pyramid(this.#commands);
    this.#pyramids.delete(channel);
    this.#pyramids.set(channel, pyramid);
    if (this.#pyramids.size > PYRAMIDS_MAX) {
      const [[name, oldest]] = this.#pyramids;
      oldest.cells.retire();
      this.#pyramids.delete(name);
    }
    return pyramid;
  }
}

/** Draws into lists until they are large enough. Resolves to false if they cannot be. */
async function fill(lists: FragmentLists, { frame }: Piece, draw: () => Promise<void>): Promise<boolean> {
  let room: Room;
  do {
    lists.clear(frame);
    await draw();
    room = await lists.close(frame);
  } while (room === 'grown');
  return room === 'enough';
}

async function timed(readBack: () => Promise<Tile>): Promise<Drawn> {
  const startMs = performance.now();
  return { tile: await readBack(), readbackMs: performance.now() - startMs };
}
