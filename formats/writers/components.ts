// One component of an array is read as an array of its own, named as in `velocity[0]`. So it has its own range too.
import { InputError } from '../../common/errors.ts';
import { allocateLike, type Batches, type NumberArray } from '../io/numbers.ts';

export interface ComponentName {
  /** Empty for the array that the file shows by itself. */
  array: string;
  index: number;
}

export function parseComponentName(name: string | undefined): ComponentName | undefined {
  const match = /^(.*)\[(\d{1,9})\]$/s.exec(name ?? '');
  return match ? { array: match[1], index: Number(match[2]) } : undefined;
}

export function checkComponent(path: string, { array, index }: ComponentName, components: number): void {
  if (index < components) return;
  const has = `${array ? `"${array}"` : 'its array'} has ${components}, counted from 0`;
  throw new InputError(`${path}: there is no component ${index}; ${has}`);
}

/** One number of each tuple. A batch may end in the middle of a tuple. */
export async function* takeComponent(batches: Batches<NumberArray>, components: number, index: number) {
  let first = index;
  for await (const batch of batches) {
    const taken = allocateLike(batch, Math.max(Math.ceil((batch.length - first) / components), 0));
    for (let at = 0; at < taken.length; at++) taken[at] = batch[first + at * components];
    first += taken.length * components - batch.length;
    if (taken.length > 0) yield taken;
  }
}
