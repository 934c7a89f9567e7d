/**
 * Hierarchical levels of detail for a model. Each level sorts the pages of the one below into groups, and simplifies
 * each group with its border locked, so that a group fits its neighbours whether they are coarser or finer.
 *
 * A border that stayed locked all the way up would keep its full detail, and those of a large model add up to
 * millions of triangles. So a group gives several pages, which may join different groups of the next level. They have
 * the same bounds and error, so a walk down the tree treats them alike, and the first has all the children.
 */
import { mat4n } from 'wgpu-matrix';
import { centreOf, radiusOf, transformPoint, uniteBoxes, type Vec3 } from '../../common/geometry.ts';
import type { ModelAsset, Page, Part } from '../asset.ts';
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
/** An error of 0 marks full detail, so a coarser page's is at least this share of its size, even if it is flat. */
const ERROR_MIN = 1e-7;

/** A page that has no parent yet. */
interface Root {
  index: number;
  /** The centre of its own primitives. Its bounds would not do, since they are those of its whole group. */
  centre: Vec3;
  read(): Promise<Uint8Array>;
}

/** The planes between groups are rotated anew on each level, so that few borders are locked on two levels in a row. */
function formGroups(roots: Root[], level: number): Root[][] {
  const rotation = mat4n.rotateY(mat4n.rotationX(1.1 * level), 0.7 * level);
  const points = Float32Array.from(roots.flatMap(({ centre }) => [...transformPoint(rotation, centre), 0]));
  const size = roots.length / Math.ceil(roots.length / GROUP_PAGES);
  return compactGroups(points, size).map((group) => Array.from(group, (index) => roots[index]));
}

class Simplifier {
  readonly #part: Part;
  readonly #pages: Page[];
  readonly #threads: PageThreads;
  readonly #context: BuildContext;
  /** The new pages, which cannot be read from the cache until the whole entry is there. */
  readonly #newPages: Spool;

  constructor(part: Part, threads: PageThreads, context: BuildContext) {
    this.#part = part;
    this.#pages = [...part.pages];
    this.#threads = threads;
    this.#context = context;
    this.#newPages = new Spool(context.scratch);
  }

  /** `onDone` is told how many primitives each group had. */
  async run(onDone: (primitives: number) => void): Promise<Part> {
    let roots = this.#pages.map(({ bounds, blob }, index) => ({
      index,
      centre: centreOf(bounds),
      read: () => this.#context.read(blob),
    }));
    for (let level = 0, before = Infinity; ; level++) {
      const count = this.#countPrimitives(roots);
      if (count <= COARSEST_PRIMITIVES || count > STALLED_SHARE * before) break;
      const next: Root[] = [];
      for (const group of formGroups(roots, level)) {
        await this.#start(group, (result) => {
          next.push(...this.#addParents(group, result));
          onDone(this.#countPrimitives(group));
        });
      }
      await this.#threads.finishUntil();
      [roots, before] = [next, count];
    }
    return { ...this.#part, pages: this.#pages, roots: roots.map(({ index }) => index) };
  }

  #countPrimitives(roots: Root[]): number {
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
    const transferred = pages.map(({ bytes }) => bytes);
    await this.#threads.start('simplify', { part: { primitive, hasColors, coords }, pages }, transferred, finish);
  }

  /** Returns what stands for a group on the next level: its coarser pages, or itself if there are none. */
  #addParents(group: Root[], simplified: Simplified): Root[] {
    if (simplified.pages.length === 0) return group;
    const children = group.map(({ index }) => index);
    const bounds = children.map((index) => this.#pages[index].bounds).reduce(uniteBoxes);
    const below = Math.max(...children.map((index) => this.#pages[index].error));
    const error = below + Math.max(simplified.error, ERROR_MIN * radiusOf(bounds), Number.MIN_VALUE);
    return simplified.pages.map((packed, sibling) => {
      const page = { ...storePage(this.#context, packed), bounds, error, children: sibling === 0 ? children : [] };
      const offset = this.#newPages.bytes;
      this.#newPages.append(packed.bytes);
      const read = async (): Promise<Uint8Array> => this.#newPages.read(offset, new Uint8Array(page.blob.bytes));
      return { index: this.#pages.push(page) - 1, centre: centreOf(packed.bounds), read };
    });
  }
}

/** The same model with coarser pages above its own. Lines keep their full detail. */
export async function addCoarserPages(id: string, full: ModelAsset, context: BuildContext): Promise<ModelAsset> {
  const total = full.parts.reduce((sum, part) => sum + part.count, 0);
  const threads = await PageThreads.create(WORK_PER_PRIMITIVE * total, context.threads);
  let done = 0;
  // Each level has a quarter of the one below, so all together have four thirds of the first.
  const onDone = (primitives: number): void => context.progress(Math.min(1, (0.75 * (done += primitives)) / total));
  try {
    const parts: Part[] = [];
    for (const part of full.parts) {
      parts.push(part.primitive === 'lines' ? part : await new Simplifier(part, threads, context).run(onDone));
    }
    return { ...full, id, parts };
  } finally {
    await threads.close();
  }
}
