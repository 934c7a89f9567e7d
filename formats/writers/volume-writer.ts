// Hands a grid of numbers of any type to a sink.
import { InputError } from '../../common/errors.ts';
import { cross, dot, type Matrix, type Vec3 } from '../../common/geometry.ts';
import type { NumberArray, Batches } from '../io/numbers.ts';
import type { AssetSink, VolumeHeader } from '../sink.ts';
import { reportProgress } from '../io/byte-reader.ts';
import { checkComponent, parseComponentName, takeComponent } from './components.ts';
import { interleave, isColor, reduceTuples } from './tuples.ts';

const SIDE_SAMPLES_MAX = 1 << 16;
const STEPS_MAX = 1 << 20;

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

/** Applies a file's slope and intercept. The results are doubles, unless floats hold them without loss. */
export async function* rescale(batches: Batches<NumberArray>, slope: number, intercept: number) {
  if (slope === 1 && intercept === 0) return yield* batches;
  for await (const batch of batches) {
    const fitsFloats = batch.BYTES_PER_ELEMENT <= 2 && Math.abs(intercept) <= 2 ** 18 * Math.abs(slope);
    const scaled = fitsFloats ? new Float32Array(batch.length) : new Float64Array(batch.length);
    for (let at = 0; at < batch.length; at++) scaled[at] = batch[at] * slope + intercept;
    yield scaled;
  }
}

/** The times of the volumes in a file that holds `count` of them. */
export function listStepTimes(path: string, count: number, timeOf: (step: number) => number): number[] {
  if (!(count <= STEPS_MAX)) throw new InputError(`${path}: it claims ${count} volumes; the limit is ${STEPS_MAX}`);
  return count > 1 ? Array.from({ length: count }, (_, step) => timeOf(step)) : [];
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

/** `batches` holds exactly the grid's samples, each of `components` numbers in a row, or throws. `array` may name one of them. */
export async function writeVolume(
  path: string,
  sink: AssetSink,
  { components = 1, ...header }: VolumeHeader & { components?: number },
  batches: Batches<NumberArray>,
  array?: string,
): Promise<void> {
  const wanted = parseComponentName(array);
  if (wanted) {
    checkComponent(path, wanted, components);
    return writeVolume(path, sink, header, takeComponent(batches, components, wanted.index));
  }
  checkGrid(path, header);
  const count = countSamples(header.dims);
  let volume;
  let written = 0;
  for await (const batch of components === 1 ? batches : interleave([batches], count, components)) {
    // The sink may set memory aside for the grid, so it hears of it only once the reader's own checks have passed.
    volume ??= sink.volume(isColor(batch, components) ? { ...header, colors: true } : header);
    volume.append(reduceTuples(batch, components));
    written += batch.length / components;
    await reportProgress(sink, written / count);
  }
}
