// NIfTI-1 and NIfTI-2 in one file, plain or gzipped.
import { mat4n, quatn } from 'wgpu-matrix';
import { InputError } from '../../common/errors.ts';
import { vec3Of, type Matrix } from '../../common/geometry.ts';
import { gunzip } from '../io/gunzip.ts';
import {
  binaryNumbers,
  byteSize,
  magnitudes,
  numberAt,
  type NumberArray,
  type NumberType,
  type Batches,
} from '../io/numbers.ts';
import type { AssetSink } from '../sink.ts';
import { ByteReader, streamFrom } from '../io/byte-reader.ts';
import { axisSteps, gridMatrix, countSamples, writeVolume } from '../writers/volume-writer.ts';

/** Where the fields lie in each version, and their types. A header's first word is its size. */
// prettier-ignore
const VERSIONS = [
  { bytes: 348, dim: [40, 'int16'], datatype: [70, 'int16'], pixdim: [76, 'float32'], dataOffset: [108, 'float32'],
    scaling: [112, 'float32'], formCodes: [252, 'int16'], qform: [256, 'float32'], sform: [280, 'float32'] },
  { bytes: 540, dim: [16, 'int64'], datatype: [12, 'int16'], pixdim: [104, 'float64'], dataOffset: [168, 'int64'],
    scaling: [176, 'float64'], formCodes: [344, 'int32'], qform: [352, 'float64'], sform: [400, 'float64'] },
] as const;

/** The type and number of the values in a voxel. Complex numbers and colours have several. */
const DATATYPES: Partial<Record<number, [NumberType, number]>> = {
  2: ['uint8', 1],
  4: ['int16', 1],
  8: ['int32', 1],
  16: ['float32', 1],
  32: ['float32', 2],
  64: ['float64', 1],
  128: ['uint8', 3],
  256: ['int8', 1],
  512: ['uint16', 1],
  768: ['uint32', 1],
  1024: ['int64', 1],
  1280: ['uint64', 1],
  1792: ['float64', 2],
  2304: ['uint8', 4],
};
/** The bytes after the header that say whether extensions follow. */
const EXTENSION_FLAG_BYTES = 4;

interface Header {
  bytes: number;
  littleEndian: boolean;
  field: (name: Exclude<keyof (typeof VERSIONS)[number], 'bytes'>, count: number) => number[];
}

const chunksOf = (path: string): AsyncGenerator<Uint8Array> =>
  streamFrom(
    () => new ByteReader({ path, offset: 0, line: 0 }),
    (source) => (source.peek(2) === '\x1f\x8b' ? gunzip(source) : source.chunks()),
  );

async function readHeader(path: string): Promise<Header> {
  let head = Buffer.alloc(0);
  for await (const chunk of chunksOf(path)) {
    head = Buffer.concat([head, chunk]);
    if (head.length >= VERSIONS[1].bytes) break;
  }
  if (head.length < VERSIONS[0].bytes) throw new InputError(`${path}: the NIfTI header is cut off`);
  const version = VERSIONS.find(({ bytes }) => bytes === head.readInt32LE() || bytes === head.readInt32BE());
  if (version === undefined || head.length < version.bytes) {
    throw new InputError(`${path}: this is not a NIfTI file: it does not start with a whole header`);
  }
  const littleEndian = head.readInt32LE() === version.bytes;
  const view = new DataView(head.buffer, head.byteOffset, head.length);
  const field: Header['field'] = (name, length) => {
    const [at, type] = version[name];
    return Array.from({ length }, (_, i) => numberAt(view, at + i * byteSize(type), type, littleEndian));
  };
  return { bytes: version.bytes, littleEndian, field };
}

/** The sform if there is one, else the qform, else the voxel sizes alone. */
function readMatrix({ field }: Header): Matrix {
  const [qformCode, sformCode] = field('formCodes', 2);
  if (sformCode > 0) return mat4n.transpose([...field('sform', 12), 0, 0, 0, 1]);
  const [handedness, ...sizes] = field('pixdim', 4);
  const spacing = vec3Of((k) => Math.abs(sizes[k]) || 1);
  if (qformCode <= 0) return gridMatrix(axisSteps(spacing), [0, 0, 0]);
  const [b, c, d, ...origin] = field('qform', 6);
  const rotation = quatn.normalize([b, c, d, Math.sqrt(Math.max(0, 1 - b * b - c * c - d * d))]);
  if (handedness < 0) spacing[2] *= -1;
  return mat4n.scale(mat4n.setTranslation(mat4n.fromQuat(rotation), origin), spacing);
}

async function* rescaled(batches: Batches<NumberArray>, [slope, intercept]: number[]): AsyncGenerator<NumberArray> {
  if (!slope || !Number.isFinite(slope) || (slope === 1 && !intercept)) return yield* batches;
  for await (const batch of batches) {
    const scaled = new Float32Array(batch.length);
    for (let i = 0; i < batch.length; i++) scaled[i] = batch[i] * slope + (intercept || 0);
    yield scaled;
  }
}

export async function read(path: string, sink: AssetSink): Promise<void> {
  const header = await readHeader(path);
  const { field, littleEndian } = header;
  const [rank, ...sizes] = field('dim', 8);
  if (rank < 2 || rank > 7) throw new InputError(`${path}: the header gives ${rank} dimensions, not from 2 to 7`);
  const [datatype] = field('datatype', 1);
  const [type, components = 1] = DATATYPES[datatype] ?? [];
  if (type === undefined) throw new InputError(`${path}: the NIfTI data type ${datatype} is not read`);
  const volumes = sizes.slice(3, rank).reduce((product, size) => product * size, 1);
  if (volumes > 1) sink.warn(`${path}: only the first of its ${volumes} volumes is shown`);
  const dims = vec3Of((k) => (k < rank ? sizes[k] : 1));
  const skip = Math.max(Math.floor(field('dataOffset', 1)[0]) || 0, header.bytes + EXTENSION_FLAG_BYTES);
  const layout = { type, littleEndian, count: countSamples(dims) * components, skip };
  const stored = binaryNumbers(chunksOf(path), layout, { path, offset: skip, line: 0 });
  const samples = magnitudes(rescaled(stored, field('scaling', 2)), components);
  // Its axes run to the patient's right, front and head.
  sink.zUp([0, 1, 0]);
  await writeVolume(path, sink, { dims, matrix: readMatrix(header) }, samples);
}
