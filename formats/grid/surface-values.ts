// The values of a piece's arrays on its surface: for each point that the surface uses, or for every cell.
import { allocateLike, magnitudes, type NumberArray } from '../io/numbers.ts';
import type { AssetSink } from '../sink.ts';
import { packColor } from '../writers/mesh-writer.ts';
import { HIDDEN_CELL, readHiddenPoints } from './cell-flags.ts';
import { readAll, type GridPiece, type StoredField } from './dataset.ts';
import type { GridSurface } from './surface.ts';

export const holdsColors = ({ type, components }: StoredField): boolean =>
  type === 'uint8' && (components === 3 || components === 4);

/** How many tuples an array has, and which of them the surface needs, if not all. */
const selectTuples = ({ on }: StoredField, surface: GridSurface) =>
  on === 'points' ? { count: surface.pointCount, used: surface.usedPoints } : { count: surface.cellCount };

export async function readColors(field: StoredField, surface: GridSurface): Promise<Uint32Array> {
  const [{ components }, { count, used }] = [field, selectTuples(field, surface)];
  const bytes = await readAll(field, count * components);
  return new Uint32Array(used?.length ?? count).map((_, tuple) => {
    const at = components * (used ? used[tuple] : tuple);
    return packColor(bytes[at], bytes[at + 1], bytes[at + 2], components > 3 ? bytes[at + 3] : 255);
  });
}

export async function readNormals({ fields }: GridPiece, surface: GridSurface): Promise<Float32Array | undefined> {
  const field = fields.find(({ role, on, components }) => role === 'normals' && on === 'points' && components === 3);
  if (field === undefined) return undefined;
  const [normals, used] = [await readAll(field, 3 * surface.pointCount), surface.usedPoints];
  if (used === undefined) return new Float32Array(normals);
  return new Float32Array(3 * used.length).map((_, at) => normals[3 * used[Math.floor(at / 3)] + (at % 3)]);
}

/** Values, or the lengths of vectors. Those inside a solid count towards the array's range, unless they are hidden. */
export async function readScalars(
  piece: GridPiece,
  field: StoredField,
  surface: GridSurface,
  sink: AssetSink,
): Promise<NumberArray> {
  const { count, used } = selectTuples(field, surface);
  const hidden =
    field.on === 'points' ? await readHiddenPoints(piece, count) : surface.flags?.map((flags) => flags & HIDDEN_CELL);
  let scalars: NumberArray | undefined;
  let [first, filled] = [0, 0];
  for await (const stored of magnitudes(field.read(count * field.components), field.components)) {
    const batch = stored instanceof Int32Array || stored instanceof Uint32Array ? new Float64Array(stored) : stored;
    if (surface.solidCellCount > 0) sink.coverValues(hidden ? batch.filter((_, at) => !hidden[first + at]) : batch);
    scalars ??= allocateLike(batch, used?.length ?? count);
    const end = first + batch.length;
    if (used === undefined) scalars.set(batch, first);
    else for (; filled < used.length && used[filled] < end; filled++) scalars[filled] = batch[used[filled] - first];
    first = end;
  }
  return scalars ?? new Float32Array();
}
