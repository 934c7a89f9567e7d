// The files of a time series.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { InputError } from '../../common/errors.ts';
import { systemReason } from '../../common/files.ts';
import { readCollection } from '../../formats/index.ts';
import type { NodeContent } from '../graph/index.ts';

const NUMBER_FIELD = /%(?:0(\d{1,2}))?d/;

const isCollection = (path: string): boolean => /\.pvd$/i.test(path);

/** A file that really has `%d` in its name is that file. */
export const isSequencePath = (path: string): boolean =>
  isCollection(path) || (NUMBER_FIELD.test(basename(path)) && !existsSync(path));

/** The files that a pattern matches, by rising number. Numbers may start anywhere and have gaps. */
async function listMatches(pattern: string): Promise<string[]> {
  const [folder, name] = [dirname(pattern), basename(pattern)];
  const field = NUMBER_FIELD.exec(name);
  if (!field) throw new InputError(`${pattern}: there is no such file, and the name has no %d or %04d in it`);
  const [before, after] = [name.slice(0, field.index), name.slice(field.index + field[0].length)];
  const names = await readdir(folder).catch((error: unknown) => {
    throw new InputError(`${folder}: ${systemReason(error)}`);
  });
  const digitsOf = (file: string) => file.slice(before.length, file.length - after.length);
  const fits = (digits: string) =>
    /^\d+$/.test(digits) && (!field[1] || `${Number(digits)}`.padStart(Number(field[1]), '0') === digits);
  const matches = names.filter((file) => file.startsWith(before) && file.endsWith(after) && fits(digitsOf(file)));
  if (matches.length === 0) throw new InputError(`${pattern}: no file matches this pattern`);
  return matches.sort((a, b) => Number(digitsOf(a)) - Number(digitsOf(b))).map((file) => join(folder, file));
}

/** The content of a node that plays a `.pvd` file or a pattern. */
export async function readSequence(path: string): Promise<NodeContent> {
  if (!isCollection(path)) return { kind: 'sequence', steps: (await listMatches(path)).map((file) => [file]) };
  const steps = await readCollection(path);
  const times = steps.map(({ time }) => time);
  return { kind: 'sequence', steps: steps.map(({ files }) => files), times, collection: path };
}
