// Summaries of what the reader of a grid handed over.
import { readFileTimes } from '../../formats/index.ts';
import { areaOf, write } from './files.ts';

export const timesOf = (files) => readFileTimes(write(files));

export const totalArea = ({ parts }) =>
  parts.filter(({ primitive }) => primitive === 'triangles').reduce((sum, part) => sum + areaOf(part), 0);

/** The distinct values of the chosen array on each part, rising. */
export const shownValues = ({ parts }) =>
  parts.map((part) => [...new Set(part.at('coords')?.map(([value]) => value))].sort((a, b) => a - b));

/** The path of the named part that each placement belongs to. */
export function partPaths({ placements, namedParts }) {
  const path = (index) => (index === undefined ? [] : [...path(namedParts[index].parent), namedParts[index].name]);
  return placements.map(({ namedPart }) => path(namedPart).join('/'));
}

export const arrayNames = ({ arrays }) => arrays.map(({ name, components }) => `${name}:${components}`);
