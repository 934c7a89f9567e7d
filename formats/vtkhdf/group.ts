// One data set of a VTKHDF file, at one time step.
import { InputError } from '../../common/errors.ts';
import type { ArrayField } from '../grid/array-pieces.ts';
import { valueAt, type ShapedArray } from '../io/file-array.ts';
import type { Hdf5File } from '../io/hdf5.ts';

export const ROOT_GROUP = '/VTKHDF';
export const SECTIONS = { points: 'PointData', cells: 'CellData' } as const;

/** A point or cell array with all its parts and steps. */
export type WholeField = Pick<ArrayField, 'name' | 'on' | 'role'> & { array: ShapedArray };

export class VtkHdfGroup {
  readonly file: Hdf5File;
  readonly name: string;
  readonly type: string;
  /** The time of each step; none if it has no `Steps`. */
  readonly times: number[];
  /** A block with fewer steps than others stays at its last. */
  readonly step: number;

  constructor(file: Hdf5File, name: string, step = 0) {
    this.file = file;
    this.name = name;
    // Version 1.0 could leave the type out.
    const implied = () => (file.attribute(name, 'WholeExtent').length > 0 ? 'ImageData' : 'UnstructuredGrid');
    this.type = file.attribute(name, 'Type').join().trim() || implied();
    this.times = this.#readTimes();
    this.step = Math.max(0, Math.min(step, this.times.length - 1));
  }

  error(cause: string): InputError {
    return new InputError(`${this.file.path}: ${cause}`);
  }

  array(name: string): ShapedArray {
    return this.file.requireArray(`${this.name}/${name}`);
  }

  has(name: string): boolean {
    return this.file.array(`${this.name}/${name}`) !== undefined;
  }

  /** An attribute of `count` numbers, on this group or one below it. */
  numbers(name: string, count: number, fallback?: number[], below = ''): number[] {
    const values = this.file.attribute(this.name + below, name).map(Number);
    if (values.length === 0 && fallback) return fallback;
    if (values.length === count && values.every(Number.isFinite)) return values;
    throw this.error(`the attribute ${name} should be ${count} numbers`);
  }

  /** This step's entry in the first of these tables of `Steps` that there is. Some tables have several columns. */
  stepEntry(names: string | string[], column = 0): number | undefined {
    if (this.times.length === 0) return undefined;
    const [table] = [names].flat().flatMap((name) => this.file.array(`${this.name}/Steps/${name}`) ?? []);
    return table && valueAt(table, this.step * (table.shape[1] ?? 1) + column);
  }

  /** `below` names a level of an AMR data set. */
  fields(below = ''): WholeField[] {
    return (['points', 'cells'] as const).flatMap((on) => {
      const section = `${this.name}${below}/${SECTIONS[on]}`;
      return this.file.children(section).flatMap((name) => {
        const array = this.file.array(`${section}/${name}`);
        if (array === undefined) return [];
        // The active array is named on the section, or since version 2.6 marked itself.
        const marks = this.file.attribute(`${section}/${name}`, 'Attribute').map((mark) => String(mark).toLowerCase());
        const isActive = (role: string) =>
          marks.includes(role.toLowerCase()) || this.file.attribute(section, role)[0] === name;
        return { name, on, array, role: isActive('Scalars') ? 'scalars' : isActive('Normals') ? 'normals' : undefined };
      });
    });
  }

  #readTimes(): number[] {
    const steps = `${this.name}/Steps`;
    if (!this.file.isGroup(steps)) return [];
    const values = this.array('Steps/Values');
    const [count] = this.numbers('NSteps', 1, [values.length], '/Steps');
    if (!Number.isInteger(count) || count < 0 || count > values.length) {
      throw this.error(`it claims ${count} steps, but gives ${values.length} times`);
    }
    return [...values.read(0, count)];
  }
}
