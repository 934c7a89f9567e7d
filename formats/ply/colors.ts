// PLY does not say whether colours run to 1, 255 or 65,535, so that is inferred from their type and their values.
import { packColor } from '../writers/mesh-writer.ts';
import { isFloat } from '../io/numbers.ts';
import { findProperty, type PlyElement } from './header.ts';
import type { PlyRecordReader } from './records.ts';

export interface PlyColorLayout {
  /** The indices of the properties for red, green and blue, and for alpha if it is used. */
  propertyIndices: number[];
  /** The factor that scales each of them to the range from 0 to 255. */
  scales: number[];
}

/** Calls `use` with a second reader at the start of an element. The main reader keeps its position. */
export type RereadElement = <T>(element: PlyElement, use: (records: PlyRecordReader) => T) => T;

/** Float colours that were computed may overshoot 1 a little. */
const UNIT_COLOR_MAX = 2;

function greatestValues(records: PlyRecordReader, propertyIndices: number[]): number[] {
  const areBytes = propertyIndices.every((propertyIndex) => records.element.properties[propertyIndex].type === 'uint8');
  const greatest = propertyIndices.map(() => 0);
  for (const { count, columns } of records.columns(propertyIndices)) {
    for (const [k, column] of columns.entries()) {
      for (let i = 0; i < count; i++) if (column[i] > greatest[k]) greatest[k] = column[i];
    }
    if (areBytes && greatest[3] !== 0) break;
  }
  return greatest;
}

export function findColors(element: PlyElement, reread: RereadElement): PlyColorLayout | undefined {
  const channel = (name: string) => findProperty(element, name, `diffuse_${name}`, name[0]);
  const propertyIndices = ['red', 'green', 'blue'].map(channel);
  if (propertyIndices.includes(-1)) return undefined;
  const alpha = findProperty(element, 'alpha', 'diffuse_alpha', 'a', 'opacity');
  if (alpha >= 0) propertyIndices.push(alpha);
  const greatest = reread(element, (records) => greatestValues(records, propertyIndices));
  // Some writers leave alpha at zero throughout, and mean nothing by it.
  if (greatest[3] === 0) propertyIndices.pop();
  const scales = propertyIndices.map((propertyIndex, k) => {
    const most = k < 3 ? Math.max(...greatest.slice(0, 3)) : greatest[k];
    if (isFloat(element.properties[propertyIndex].type) && most <= UNIT_COLOR_MAX) return 255;
    return most > 255 ? 255 / 65535 : 1;
  });
  return { propertyIndices, scales };
}

export const scaleColor = (
  { scales }: PlyColorLayout,
  red: number,
  green: number,
  blue: number,
  alpha?: number,
): number =>
  packColor(red * scales[0], green * scales[1], blue * scales[2], alpha === undefined ? 255 : alpha * scales[3]);
