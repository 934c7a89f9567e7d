/**
 * Levels of detail for a model. Each level sorts the pages of the one below into groups, and simplifies each group
 * with its border locked, so that a group fits its neighbours whether they are coarser or finer.
 *
 * A border that stayed locked all the way up would keep its full detail, and those of a large model add up to
 * millions of triangles. So a group gives several pages, which may join different groups of the next level. They have
 * the same bounds and error, so a walk down the tree treats them alike, and the first has all the children.
 */
import { mat4n } from 'wgpu-matrix';
import { centreOf, radiusOf, transformPoint, uniteBoxes, type Vec3 } from '../../common/geometry.ts';
import type { BlobSource, ModelAsset, Page, Part } from '../asset.ts';
import { PageThreads } from './threads.ts';
import { compactGroups } from './median-split.ts';
import { storePage } from './part.ts';
import { Spool } from './scratch.ts';
import type { Simplified } from './simplify.ts';
import type { BuildContext } from './context.ts';

const GROUP_PAGES = 16;
/** A part with no more primitives than this is coarse enough. */
const COARSEST_PRIMITIVES = 512;
/** The building stops at a level that keeps more than this share of the one below. */
const STALLED_SHARE = 0.85;
/** Simplifying a primitive takes about this many times as long as paginating it. */
const WORK_PER_PRIMITIVE = 5;
/** An error of 0 marks full detail, so even a flat wall's has to be this share of its size. */
const ERROR_MIN = 1e-7;

/** A page that has no parent yet. */
interface Root {
  index: number;
  /** Of its own primitives, where its bounds are those of its whole group. */
  centre: Vec3;
  read(): Promise<Uint8Array>;
}

/** The planes between groups lie at a new slant on each level, so that few borders are locked twice running. */
function groupsOf(roots: Root[], level: number): Root[][] {
  const slant = mat4n.rotateY(mat4n.rotationX(1.1 * level), 0.7 * level);
  const points = Float32Array.from(roots.flatMap(({ centre }) => [...transformPoint(slant, centre), 0]));
  const size = roots.length / Math.ceil(roots.length / GROUP_PAGES);
  return compactGroups(points, size).map((group) => Array.from(group, (index) => roots[index]));
}

class Simplifier {
  readonly #part: Part;
  readonly #pages: Page[];
  readonly #crew: PageThreads;
  readonly #site: BuildContext;
  /** The new pages, which cannot be read from the cache until the whole entry is there. */
  readonly #made: Spool;

  constructor(part: Part, crew: PageThreads, site: BuildContext) {
    this.#part = part;
    this.#pages = [...part.pages];
    this.#crew = crew;
    this.#site = site;
    this.#made = new Spool(site.scratch);
  }

  /** `onDone` is told how many primitives each group had. */
  async run(blobs: BlobSource, onDone: (primitives: number) => void): Promise<Part> {
    let roots = this.#pages.map(({ bounds, blob }, index) => ({
      index,
      centre: centreOf(bounds),
      read: () => blobs.read(blob),
    }));
    for (let level = 0, before = Infinity; ; level++) {
      const count = this.#primitivesOf(roots);
      if (count <= COARSEST_PRIMITIVES || count > STALLED_SHARE * before) break;
      const next: Root[] = [];
      for (const group of groupsOf(roots, level)) {
        await this.#start(group, (result) => {
          next.push(...this.#adopt(group, result));
          onDone(this.#primitivesOf(group));
        });
      }
      await this.#crew.finishUntil();
      [roots, before] = [next, count];
    }
    return { ...this.#part, pages: this.#pages, roots: roots.map(({ index }) => index) };
  }

  #primitivesOf(roots: Root[]): number {
    return roots.reduce((sum, { index }) => sum + this.#pages[index].primitives, 0);
  }

  async #start(group: Root[], finish: (result: Simplified) => void): Promise<void> {
    const { primitive, hasColors, coords } = this.#part;
    const pages = await Promise.all(
      group.map(async (root) => {
        const { meshlets, primitives } = this.#pages[root.index];
        return { meshlets, primitives, bytes: await root.read() };
      }),
    );
    const given = pages.map(({ bytes }) => bytes);
    await this.#crew.start('simplify', { part: { primitive, hasColors, coords }, pages }, given, finish);
  }

  /** Returns what stands for a group on the next level: its coarser pages, or itself if there are none. */
  #adopt(group: Root[], simplified: Simplified): Root[] {
    if (simplified.pages.length === 0) return group;
    const children = group.map(({ index }) => index);
    const bounds = children.map((index) => this.#pages[index].bounds).reduce(uniteBoxes);
    const below = Math.max(...children.map((index) => this.#pages[index].error));
    const error = below + Math.max(simplified.error, ERROR_MIN * radiusOf(bounds), Number.MIN_VALUE);
    return simplified.pages.map((packed, place) => {
      const page = { ...storePage(this.#site, packed), bounds, error, children: place === 0 ? children : [] };
      const offset = this.#made.bytes;
      this.#made.append(packed.bytes);
      const read = async (): Promise<Uint8Array> => this.#made.read(offset, new Uint8Array(page.blob.bytes));
      return { index: this.#pages.push(page) - 1, centre: centreOf(packed.bounds), read };
    });
  }
}

/** The same model with coarser pages above its own. Lines keep their full detail. */
export async function addCoarserPages(
  id: string,
  full: ModelAsset,
  blobs: BlobSource,
  site: BuildContext,
): Promise<ModelAsset> {
  const total = full.parts.reduce((sum, part) => sum + part.count, 0);
  const crew = await PageThreads.create(WORK_PER_PRIMITIVE * total, site.threads);
  let done = 0;
  // Each level has a quarter of the one below, so all together have four thirds of the first.
  const onDone = (primitives: number): void => site.progress(Math.min(1, (0.75 * (done += primitives)) / total));
  try {
    const parts: Part[] = [];
    for (const part of full.parts) {
      parts.push(part.primitive === 'lines' ? part : await new Simplifier(part, crew, site).run(blobs, onDone));
    }
    return { ...full, id, parts };
  } finally {
    await crew.close();
  }
}
