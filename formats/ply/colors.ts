// PLY does not say what its colours' full value is, so that is found from their type and their values.
import { packColor } from '../writers/mesh-writer.ts';
import { isFloat } from '../io/numbers.ts';
import { findProperty, type PlyElement } from './header.ts';
import type { PlyRecordReader } from './records.ts';

export interface PlyColorLayout {
  /** The properties of red, green and blue, and of alpha if it counts. */
  places: number[];
  /** What takes each of them to the range from 0 to 255. */
  scales: number[];
}

/** Gives a fresh reader of an element to `use`, without disturbing any other. */
export type Reread = <T>(element: PlyElement, use: (records: PlyRecordReader) => T) => T;

/** Float colours that were computed may overshoot 1 a little. */
const UNIT_COLOR_MAX = 2;

function greatestValues(records: PlyRecordReader, places: number[]): number[] {
  const areBytes = places.every((place) => records.element.properties[place].type === 'uint8');
  const greatest = places.map(() => 0);
  for (const { count, columns } of records.columns(places)) {
    for (const [k, column] of columns.entries()) {
      for (let i = 0; i < count; i++) if (column[i] > greatest[k]) greatest[k] = column[i];
    }
    if (areBytes && greatest[3] !== 0) break;
  }
  return greatest;
}

export function findColors(element: PlyElement, reread: Reread): PlyColorLayout | undefined {
  const channel = (name: string) => findProperty(element, name, `diffuse_${name}`, name[0]);
  const places = ['red', 'green', 'blue'].map(channel);
  if (places.includes(-1)) return undefined;
  const alpha = findProperty(element, 'alpha', 'diffuse_alpha', 'a', 'opacity');
  if (alpha >= 0) places.push(alpha);
  const greatest = reread(element, (records) => greatestValues(records, places));
  // Some writers leave alpha at zero throughout, and mean nothing by it.
  if (greatest[3] === 0) places.pop();
  const scales = places.map((place, k) => {
    const most = k < 3 ? Math.max(...greatest.slice(0, 3)) : greatest[k];
    if (isFloat(element.properties[place].type) && most <= UNIT_COLOR_MAX) return 255;
    return most > 255 ? 255 / 65535 : 1;
  });
  return { places, scales };
}

export const scaleColor = (
  { scales }: PlyColorLayout,
  red: number,
  green: number,
  blue: number,
  alpha?: number,
): number =>
  packColor(red * scales[0], green * scales[1], blue * scales[2], alpha === undefined ? 255 : alpha * scales[3]);
