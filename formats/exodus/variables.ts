// The coordinates and the result variables of an Exodus II file.
import { InputError } from '../../common/errors.ts';
import type { ArrayField, CellRange } from '../grid/array-pieces.ts';
import { interleave, sliceArray, type FileArray } from '../io/file-array.ts';
import type { ElementBlock } from './elements.ts';
import type { NetCdfFile } from './netcdf.ts';

/** One array for each axis. Older files keep all in one variable, and a file with no nodes has none. */
export function openCoordinates(file: NetCdfFile): FileArray[] {
  const all = file.array('coord');
  if (all === undefined) return ['x', 'y', 'z'].flatMap((axis) => file.array(`coord${axis}`) ?? []);
  const [axes, nodes] = all.shape;
  if (axes > 3) throw new InputError(`${file.path}: its nodes have ${axes} coordinates`);
  return Array.from({ length: axes }, (_, axis) => sliceArray(all, axis * nodes, nodes));
}

/**
 * Exodus has only scalars. Those whose names differ by a last x, y and z, as `VX` or `displ_x`, are also offered as one
 * vector. The `stress_xx`, `stress_xy` and `stress_xz` of a tensor are not.
 */
function withVectors(scalars: ArrayField[]): ArrayField[] {
  const byName = new Map(scalars.map((field) => [field.name.toLowerCase(), field.values]));
  return scalars.flatMap((field) => {
    const stem = /^(.+)x$/i.exec(field.name)?.[1] ?? '';
    const [name, lower] = [stem.replace(/[_. -]+$/, ''), stem.toLowerCase()];
    const isTensor = /[xyz]$/.test(lower) && ['xx', 'yy'].every((end) => byName.has(lower.slice(0, -1) + end));
    if (name === '' || isTensor || !byName.has(`${lower}y`) || byName.has(name.toLowerCase())) return field;
    const columns = ['x', 'y', 'z'].flatMap((axis) => byName.get(lower + axis) ?? []);
    return [{ name, on: field.on, components: 3, values: interleave(columns, 3) }, field];
  });
}

const hasStep = (file: NetCdfFile): boolean => (file.array('time_whole')?.length ?? 0) > 0;

export function openNodeVariables(file: NetCdfFile, step: number, nodes: number): ArrayField[] {
  const names = hasStep(file) ? file.strings('name_nod_var') : [];
  const all = file.array('vals_nod_var');
  return withVectors(
    names.flatMap((name, index) => {
      const array = all ?? file.array(`vals_nod_var${index + 1}`);
      const row = all ? step * names.length + index : step;
      return array ? { name, on: 'points', components: 1, values: sliceArray(array, row * nodes, nodes) } : [];
    }),
  );
}

/** A block need not have every variable. */
export function openElementVariables(
  file: NetCdfFile,
  step: number,
  block: ElementBlock,
  range: CellRange,
): ArrayField[] {
  const names = hasStep(file) ? file.strings('name_elem_var') : [];
  return withVectors(
    names.flatMap((name, index) => {
      const array = file.array(`vals_elem_var${index + 1}eb${block.number}`);
      const values = array && sliceArray(array, step * block.count + range.first, range.count);
      return values ? { name, on: 'cells', components: 1, values } : [];
    }),
  );
}
