// Joins the pieces of a VTK image into one volume, a slice at a time.
import { InputError } from '../../common/errors.ts';
import { transformPoint, vec3Of, type Vec3 } from '../../common/geometry.ts';
import { listArrays } from '../writers/arrays.ts';
import { magnitudes, allocateLike, type NumberArray } from '../io/numbers.ts';
import type { ReadOptions, AssetSink } from '../sink.ts';
import { quote } from '../io/byte-reader.ts';
import { gridMatrix, countSamples, writeVolume } from '../writers/volume-writer.ts';
import { chooseField, fieldIn, GHOST_ARRAY, type IndexExtent, type StoredField, type ImagePiece } from './dataset.ts';

export const extentDims = ({ first, last }: IndexExtent): Vec3 => vec3Of((k) => Math.max(0, last[k] - first[k] + 1));

/** A piece's samples, which are handed out in runs of any length. */
class Block {
  readonly extent: IndexExtent;
  readonly batches: AsyncGenerator<NumberArray>;
  #batch: NumberArray = new Uint8Array();

  constructor({ first, last }: IndexExtent, field: StoredField) {
    this.extent = { first, last: field.on === 'cells' ? vec3Of((k) => Math.max(first[k], last[k] - 1)) : last };
    this.batches = magnitudes(field.read(this.count * field.components), field.components);
  }

  get count(): number {
    return countSamples(extentDims(this.extent));
  }

  /** From one to `most` of the next samples. */
  async take(most: number): Promise<NumberArray> {
    while (this.#batch.length === 0) this.#batch = (await this.batches.next()).value as NumberArray;
    const run = this.#batch.subarray(0, most);
    this.#batch = this.#batch.subarray(run.length);
    return run;
  }
}

async function* slices(blocks: Block[], whole: IndexExtent): AsyncGenerator<NumberArray> {
  const [width, height] = extentDims(whole);
  let slice: NumberArray | undefined;
  try {
    for (let z = whole.first[2]; z <= whole.last[2]; z++) {
      slice?.fill(0);
      for (const block of blocks) {
        const { first, last } = block.extent;
        if (z < first[2] || z > last[2]) continue;
        for (let y = first[1]; y <= last[1]; y++) {
          for (let x = first[0]; x <= last[0];) {
            const run = await block.take(last[0] + 1 - x);
            slice ??= allocateLike(run, width * height);
            slice.set(run, (y - whole.first[1]) * width + x - whole.first[0]);
            x += run.length;
          }
        }
        if (z === last[2]) await block.batches.return(undefined);
      }
      if (slice) yield slice;
    }
  } finally {
    for (const { batches } of blocks) await batches.return(undefined);
  }
}

/** Writers of flat images often give the unused axis no spacing. */
function stepsOf({ extent, spacing, direction }: ImagePiece): Vec3[] {
  const lengths = spacing.map((step, k) => step || (extent.first[k] === extent.last[k] ? Math.max(...spacing) : 0));
  return lengths.map((step, column) => vec3Of((row) => direction[3 * row + column] * step));
}

export async function writeImage(
  path: string,
  all: ImagePiece[],
  sink: AssetSink,
  options: ReadOptions,
): Promise<void> {
  const pieces = all.filter(({ extent }) => countSamples(extentDims(extent)) > 0);
  const { fields, chosen = fields.find(({ name }) => name !== GHOST_ARRAY) } = chooseField(path, pieces, options.array);
  if (chosen === undefined) throw new InputError(`${path}: the image has no point or cell array to show`);
  sink.arrays(listArrays(fields), chosen.name);
  const blocks = pieces.map((piece) => {
    const field = fieldIn(piece, chosen);
    if (field?.type !== chosen.type) {
      throw new InputError(`${piece.path}: this piece lacks the ${chosen.type} array ${quote(chosen.name)}`);
    }
    return new Block(piece.extent, field);
  });
  const whole: IndexExtent = {
    first: vec3Of((k) => Math.min(...blocks.map(({ extent }) => extent.first[k]))),
    last: vec3Of((k) => Math.max(...blocks.map(({ extent }) => extent.last[k]))),
  };
  const dims = extentDims(whole);
  if (blocks.reduce((sum, { count }) => sum + count, 0) < countSamples(dims)) {
    throw new InputError(`${path}: the pieces do not cover the image's ${dims.join(' x ')} samples`);
  }
  const [{ origin, extent }] = pieces;
  const steps = stepsOf(pieces[0]);
  const cellCentred = chosen.on === 'cells';
  const start = vec3Of((k) => whole.first[k] + (cellCentred && extent.last[k] > extent.first[k] ? 0.5 : 0));
  const matrix = gridMatrix(steps, transformPoint(gridMatrix(steps, origin), start));
  await writeVolume(
    path,
    sink,
    { dims, matrix, cellCentred },
    blocks.length > 1 ? slices(blocks, whole) : blocks[0].batches,
  );
}
