// Turns the several numbers that a file may have for each sample of a volume into one.
import { allocateLike, type Batches, type NumberArray } from '../io/numbers.ts';

/** Three or four unsigned bytes a sample are a colour. */
export const isColorTuple = (components: number): boolean => components === 3 || components === 4;
export const isColor = (batch: NumberArray, components: number): boolean =>
  batch instanceof Uint8Array && isColorTuple(components);

/** Each colour as red + 256 × green + 65,536 × blue, which a 32-bit float holds exactly; NaN if its alpha is 0. */
function packColors(bytes: NumberArray, components: number): Float32Array<ArrayBuffer> {
  const colors = new Float32Array(bytes.length / components);
  for (let at = 0, from = 0; at < colors.length; at++, from += components) {
    const isClear = components === 4 && bytes[from + 3] === 0;
    colors[at] = isClear ? NaN : bytes[from] | (bytes[from + 1] << 8) | (bytes[from + 2] << 16);
  }
  return colors;
}

function lengths(numbers: NumberArray, components: number): NumberArray {
  const result = new (numbers instanceof Float64Array ? Float64Array : Float32Array)(numbers.length / components);
  for (let at = 0, from = 0; at < result.length; at++) {
    let square = 0;
    for (let k = 0; k < components; k++, from++) square += numbers[from] ** 2;
    result[at] = Math.sqrt(square);
  }
  return result;
}

/** One number for each whole tuple: a packed colour, or a vector's length. A lone number keeps its sign and type. */
export function reduceTuples(numbers: NumberArray, components: number): NumberArray {
  if (components === 1) return numbers;
  return (isColor(numbers, components) ? packColors : lengths)(numbers, components);
}

/** Takes runs of any length from a stream of numbers, however that is cut into batches. */
export class NumberQueue {
  readonly #batches: AsyncGenerator<NumberArray>;
  #batch: NumberArray = new Uint8Array();

  constructor(batches: Batches<NumberArray>) {
    this.#batches = (async function* () {
      yield* batches;
    })();
  }

  /** The next `count` numbers. The stream must have them, or throw. */
  async take(count: number): Promise<NumberArray> {
    let run: NumberArray | undefined;
    for (let filled = 0; filled < count || !run;) {
      while (this.#batch.length === 0) this.#batch = (await this.#batches.next()).value as NumberArray;
      const part = this.#batch.subarray(0, count - filled);
      this.#batch = this.#batch.subarray(part.length);
      if (part.length === count) return part;
      run ??= allocateLike(part, count);
      run.set(part, filled);
      filled += part.length;
    }
    return run;
  }

  /** Reads on to the end, so that a checksum after the last number is verified. */
  async finish(): Promise<void> {
    while (!(await this.#batches.next()).done);
  }

  async close(): Promise<void> {
    await this.#batches.return(undefined);
  }
}

const BATCH_NUMBERS = 1 << 18;

/** Joins streams of `count` tuples each, which hold a part of every sample, into one stream of longer tuples. */
export async function* interleave(
  planes: Batches<NumberArray>[],
  count: number,
  components: number,
): AsyncGenerator<NumberArray> {
  const queues = planes.map((plane) => new NumberQueue(plane));
  const width = components * planes.length;
  const batchTuples = Math.ceil(BATCH_NUMBERS / width);
  try {
    for (let left = count; left > 0; left -= batchTuples) {
      const tuples = Math.min(left, batchTuples);
      let batch: NumberArray | undefined;
      for (const [plane, queue] of queues.entries()) {
        const part = await queue.take(tuples * components);
        batch ??= queues.length === 1 ? part : allocateLike(part, tuples * width);
        for (let k = 0; batch !== part && k < components; k++) {
          for (let at = 0; at < tuples; at++) batch[at * width + plane * components + k] = part[at * components + k];
        }
      }
      if (batch) yield batch;
    }
    for (const queue of queues) await queue.finish();
  } finally {
    for (const queue of queues) await queue.close();
  }
}
