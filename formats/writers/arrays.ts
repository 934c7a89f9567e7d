import { InputError } from '../../common/errors.ts';
import type { DataArray } from '../types.ts';
import { quote } from '../io/byte-reader.ts';

/** The first array of this name; undefined if no name was asked for. An unknown name is refused with the known ones. */
export function findArray<T extends DataArray>(path: string, arrays: T[], name: string | undefined): T | undefined {
  const found = arrays.find((array) => array.name === name);
  if (name === undefined || found !== undefined) return found;
  const known = arrays.length > 0 ? arrays.map((array) => quote(array.name)).join(', ') : 'no arrays';
  throw new InputError(`${path}: there is no array ${quote(name)}; the file has ${known}`);
}

export const listArrays = (arrays: DataArray[]): DataArray[] =>
  arrays.map(({ name, on, components }) => ({ name, on, components }));
