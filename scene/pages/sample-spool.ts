// The samples of a volume, kept in scratch space so that any rows can be read back.
import { setImmediate } from 'node:timers/promises';
import type { Vec3 } from '../../common/geometry.ts';
import type { NumberArray } from '../../formats/io/numbers.ts';
import type { VolumeHeader, VolumeSink } from '../../formats/sink.ts';
import { colorLengths } from '../sample-encoding.ts';
import { ValueRangeFinder } from '../value-range.ts';
import type { BuildContext } from './context.ts';
import { Spool, type Scratch } from './scratch.ts';

const BATCH_SAMPLES = 1 << 20;

export class SampleSpool {
  readonly dims: Vec3;
  readonly #spool: Spool;
  #ArrayType: new (length: number) => NumberArray = Uint8Array;

  constructor(scratch: Scratch, dims: Vec3) {
    this.dims = dims;
    this.#spool = new Spool(scratch);
  }

  get count(): number {
    return this.#spool.bytes / this.allocate(0).BYTES_PER_ELEMENT;
  }

  /** Adds samples, x fastest, of the same type every time. */
  append(samples: NumberArray): void {
    this.#ArrayType = samples.constructor as new (length: number) => NumberArray;
    this.#spool.append(samples);
  }

  /** An array of the samples' type. */
  allocate(length: number): NumberArray {
    return new this.#ArrayType(length);
  }

  /** Fills `into` with the samples from the start of row y of slice z on. */
  read(y: number, z: number, into: NumberArray): NumberArray {
    return this.#spool.read((z * this.dims[1] + y) * this.dims[0] * into.BYTES_PER_ELEMENT, into);
  }

  /** All samples in turn. Each batch overwrites the one before. */
  async *batches(context: BuildContext): AsyncGenerator<NumberArray> {
    const { count } = this;
    const batch = this.allocate(Math.min(count, BATCH_SAMPLES));
    for (let first = 0; first < count; first += batch.length) {
      yield this.#spool.read(first * batch.BYTES_PER_ELEMENT, batch.subarray(0, count - first));
      context.progress(Math.min(1, (first + batch.length) / count));
      await setImmediate();
    }
  }
}

/** A volume as its reader gave it. */
export class VolumeDraft extends SampleSpool implements VolumeSink {
  readonly header: VolumeHeader;
  readonly values = new ValueRangeFinder();

  constructor(scratch: Scratch, header: VolumeHeader) {
    super(scratch, header.dims);
    this.header = header;
  }

  override append(samples: NumberArray): void {
    this.values.add(this.header.colors ? colorLengths(samples) : samples);
    super.append(samples);
  }
}
