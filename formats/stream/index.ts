// A piece as a simulation's rank publishes it; python/sortlast/_pieces.py writes this. It is four bytes that give the
// length of a JSON header, that header, and the little-endian arrays that it describes.
import { InputError } from '../../common/errors.ts';
import { vec3Of, type Vec3 } from '../../common/geometry.ts';
import { evenLists } from '../grid/array-pieces.ts';
import { AXIS_ALIGNED, type GridPiece, type StoredField } from '../grid/dataset.ts';
import { gridReader } from '../grid/format.ts';
import { curvilinearGeometry } from '../grid/lattice.ts';
import { byteSize, decodeNumbers, type NumberArray, type NumberType } from '../io/numbers.ts';
import { STEP_PATHS } from './names.ts';

/** `start` counts bytes from the end of the header. */
interface PackedArray {
  type: NumberType;
  start: number;
  length: number;
}

type PieceHeader = { fields: (Omit<StoredField, 'read'> & PackedArray)[] } & (
  | { kind: 'image'; dims: Vec3; offset: Vec3; origin: Vec3; spacing: Vec3 }
  | { kind: 'grid'; dims: Vec3; points: PackedArray }
  | { kind: 'mesh'; points: PackedArray; cells: { type: number; corners: number; indices: PackedArray }[] }
);

function decodePiece(path: string, bytes: Uint8Array): GridPiece {
  const view = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const headerEnd = 4 + view.readUint32LE(0);
  const header: PieceHeader = JSON.parse(view.toString('utf8', 4, headerEnd));
  const decode = ({ type, start, length }: PackedArray, count = length): NumberArray => {
    const own = bytes.subarray(headerEnd + start, headerEnd + start + length * byteSize(type));
    if (own.length !== count * byteSize(type)) throw new InputError(`${path}: an array does not fit its grid`);
    return decodeNumbers(own, type, true);
  };
  const fields = header.fields.map((field): StoredField => {
    const { name, on, components, role, type } = field;
    return { name, on, components, role, type, read: (count) => [decode(field, count)] };
  });
  if (header.kind === 'image') {
    const { dims, offset, origin, spacing } = header;
    const extent = { first: offset, last: vec3Of((axis) => offset[axis] + dims[axis] - 1) };
    return { path, fields, extent, origin, spacing, direction: AXIS_ALIGNED };
  }
  const points = async () => decode(header.points);
  if (header.kind === 'grid') return { path, fields, ...curvilinearGeometry(header.dims, points) };
  const cells = async () =>
    header.cells.map(({ type, corners, indices }) => ({ types: type, ...evenLists(decode(indices), corners) }));
  return { path, fields, points, cells };
}

export const { read, openGrid } = gridReader<unknown>({
  detectKind: async (path) => (STEP_PATHS.image.test(path) ? 'volume' : 'model'),
  list: (path) => Promise.reject(new InputError(`${path}: only the ranks of a running simulation have its pieces`)),
  open: async (path, stored, _, { readStored }) => [decodePiece(path, await readStored!(stored))],
});
