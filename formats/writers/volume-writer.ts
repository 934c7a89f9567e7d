// Hands a grid of numbers of any type to a sink.
import { InputError } from '../../common/errors.ts';
import { cross, dot, type Matrix, type Vec3 } from '../../common/geometry.ts';
import type { NumberArray, Batches } from '../io/numbers.ts';
import type { VolumeSamples, AssetSink, VolumeHeader } from '../sink.ts';
import { reportProgress } from '../io/byte-reader.ts';

const SIDE_SAMPLES_MAX = 1 << 16;

/** The matrix of a grid whose neighbouring samples are one of `steps` apart. */
export const gridMatrix = (steps: Vec3[], origin: Vec3): Matrix => [
  ...steps.flatMap((step) => [...step, 0]),
  ...origin,
  1,
];

export const axisSteps = ([x, y, z]: Vec3): Vec3[] => [
  [x, 0, 0],
  [0, y, 0],
  [0, 0, z],
];

export const countSamples = (dims: Vec3): number => dims[0] * dims[1] * dims[2];

function toSamples(batch: NumberArray): VolumeSamples {
  if (batch instanceof Int8Array) return new Int16Array(batch);
  const isWide = batch instanceof Int32Array || batch instanceof Uint32Array || batch instanceof Float64Array;
  return isWide ? new Float32Array(batch) : batch;
}

function checkGrid(path: string, { dims, matrix }: VolumeHeader): void {
  if (!dims.every((side) => Number.isInteger(side) && side >= 1 && side <= SIDE_SAMPLES_MAX)) {
    const limit = `each side must have from 1 to ${SIDE_SAMPLES_MAX} samples`;
    throw new InputError(`${path}: the header gives a volume of ${dims.join(' x ')}, but ${limit}`);
  }
  const [x, y, z] = [0, 4, 8].map((at) => matrix.slice(at, at + 3) as Vec3);
  if (!matrix.every(Number.isFinite) || dot(cross(x, y), z) === 0) {
    throw new InputError(`${path}: the volume's spacing or directions are zero, parallel or not finite`);
  }
}

/** `batches` holds exactly the grid's samples, or throws. */
export async function writeVolume(path: string, sink: AssetSink, header: VolumeHeader, batches: Batches<NumberArray>) {
  checkGrid(path, header);
  let volume;
  let written = 0;
  for await (const batch of batches) {
    // The sink may set memory aside for the grid, so it hears of it only once the reader's own checks have passed.
    volume ??= sink.volume(header);
    volume.append(toSamples(batch));
    written += batch.length;
    await reportProgress(sink, written / countSamples(header.dims));
  }
}
