// The header of NIfTI-1 and NIfTI-2, and of their forerunner Analyze 7.5.
import { mat4n, quatn } from 'wgpu-matrix';
import { InputError } from '../../common/errors.ts';
import { vec3Of, type Matrix } from '../../common/geometry.ts';
import { byteSize, numberAt, type Batches } from '../io/numbers.ts';
import { axisSteps, gridMatrix } from '../writers/volume-writer.ts';

/** Where the fields lie in each version, and their types. A header's first word is its size. */
// prettier-ignore
const VERSIONS = [
  { bytes: 348, magic: 344, dim: [40, 'int16'], intent: [68, 'int16'], datatype: [70, 'int16'],
    pixdim: [76, 'float32'], dataOffset: [108, 'float32'], scaling: [112, 'float32'], timeOffset: [136, 'float32'],
    formCodes: [252, 'int16'], qform: [256, 'float32'], sform: [280, 'float32'] },
  { bytes: 540, magic: 4, dim: [16, 'int64'], intent: [504, 'int32'], datatype: [12, 'int16'],
    pixdim: [104, 'float64'], dataOffset: [168, 'int64'], scaling: [176, 'float64'], timeOffset: [216, 'float64'],
    formCodes: [344, 'int32'], qform: [352, 'float64'], sform: [400, 'float64'] },
] as const;

export interface NiftiHeader {
  bytes: number;
  littleEndian: boolean;
  /** False for Analyze, in which the fields of orientation, intent and time mean other things. */
  hasMagic: boolean;
  field: (name: Exclude<keyof (typeof VERSIONS)[number], 'bytes' | 'magic'>, count?: number) => number[];
}

export async function readHeader(path: string, chunks: Batches<Uint8Array>): Promise<NiftiHeader> {
  let head = Buffer.alloc(0);
  for await (const chunk of chunks) {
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
  const field: NiftiHeader['field'] = (name, length = 1) => {
    const [at, type] = version[name];
    return Array.from({ length }, (_, i) => numberAt(view, at + i * byteSize(type), type, littleEndian));
  };
  const hasMagic = /^n[i+][12]$/.test(head.toString('latin1', version.magic, version.magic + 3));
  return { bytes: version.bytes, littleEndian, hasMagic, field };
}

/** By the sform if there is one, else the qform: both lead to the patient's right, front and head. */
export function readPatientMatrix({ field }: NiftiHeader): Matrix | undefined {
  const [qformCode, sformCode] = field('formCodes', 2);
  if (sformCode > 0) return mat4n.transpose([...field('sform', 12), 0, 0, 0, 1]);
  if (qformCode <= 0) return undefined;
  const [b, c, d, ...origin] = field('qform', 6);
  const rotation = quatn.normalize([b, c, d, Math.sqrt(Math.max(0, 1 - b * b - c * c - d * d))]);
  const placed = mat4n.multiply(mat4n.setTranslation(mat4n.fromQuat(rotation), origin), readSpacingMatrix({ field }));
  const [handedness] = field('pixdim');
  return mat4n.scale(placed, [1, 1, handedness < 0 ? -1 : 1]);
}

export function readSpacingMatrix({ field }: Pick<NiftiHeader, 'field'>): Matrix {
  const [, ...sizes] = field('pixdim', 4);
  return gridMatrix(axisSteps(vec3Of((k) => Math.abs(sizes[k]) || 1)), [0, 0, 0]);
}
