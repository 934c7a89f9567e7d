// Where a file shows its parts. Many uses of one part are packed into instance groups, whose matrices lie in blobs.
import { mat4n } from 'wgpu-matrix';
import { bytesOf, getOrInsert } from '../../common/collections.ts';
import { add, emptyBox, transformBox, uniteBoxes, type Box, type Matrix } from '../../common/geometry.ts';
import type { PartMembers } from '../../formats/types.ts';
import { INSTANCE_DOUBLES, type Part, type Placement } from '../asset.ts';
import type { BuildContext } from './context.ts';
import { Spool, type Scratch } from './scratch.ts';
import type { SpooledPart } from './spooled.ts';

/** How many uses of a part make an instance group. */
const GROUP_SIZE = { min: 64, max: 4096 };

/** One use of a part, or a group with 16 doubles for each of its uses. */
export interface SpooledPlacement {
  part: SpooledPart;
  matrix: Matrix | Spool;
  namedPart?: number;
  members?: PartMembers;
}

/** Uses of one part, each by another named part of one batch. */
interface BatchedUses {
  matrices: Matrix[];
  namedParts: number[];
}

/** Collects placements. A group takes uses from within one named part, and stands in scene order where its first did. */
export class PlacementSpool {
  readonly #scratch: Scratch;
  readonly #placements: SpooledPlacement[] = [];
  /** The uses that may still become groups, in their order and by part. */
  #pending: SpooledPlacement[] = [];
  readonly #pendingMatrices = new Map<SpooledPart, Matrix[]>();
  /** By batch and part. */
  readonly #batched = new Map<number | undefined, Map<SpooledPart, BatchedUses>>();

  constructor(scratch: Scratch) {
    this.#scratch = scratch;
  }

  add(part: SpooledPart, matrix: Matrix, namedPart?: number, members?: PartMembers | number): void {
    if (typeof members === 'number') {
      const byPart = getOrInsert(this.#batched, namedPart, () => new Map<SpooledPart, BatchedUses>());
      const uses = getOrInsert(byPart, part, (): BatchedUses => ({ matrices: [], namedParts: [] }));
      uses.matrices.push(matrix);
      if (uses.namedParts.push(members) === GROUP_SIZE.max) this.#flushBatched(part, namedPart, uses);
      return;
    }
    if (namedPart !== this.#pending.at(-1)?.namedPart) this.#flush();
    this.#pending.push({ part, matrix, namedPart, members });
    if (getOrInsert(this.#pendingMatrices, part, () => []).push(matrix) === GROUP_SIZE.max) this.#flush();
  }

  finish(): SpooledPlacement[] {
    this.#flush();
    for (const [batch, byPart] of this.#batched)
      for (const [part, uses] of byPart) this.#flushBatched(part, batch, uses);
    return this.#placements;
  }

  #flush(): void {
    for (const placement of this.#pending) {
      const matrices = this.#pendingMatrices.get(placement.part) ?? [];
      if (matrices.length < GROUP_SIZE.min) this.#placements.push(placement);
      else if (matrices[0] === placement.matrix) this.#placements.push({ ...placement, matrix: this.#spool(matrices) });
    }
    this.#pending = [];
    this.#pendingMatrices.clear();
  }

  #flushBatched(part: SpooledPart, batch: number | undefined, uses: BatchedUses): void {
    this.#flush();
    const [matrices, namedParts] = [uses.matrices.splice(0), uses.namedParts.splice(0)];
    if (matrices.length < GROUP_SIZE.min) {
      for (const [use, matrix] of matrices.entries())
        this.#placements.push({ part, matrix, namedPart: namedParts[use] });
      return;
    }
    const members = { firsts: namedParts.map((_, use) => use * part.count), namedParts };
    this.#placements.push({ part, matrix: this.#spool(matrices), namedPart: batch, members });
  }

  #spool(matrices: Matrix[]): Spool {
    const doubles = new Float64Array(16 * matrices.length);
    for (const [index, matrix] of matrices.entries()) doubles.set(matrix, 16 * index);
    const spool = new Spool(this.#scratch);
    spool.append(doubles);
    return spool;
  }
}

/** `part` is the built one, and `index` its index in the asset. The unit of its stored positions goes into the matrices. */
export function buildPlacement(spooled: SpooledPlacement, part: Part, index: number, context: BuildContext): Placement {
  const { matrix, namedPart, members } = spooled;
  const names = { namedPart, ...(members && { members }) };
  const { unit } = spooled.part.pool.stored;
  if (!(matrix instanceof Spool)) return { part: index, matrix: mat4n.uniformScale(matrix, unit), ...names };

  const given = matrix.read(0, new Float64Array(matrix.bytes / 8));
  const count = given.length / 16;
  const rows = new Float64Array(INSTANCE_DOUBLES * count);
  const toFile = mat4n.identity();
  let bounds = emptyBox();
  for (let instance = 0; instance < count; instance++) {
    mat4n.uniformScale(given.subarray(16 * instance, 16 * (instance + 1)), unit, toFile);
    mat4n.translate(toFile, part.origin, toFile);
    for (let at = 0; at < INSTANCE_DOUBLES; at++)
      rows[INSTANCE_DOUBLES * instance + at] = toFile[4 * (at % 4) + (at >> 2)];
    bounds = uniteBoxes(bounds, transformBox(toFile, part.bounds));
  }
  const instances = { blob: context.write(bytesOf(rows)), count, bounds };
  return { part: index, matrix: mat4n.identity(), ...names, instances };
}

/** In the file's coordinates. */
export function placementBounds({ matrix, instances }: Placement, { origin, bounds }: Part): Box {
  return transformBox(matrix, instances?.bounds ?? { min: add(origin, bounds.min), max: add(origin, bounds.max) });
}
