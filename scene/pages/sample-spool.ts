// The samples of a volume, put aside so that any rows can be read back.
import type { Vec3 } from '../../common/geometry.ts';
import type { VolumeAsset } from '../asset.ts';
import type { VolumeSamples, VolumeHeader, VolumeSink } from '../../formats/sink.ts';
import { Spool, type Scratch } from './scratch.ts';

export const SAMPLE_ARRAYS = { uint8: Uint8Array, int16: Int16Array, uint16: Uint16Array, float32: Float32Array };

export class SampleSpool {
  readonly dims: Vec3;
  readonly spool: Spool;
  type: VolumeAsset['samples'];

  constructor(scratch: Scratch, dims: Vec3, type: VolumeAsset['samples']) {
    this.dims = dims;
    this.spool = new Spool(scratch);
    this.type = type;
  }

  allocate(length: number): VolumeSamples {
    return new SAMPLE_ARRAYS[this.type](length);
  }

  /** Fills `into` with the samples from the start of row y of slice z on. */
  read(y: number, z: number, into: VolumeSamples): VolumeSamples {
    return this.spool.read((z * this.dims[1] + y) * this.dims[0] * into.BYTES_PER_ELEMENT, into);
  }
}

export class VolumeDraft extends SampleSpool implements VolumeSink {
  readonly header: VolumeHeader;

  constructor(scratch: Scratch, header: VolumeHeader) {
    super(scratch, header.dims, 'uint8');
    this.header = header;
  }

  append(samples: VolumeSamples): void {
    const types = ['uint8', 'int16', 'uint16', 'float32'] as const;
    this.type = types.find((type) => samples instanceof SAMPLE_ARRAYS[type]) ?? this.type;
    this.spool.append(samples);
  }
}
