// The tables of a scene's pages.
//
// A page has three entries: its least corner and its error; its greatest corner and its count of meshlets; its blob, and
// its parent in the levels of detail, or itself if it has none. A group is a run of one part's pages that is culled as a
// whole first. It has three too: its least corner and first page; its greatest corner and count of pages; the depth bias
// from one primitive to the next.
import { getOrInsert, sum } from '../../common/collections.ts';
import { uniteBoxes } from '../../common/geometry.ts';
import type { Part } from '../../scene/asset.ts';
import { EntryWriter } from '../graph/table.ts';
import { BlobList } from './blob-pool.ts';

export const PAGE_ENTRIES = 3;
export const GROUP_ENTRIES = 3;
export const GROUP_PAGES = 64;

export const countGroups = ({ pages }: Part): number => Math.ceil(pages.length / GROUP_PAGES);

export class PageTables {
  readonly blobs = new BlobList();
  readonly pages: EntryWriter;
  readonly groups: EntryWriter;
  readonly #firstGroups = new Map<Part, number>();

  /** `biasRange` is the depth bias from a part's first primitive to its last. */
  constructor(parts: Part[], biasRange: number) {
    this.pages = new EntryWriter(PAGE_ENTRIES * sum(parts.map(({ pages }) => pages.length)));
    this.groups = new EntryWriter(GROUP_ENTRIES * sum(parts.map(countGroups)));
    for (const part of parts) getOrInsert(this.#firstGroups, part, () => this.#add(part, biasRange));
  }

  firstGroupOf(part: Part): number {
    return this.#firstGroups.get(part)!;
  }

  #add({ pages, primitive, count }: Part, biasRange: number): number {
    const firstPage = this.pages.length / 4 / PAGE_ENTRIES;
    const firstGroup = this.groups.length / 4 / GROUP_ENTRIES;
    const parents = new Map(pages.flatMap(({ children }, parent) => children.map((child) => [child, parent])));
    pages.forEach(({ bounds, error, meshlets, primitives, blob }, index) => {
      this.pages.floats(...bounds.min, error, ...bounds.max).integers(meshlets);
      const id = this.blobs.add(blob, primitive === 'triangles' ? primitives : 0);
      this.pages.integers(id, firstPage + (parents.get(index) ?? index), 0, 0);
    });
    for (let first = 0; first < pages.length; first += GROUP_PAGES) {
      const members = pages.slice(first, first + GROUP_PAGES);
      const { min, max } = members.map(({ bounds }) => bounds).reduce(uniteBoxes);
      this.groups.floats(...min).integers(firstPage + first);
      this.groups.floats(...max).integers(members.length);
      this.groups.floats(biasRange / count, 0, 0, 0);
    }
    return firstGroup;
  }
}
