// Joins the pieces of a VTK image into one volume, a slice at a time.
import { sum } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import { AXES, transformPoint, vec3Of, type Vec3 } from '../../common/geometry.ts';
import { listArrays } from '../writers/arrays.ts';
import { allocateLike, type NumberArray } from '../io/numbers.ts';
import type { ReadOptions, AssetSink } from '../sink.ts';
import { quote } from '../io/byte-reader.ts';
import { isColorTuple, NumberQueue, reduceTuples } from '../writers/tuples.ts';
import { gridMatrix, countSamples, writeVolume } from '../writers/volume-writer.ts';
import { readCellFlags } from './cell-flags.ts';
import { chooseField, fieldIn, readAll, type ImagePiece, type IndexExtent, type StoredField } from './dataset.ts';
import { flagUnusedPoints, withGaps } from './image-gaps.ts';
import { countExtentPoints } from './lattice.ts';

/** Arrays that mark ghosts, and so are not shown unless they are asked for. */
const GHOST_ARRAY_NAME = /^(vtk|avt)Ghost/;
/** A piece with at most this many numbers is read at once, so that a thousand small pieces hold no files open. */
const SMALL_PIECE_NUMBERS = 1 << 18;

/** The samples of one piece, a slice at a time. */
class PieceSamples {
  /** Of the samples: for a cell array, the indices of the cells. */
  readonly extent: IndexExtent;
  readonly count: number;
  /** Flagged cells that a point array cannot leave out. It is known after the first slice. */
  missedCells = 0;
  readonly #piece: ImagePiece;
  readonly #field: StoredField;
  #queue: NumberQueue | undefined;
  /** Those of the samples that are still to come. */
  #flags: Uint8Array | undefined;

  constructor(piece: ImagePiece, field: StoredField) {
    const { first, last } = piece.extent;
    this.extent = { first, last: field.on === 'cells' ? vec3Of((k) => Math.max(first[k], last[k] - 1)) : last };
    this.count = countSamples(countExtentPoints(this.extent));
    this.#piece = piece;
    this.#field = field;
  }

  /** `hasGaps` says whether any piece of the image has flagged cells. */
  async nextSlice(hasGaps: boolean): Promise<NumberArray> {
    const { components } = this.#field;
    this.#queue ??= await this.#open(hasGaps);
    const [width, height] = countExtentPoints(this.extent);
    const slice = reduceTuples(await this.#queue.take(width * height * components), components);
    const flags = this.#flags;
    this.#flags = flags?.subarray(slice.length);
    return hasGaps ? withGaps(slice, flags) : slice;
  }

  async #open(hasGaps: boolean): Promise<NumberQueue> {
    const [field, total] = [this.#field, this.count * this.#field.components];
    this.#flags = hasGaps ? await readCellFlags(this.#piece) : undefined;
    if (this.#flags && field.on === 'points') {
      const { flags, missedCells } = flagUnusedPoints(this.#flags, countExtentPoints(this.extent));
      [this.#flags, this.missedCells] = [flags, missedCells];
    }
    return new NumberQueue(total <= SMALL_PIECE_NUMBERS ? [await readAll(field, total)] : field.read(total));
  }

  async close(): Promise<void> {
    await this.#queue?.close();
    this.#queue = this.#flags = undefined;
  }
}

async function* joinSlices(pieces: PieceSamples[], whole: IndexExtent, hasGaps: boolean): AsyncGenerator<NumberArray> {
  const [width, height] = countExtentPoints(whole);
  let slice: NumberArray | undefined;
  try {
    for (let z = whole.first[2]; z <= whole.last[2]; z++) {
      slice?.fill(NaN);
      for (const piece of pieces) {
        const { first, last } = piece.extent;
        if (z < first[2] || z > last[2]) continue;
        const [part, partWidth] = [await piece.nextSlice(hasGaps), last[0] - first[0] + 1];
        slice ??= allocateLike(part, width * height).fill(NaN);
        for (let y = first[1], from = 0; y <= last[1]; y++, from += partWidth) {
          const [row, to] = [
            part.subarray(from, from + partWidth),
            (y - whole.first[1]) * width + first[0] - whole.first[0],
          ];
          if (!hasGaps) slice.set(row, to);
          // One piece's ghosts must not replace another's own samples.
          else for (let x = 0; x < partWidth; x++) if (!Number.isNaN(row[x])) slice[to + x] = row[x];
        }
        if (z === last[2]) await piece.close();
      }
      if (slice) yield slice;
    }
  } finally {
    for (const piece of pieces) await piece.close();
  }
}

/** Writers of flat images often give the unused axis no spacing. */
function imageSteps({ extent, spacing, direction }: ImagePiece): Vec3[] {
  const lengths = spacing.map((step, k) => step || (extent.first[k] === extent.last[k] ? Math.max(...spacing) : 0));
  return lengths.map((step, column) => vec3Of((row) => direction[3 * row + column] * step));
}

export async function writeImage(
  path: string,
  all: ImagePiece[],
  sink: AssetSink,
  options: ReadOptions,
): Promise<void> {
  const pieces = all.filter(({ extent }) => countSamples(countExtentPoints(extent)) > 0);
  if (pieces.length === 0) return;
  const { fields, chosen = fields.find(({ name }) => !GHOST_ARRAY_NAME.test(name)) } = chooseField(
    path,
    pieces,
    options.array,
  );
  if (chosen === undefined) throw new InputError(`${path}: the image has no point or cell array to show`);
  sink.arrays(listArrays(fields), chosen.name);
  const samples = pieces.map((piece) => {
    const field = fieldIn(piece, chosen);
    if (field?.type !== chosen.type) {
      throw new InputError(`${piece.path}: this piece lacks the ${chosen.type} array ${quote(chosen.name)}`);
    }
    return new PieceSamples(piece, field);
  });
  const whole: IndexExtent = {
    first: vec3Of((k) => Math.min(...samples.map(({ extent }) => extent.first[k]))),
    last: vec3Of((k) => Math.max(...samples.map(({ extent }) => extent.last[k]))),
  };
  const dims = countExtentPoints(whole);
  if (samples.reduce((sum, { count }) => sum + count, 0) < countSamples(dims)) {
    throw new InputError(`${path}: the pieces do not cover the image's ${dims.join(' x ')} samples`);
  }
  const [{ origin, extent }] = pieces;
  const steps = imageSteps(pieces[0]);
  const cellValues = chosen.on === 'cells' || undefined;
  const cellCentred = cellValues && AXES.map((k) => extent.last[k] > extent.first[k]);
  const start = vec3Of((k) => whole.first[k] + (cellCentred?.[k] ? 0.5 : 0));
  const matrix = gridMatrix(steps, transformPoint(gridMatrix(steps, origin), start));
  const colors = (chosen.type === 'uint8' && isColorTuple(chosen.components)) || undefined;
  let hasGaps = false;
  for (const piece of pieces) hasGaps ||= (await readCellFlags(piece)) !== undefined;
  await writeVolume(path, sink, { dims, matrix, cellCentred, cellValues, colors }, joinSlices(samples, whole, hasGaps));
  const missed = sum(samples.map(({ missedCells }) => missedCells));
  if (missed > 0) sink.warn(`${path}: ${missed} hidden cells are drawn, since visible cells use all their points`);
}
