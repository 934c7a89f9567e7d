// A named part costs kilobytes as a submesh of its own, and a draw in every frame. So past a limit, the parts of a file
// are stored in batches, with a table of their names. A batch is styled as one, so it holds only parts that the same
// keys of `parts` apply to.
import { getOrInsert } from '../../common/collections.ts';
import { partKeyMatcher } from '../../common/part-keys.ts';
import type { AssetSink, ReadOptions } from '../sink.ts';
import type { PartMembers } from '../types.ts';

export const SEPARATE_PARTS_MAX = 10_000;

/** Declares a file's named parts to a sink, and says which batch each belongs to. */
export class PartBatches {
  readonly #sink: AssetSink;
  readonly #match: ReturnType<typeof partKeyMatcher> | undefined;
  /** For each part, if there are keys: its path, and the keys that match it and those above it, as text. */
  readonly #paths: string[] = [];
  readonly #matches: string[] = [];
  readonly #batches = new Map<string, number>();

  constructor(sink: AssetSink, { partKeys }: ReadOptions) {
    this.#sink = sink;
    this.#match = partKeys && partKeyMatcher(partKeys);
  }

  /** As `AssetSink.namedPart`. */
  declare(name: string, parent?: number): number {
    const index = this.#sink.namedPart(name, parent);
    if (!this.#match) return index;
    const [path, above] = parent === undefined ? [name, ''] : [`${this.#paths[parent]}/${name}`, this.#matches[parent]];
    const own = this.#match(name, path);
    this.#paths[index] = path;
    this.#matches[index] = own.length > 0 ? above + JSON.stringify(own) : above;
    return index;
  }

  /** The first part of a part's batch, which stands for all of it. Undefined for a part that is stored by itself. */
  findBatch(namedPart: number | undefined): number | undefined {
    if (namedPart === undefined || namedPart < SEPARATE_PARTS_MAX) return undefined;
    return getOrInsert(this.#batches, this.#matches[namedPart] ?? '', () => namedPart);
  }
}

/** Says that a batch's primitives from `first` on belong to a named part. */
export function addMember({ firsts, namedParts }: PartMembers, first: number, namedPart: number): void {
  if (namedParts.at(-1) === namedPart) return;
  firsts.push(first);
  namedParts.push(namedPart);
}
